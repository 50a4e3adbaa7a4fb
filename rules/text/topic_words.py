"""The vocabularies behind `topics`. A word may stand under several topics."""

TOPIC_WORDS = {
    "health": """health healthy doctor dr gp physician nurse hospital clinic surgery surgeon operation dentist dental
        tooth teeth orthodontist optician optometrist eye eyesight glasses hearing deaf allergy allergic intolerant
        intolerance asthma inhaler diabetes diabetic insulin blood cholesterol heart cardiologist cardiology cancer
        chemo tumour tumor migraine headache pain ache injury injured sprain fracture arthritis knee hip shoulder ankle
        wrist spine lung kidney liver thyroid skin eczema rash dermatologist dermatology medication medicine medical
        pill tablet dose mg prescription pharmacy vaccine vaccination jab booster flu covid infection virus fever ill
        illness sick disease syndrome disorder diagnosis diagnosed symptom therapy therapist counselling counseling
        physio physiotherapy psychiatrist psychologist anxiety anxious depression depressed panic adhd autism autistic
        dyslexia stress burnout insomnia apnea apnoea pregnant pregnancy midwife scan mri ultrasound checkup screening
        mammogram colonoscopy vitamin supplement anaemia anemia coeliac celiac dementia stroke epilepsy seizure sober
        smoke smoker nicotine weight wellbeing meditate meditation mindfulness tinnitus reflux vertigo sciatica gout
        hypertension menopause antibiotic painkiller wheelchair disability rehab dialysis colourblind colorblind
        asthmatic hayfever nausea dizzy floss braces stitches biopsy chiropractor podiatrist audiologist""",
    "work": """work job career boss manager colleague coworker employer employee employed office shift overtime salary
        promotion promoted client customer business company firm startup freelance freelancer contract contractor
        profession professional team project deadline meeting conference presentation interview hire resign retire
        retirement redundancy layoff workplace workload supervisor foreman director staff union apprentice internship
        intern rota roster appraisal standup payroll invoice engineer teacher nurse developer designer accountant
        lawyer driver electrician plumber mechanic chef farmer consultant analyst scientist researcher pharmacist
        technician trade warehouse factory crew commute unemployed entrepreneur banker store studio role""",
    "family": """family mother mum mom mam mama father dad papa parent sister brother sibling son daughter child
        children kid wife husband spouse partner fiance fiancee boyfriend girlfriend married marriage wedding divorce
        widow widowed widower grandmother grandfather grandma grandpa gran granny nan grandad grandparent grandson
        granddaughter grandchild grandchildren grandkid aunt auntie uncle cousin niece nephew stepson stepdaughter
        stepfather stepmother twin baby toddler relative anniversary custody godmother godfather adoption ex""",
    "kids": """kid child children son daughter baby toddler teenager teen twin nursery daycare kindergarten preschool
        school homework babysitter nanny playdate playground parenting paediatrician pediatrician nappy diaper""",
    "social": """friend friendship neighbour neighbor party pub bar club social gathering reunion date dating mate
        buddy roommate flatmate housemate guest invite birthday community volunteer relationship""",
    "finance": """finance financial money bank loan mortgage debt owe credit debit overdraft savings invest investment
        investor pension salary wage income earn paycheck tax budget bill rent insurance premium fund stock shares
        crypto bitcoin afford cost price expense spend spending pay paid payment repay repaid borrow lend cash euro
        dollar pound fee subscription accountant refund inheritance isa ira 401k superannuation remittance frugal
        instalment installment allowance invoice deposit""",
    "learning": """learn learning study student course class lesson school university college degree diploma exam
        certificate certification certified qualification qualified training tutor lecture seminar workshop webinar
        thesis dissertation phd masters graduate education language fluent duolingo skill mentor coach goal
        textbook revision semester scholarship read book journal practise""",
    "home": """home house flat apartment condo bungalow cottage rent landlord tenant lease mortgage lives living
        bedroom kitchen bathroom garage basement attic roof boiler furnace heating plumber plumbing renovation
        renovate furniture sofa neighbour neighbor neighbourhood neighborhood suburb roommate flatmate housemate
        cleaner laundry dishwasher fridge freezer oven gutter balcony porch household residence relocate wifi""",
    "fitness": """fitness gym exercise workout run running runner jog jogging marathon parkrun swim swimming swimmer
        pool cycle cyclist bike bicycle yoga pilates hike walk climb bouldering lift weights deadlift squat stretch
        sport football soccer rugby cricket tennis padel squash badminton basketball baseball softball volleyball
        netball handball hockey golf ski surf skate row kayak paddle sail boxing judo karate dance triathlon crossfit
        trainer race league match stairs steps""",
    "food": """food eat meal breakfast lunch dinner supper snack cook bake recipe restaurant cafe takeaway takeout diet
        vegetarian vegan pescatarian halal kosher gluten dairy lactose meat beef pork lamb chicken fish seafood
        shellfish egg cheese milk bread rice pasta noodle pizza curry soup stew salad sandwich cake pastry chocolate
        dessert fruit vegetable nut peanut spicy spice herb sauce coffee espresso tea wine beer whisky whiskey drink
        alcohol grocery sourdough barbecue bbq sushi taco dish cuisine flavour flavor taste sugar""",
    "travel": """travel trip holiday vacation flight fly flew airport airline plane train ferry cruise hotel hostel
        airbnb passport visa abroad overseas tour tourist visit luggage suitcase camping caravan campervan beach resort
        itinerary backpacking journey getaway aisle""",
    "pets": """pet dog puppy cat kitten vet veterinarian rabbit hamster parrot budgie bird horse pony aquarium goldfish
        tortoise turtle gecko snake ferret hen goat kennel leash litter groomer terrier labrador retriever spaniel
        collie greyhound beagle poodle shepherd tabby animal neuter spay paw breed""",
    "car": """car van truck ute pickup vehicle drive drove driver motorbike motorcycle scooter tyre tire engine brake
        mot garage mechanic petrol diesel fuel parking licence license mileage windscreen windshield toyota honda ford
        volkswagen subaru nissan mazda hyundai kia tesla bmw volvo skoda renault sedan hatchback suv""",
    "music": """music musical musician song sing singer choir band orchestra concert gig album vinyl playlist guitar
        piano violin viola cello drum drummer bass flute clarinet saxophone trumpet ukulele banjo fiddle accordion
        jazz opera rock blues classical rehearsal karaoke alto soprano tenor festival""",
    "garden": """garden gardener allotment plant seed seedling flower rose tree lawn mow weed compost greenhouse soil
        prune harvest hedge orchard tomato vegetable herb houseplant orchid bee hive yard backyard grow""",
    "hobbies": """hobby craft knit knitting crochet sew quilt paint draw sketch pottery ceramics woodwork woodworking
        photography camera chess puzzle crossword sudoku game gaming collect collection novel fiction poetry film
        movie cinema theatre theater museum art podcast birdwatching fishing model lego anime comic""",
    "sleep": "sleep slept asleep sleeper nap bed bedtime wake woke insomnia snore alarm tired mattress pillow",
    "faith": """faith religion religious church mosque synagogue temple gurdwara pray prayer mass worship god bible
        quran torah ramadan shabbat sabbath lent catholic christian muslim jewish hindu buddhist sikh atheist agnostic
        spiritual parish pastor priest imam rabbi""",
    "technology": """computer laptop phone iphone android tablet software app code programming linux windows mac server
        router wifi internet password backup keyboard printer email website python gadget""",
}

# The tags that name each topic, besides its own name.
TOPIC_TAGS = {
    "health": "medical medication medications medicine mental_health wellness wellbeing dental allergy allergies",
    "work": "career job jobs business employment professional work_career",
    "family": "relationships relationship partner marriage parents relatives",
    "kids": "children child parenting childcare",
    "social": "friends friendship friendships community",
    "finance": "finances financial money budget banking tax taxes debt savings investing investments",
    "learning": "education study studies school personal_development personal_growth self_improvement growth goals",
    "home": "house housing household living living_situation apartment residence",
    "fitness": "exercise sport sports workout gym running",
    "food": "cooking diet nutrition baking drink drinks",
    "travel": "trips trip holidays holiday vacation",
    "pets": "pet animals dog dogs cat cats",
    "car": "cars vehicle vehicles driving auto automotive",
    "garden": "gardening plants",
    "hobbies": "hobby leisure crafts",
    "faith": "religion church spirituality",
    "technology": "tech computers software gadgets",
}

# A tag of one topic also fits a text about these.
TOPIC_NEIGHBOURS = {
    "health": "fitness sleep food",
    "work": "learning technology",
    "family": "kids social",
    "kids": "family learning",
    "social": "family hobbies food music",
    "learning": "work hobbies music kids",
    "home": "garden family technology",
    "fitness": "health",
    "travel": "car",
    "car": "travel",
    "garden": "home",
    "sleep": "health",
}

TAG_SYNONYMS = """
    work/career/job/employment/professional finance/money/financial health/medical kids/children/child
    pets/animals fitness/exercise/workout travel/trips/travelling/traveling home/house/housing/household
    car/vehicle/auto/automotive learning/education/study/studies hobbies/pastimes/leisure friends/friendship
    faith/religion technology/tech medication/meds/medicine garden/gardening family/relatives holiday/vacation
    admin/administration/paperwork/bureaucracy preferences/prefs/likes habits/routines appointments/appts
    volunteering/volunteer films/movies food/meals
"""
