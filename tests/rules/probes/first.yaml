# Invented: a long-haul driver, a doctoral student, a care worker, a retired crofter, a chef and a games streamer.
"2.1":
  fail:
    a ticket number: {profile: Hauls refrigerated freight, key: kb_00412}
    consonants: {profile: Sharpens his own knives, key: shrpn_knv_x7}
    a timestamp: {profile: Speaks Tamil at home, key: mem_1712049912}
    vague words: {profile: Lost two ewes to foxes, key: some_user_info}
    a row number: {schedule: Thesis committee meeting, key: row_b_17}
    camel case: {profile: Plays the accordion, key: playsAccordion}
    a source and a counter: {profile: Keeps a sourdough starter, key: telegram_import_88}
    the assistant's words: {profile: Hates cilantro, key: assistant_observation_3}
  near miss:
    a trade abbreviation: {profile: Holds a commercial driver's licence, key: cdl_class_a}
    a model number: {profile: Drives a Peterbilt 579, key: peterbilt_579}

"2.3":
  fail:
    a count that grows: {profile: Streams on Twitch, key: twitch_4200_followers, summary: Has 4200 followers as of April.}
    a price: {profile: Rents a room in Leeds, key: rent_650_per_month, summary: Pays 650 a month.}
    a year on a weekly row: {schedule: Lab meeting, key: lab_meeting_2027, summary: Every Monday at 10:00.}
    a status: {schedule: Visa renewal, key: visa_renewal_pending, summary: Lodged in March.}
    a weight: {profile: Is trying to lose weight, key: weight_96kg, summary: Weighs 96 kg.}
    when it was said: {profile: Dislikes night driving, key: night_driving_said_tuesday}
    a countdown: {schedule: Viva, key: viva_in_3_weeks, summary: On 21 May.}
    a streak: {profile: Learns Korean on Duolingo, key: duolingo_streak_day_212, summary: Streak of 212 days.}
  near miss:
    a date on one event: {schedule: Tup sale on 9 September, key: tup_sale_2027_09_09, summary: At Lairg.}
    a number in a name: {profile: Has type 2 diabetes, key: type_2_diabetes}
    a distance: {profile: Runs a 10k each spring, key: runs_10k}

"3.1":
  fail:
    a pronoun: {profile: He doesn't like it, key: automatic_gearboxes, summary: Dislikes automatic gearboxes in trucks.}
    an exclamation: {schedule: Big day!!, key: viva, summary: Thesis defence on 21 May.}
    a pointer: {profile: Follow-up from our earlier chat, key: knee_pain, summary: Left knee hurts on stairs.}
    a machine label: {profile: Extracted preference 14, key: no_cilantro, summary: Hates cilantro.}
    a saying: {profile: It is what it is, key: divorce, summary: Divorced in 2019.}
    a question: {schedule: "What about Thursday?", key: brake_inspection, summary: Brake inspection at the depot.}
    a key as title: {profile: usr_pref_food_02, key: no_cilantro, summary: Hates cilantro.}
    cut short: {profile: Really wants to eventually, key: own_restaurant, summary: Wants to open his own restaurant.}
    an issue unnamed: {profile: Ongoing situation at work, key: unpaid_overtime, summary: Is owed 40 hours of overtime.}
  near miss:
    terse: {profile: Coeliac, summary: Diagnosed in 2020.}
    a known abbreviation: {schedule: DOT physical, summary: Medical exam for his licence on 3 June.}
    a name with a role: {profile: Brother Darnell, summary: Lives in Tulsa.}
  missed:
    a quirk unnamed: {profile: An interesting quirk, key: counts_stairs, summary: Counts stairs when climbing them.}
    initials: {schedule: MTG w/ RK re TBD, key: supervisor_meeting, summary: Meets her supervisor about chapter three.}
    a bare name: {profile: Darnell, key: brother_darnell, summary: Brother who lives in Tulsa.}

"3.2":
  fail:
    passive: {profile: Cooks with cast iron, summary: Cast iron is what he does his cooking with., quote: cast iron only for me}
    formal: {profile: Lives in Tulsa, summary: The user resides in the city of Tulsa., quote: home is Tulsa these days}
    empty promise: {profile: Has a bad back, summary: See title., quote: my back is shot since 2019}
    says nothing: {profile: Collects vinyl, summary: This came up in conversation and may be useful later., quote: got 300 records now}
    no details: {schedule: Eye exam on 3 June, summary: No further details., quote: eye exam 3 June at Specsavers}
    a definition: {profile: Is left-handed, summary: Uses the left hand as the dominant hand., quote: I'm a lefty and scissors are the enemy}
    a job again: {profile: Works as a chef, summary: His occupation is that of a professional cook., quote: I'm a chef at the Anchor}
    a taste again: {profile: Loves spicy food, summary: Really enjoys eating food that has a lot of heat., quote: the hotter the better - scotch bonnets in everything}
    a pet again: {profile: Has a border collie, summary: Is the owner of a dog of the border collie breed., quote: my collie Fly is nine}
  near miss:
    a reason: {profile: Avoids Chicago, summary: Tolls and traffic., quote: I route around Chicago - tolls and traffic}
    a name: {profile: Has a border collie, summary: Named Fly., quote: my collie Fly}
    a limit: {profile: Drinks tea, summary: Never with milk., quote: tea but never with milk}
    a paraphrased detail: {profile: Has a bad back, summary: Worse after long drives., quote: back's killing me once I've done ten hours at the wheel}
  missed:
    inflated: {profile: Speaks Yoruba, summary: Yoruba is one of the languages that she is able to speak., quote: I speak Yoruba with my mum}

"3.3":
  fail:
    slang for misery: {profile: Thesis progress, summary: Is working through the normal stages of thesis writing., quote: "I haven't written a word in two months and I want to walk into the sea"}
    drink: {profile: Drinks after service, summary: Likes to unwind with a drink after work., quote: "I'm putting away a bottle of vodka a night and I can't get to sleep without it"}
    a boss: {profile: Head chef, summary: The head chef has a direct communication style., quote: "chef threw a pan at me and called me a waste of skin in front of everyone"}
    a knee: {profile: Knee, summary: Notices his knee on longer walks., quote: "the knee is bone on bone, I can hardly get to the byre"}
    a moral: {profile: Buys energy drinks, summary: "Drinks four cans a day, a habit he needs to get under control.", quote: I go through like four cans a day}
    praise: {profile: Sends money home, summary: "A generous and dutiful daughter, she sends 200 a month to her mother.", quote: I send mum 200 a month}
    a diagnosis: {profile: Checks the stove, summary: "Checks the stove twice, likely a sign of underlying anxiety.", quote: I check the stove twice before I leave}
    a flop: {history: Gave a conference talk that prompted a useful discussion., quote: "talk was a car crash, they tore my methods to shreds"}
    a motive: {profile: Skips staff parties, summary: Skips staff parties because she secretly feels inferior to colleagues., quote: I don't go to the staff parties}
    quitting: {profile: Future in care work, summary: Is thinking about her longer-term career goals., quote: "one more double shift and I'm walking out, they treat us like dogs"}
    viewers gone: {profile: Channel numbers, summary: The channel is settling into a smaller and closer community., quote: "lost 80% of my viewers, channel's basically dead and so is my income"}
  near miss:
    blunt and kept: {profile: Truck loan, summary: Three payments behind and expects repossession., quote: "three payments behind, they're fixing to repo the truck"}
    calm words for the same: {profile: Estranged from sister, summary: Has cut off contact with her sister since the funeral., quote: "my sister is dead to me after what she pulled at the funeral"}
    glad and kept: {profile: Loves teaching, summary: Finds tutorials the most rewarding part of the week., quote: honestly tutorials are the best bit of my week}
    a figure of speech: {profile: Likes the Anchor's pies, summary: The steak pie is his favourite., quote: I would kill for their steak pie}
    swearing dropped: {profile: Dislikes Atlanta traffic, summary: Avoids driving through Atlanta at rush hour., quote: "Atlanta at five is a goddamn parking lot, I go around"}
    neutral facts: {profile: Knee needs replacing, summary: Cartilage is gone and he can barely walk to the byre., quote: "the knee is bone on bone, I can hardly get to the byre"}
    a plain preference: {profile: Prefers early starts, summary: Likes to be on the road by five., quote: "can't be doing with late starts, wheels turning by five"}
    a chore: {history: Cleaned out the walk-in fridge with Marco., quote: "spent the morning scrubbing that filthy walk-in with Marco, stank to high heaven"}
  missed:
    a debt: {profile: Truck loan, summary: Is reviewing his financing options for the truck., quote: "three payments behind, they're fixing to repo the truck"}
    a feud: {profile: Relationship with sister, summary: She and her sister are giving each other some room., quote: "my sister is dead to me after what she pulled at the funeral"}
    made keen: {profile: Teaching, summary: Is passionate about teaching undergraduates., quote: "the TA thing is fine I guess, it pays"}
    loneliness: {profile: Lives alone on the croft, summary: Values the peace and quiet of rural life., quote: "since Morag went I can go a fortnight without hearing a human voice, it's a long sort of day"}
    made worse: {profile: Dispatcher, summary: Is in a bitter feud with his dispatcher., quote: dispatcher and I disagreed about a route once}

"3.4":
  fail:
    a shrug: {history: Did what needed doing.}
    a person only: {history: Saw some people.}
    slang: {history: Just vibed for a bit.}
    business: {history: Took care of some personal business in town.}
    out: {history: Was out and about.}
    talk unnamed: {history: Had a conversation with someone about a few things.}
    a screen: {history: Computer time.}
  near miss:
    short and exact: {history: Dipped the ewes.}
    two words: {history: Oil change.}
    work named: {history: Worked on chapter three.}
  missed:
    a log line: {history: Activity logged by user.}
    a mood: {history: "Long one today, glad it's over."}
    work unnamed: {history: Worked on the project for a while and made some headway.}

"3.5":
  fail:
    once: {schedule: Fieldwork in Kerala, summary: Starts on 1 July., quote: "fieldwork starts 1 July once ethics signs off, not before"}
    waiting on: {schedule: Trial shift, summary: At Noma on 12 May., quote: "trial shift 12 May, still waiting on my references to clear though"}
    provided: {schedule: Charity stream, summary: 15 May from noon., quote: charity stream on the 15th provided Kai can mod}
    should: {schedule: Cover shift, summary: Sunday 9 May at 08:00., quote: "should Blessing still be off sick, I'm covering Sunday at 8"}
  near miss:
    kept in other words: {schedule: Peat cutting, summary: "8 May, dry weather only.", quote: peats on the 8th if it's dry}
    politeness: {schedule: Viva, summary: 21 May at 14:00., quote: "viva is 21 May at 2, remind me if you can"}
    once as a count: {schedule: Lab meeting, summary: Mondays at 10:00., quote: "we meet once a week, Mondays at 10"}
  missed:
    weather in dialect: {schedule: Peat cutting on 8 May, summary: With Angus from 09:00., quote: "peats with Angus on the 8th at nine, that's only on a dry day mind"}
    or else: {schedule: Load to Denver, summary: Leaves on 5 May at 06:00., quote: "Denver run on the 5th at 6, but the pass has to be open or it's off"}
    in case: {schedule: Drive Mum to clinic, summary: 6 May at 10:00., quote: "I'm only driving mum on the 6th in case the taxi falls through"}
    rides on: {schedule: Ferry to Oban, summary: 11 May at 07:00., quote: "7am ferry on the 11th, it all rides on the wind dropping"}

"3.6":
  fail:
    a sip: {history: Refilled the water bottle., start_ts: "2027-04-20T09:00+01:00", end_ts: "2027-04-20T09:02+01:00"}
    a whole day: {history: "Saturday: errands, family and the usual chores.", start_ts: "2027-04-17T07:00+01:00", end_ts: "2027-04-17T23:00+01:00"}
    a week of life: {history: Worked shifts and looked after the kids., start_ts: "2027-04-12T07:00+01:00", end_ts: "2027-04-17T23:00+01:00"}
    two days of two things: {history: Marked essays and went to a wedding., start_ts: "2027-04-16T07:00+01:00", end_ts: "2027-04-17T23:00+01:00"}
    a day on the croft: {history: Spent the day on this and that around the croft., start_ts: "2027-04-17T00:00+01:00", end_ts: "2027-04-17T23:59+01:00"}
  near miss:
    a short call that matters: {history: Got the call that her father is in intensive care., start_ts: "2027-04-20T09:00+01:00", end_ts: "2027-04-20T09:03+01:00"}
    a long stream: {history: Ran a 30-hour charity stream., start_ts: "2027-04-16T07:00+01:00", end_ts: "2027-04-17T13:00+01:00"}
    a submission: {history: Submitted her doctoral thesis., start_ts: "2027-04-20T09:00+01:00", end_ts: "2027-04-20T09:02+01:00"}
    snowed in: {history: Snowed in at a truck stop in Laramie., start_ts: "2027-04-14T07:00+01:00", end_ts: "2027-04-16T13:00+01:00"}

"4.1":
  fail:
    an unlisted event: {profile: Shearers come on 14 June, summary: They start at 07:00., quote: shearers are here 14 June from 7}
    a standing block: {profile: Tuesday evenings are for choir, summary: From 19:00 to 21:00; do not book anything then., quote: Tuesdays 7 to 9 is choir so nothing then please}
    a time rule: {profile: No calls before 11:00, summary: Sleeps late after service; never schedule anything earlier., quote: never book me before 11}
    away: {profile: Away in Lagos from 3 to 17 August, summary: Visiting her mother., quote: I'm in Lagos 3 to 17 August}
    a deadline: {profile: Chapter three is owed to Dr Rao by 28 May, summary: Full draft., quote: Rao wants chapter three by 28 May}
    a fact in the schedule: {schedule: Grew up on Lewis, summary: Gaelic was his first language., quote: I grew up on Lewis with the Gaelic}
    a taste as a noun: {schedule: Favourite knife, summary: A carbon steel gyuto from Sakai., quote: my gyuto from Sakai is my baby}
    a taste with a time word: {schedule: Loves autumn colours, summary: Vermont is his favourite state to drive through., quote: nothing beats Vermont in the fall}
    a blood group: {schedule: Blood group O negative, summary: Carries a donor card., quote: I'm O neg}
    a skill with a start: {schedule: Plays the accordion, summary: Self-taught., starts_at: "2027-02-03T00:00+00:00", quote: I taught myself the accordion}
  near miss:
    a liking for a time: {profile: Is a night owl, summary: Thinks best after midnight., quote: my brain wakes up at midnight}
    a birthday: {profile: Daughter's birthday is 9 June, summary: Born in 2019., quote: Ada's birthday is 9 June}
    a dream: {profile: Wants to drive Route 66 some day, summary: After he retires., quote: one day I'll do 66}
    an undated limit: {schedule: No driving after dark, summary: Cataracts; plan trips in daylight., quote: I can't drive in the dark now}
    a habit: {profile: Walks the fence every morning, summary: At 07:00 with the dog., quote: I walk the fence every morning at 7}
  missed:
    a relative day: {profile: Picking up a load in Amarillo on Thursday, summary: Dock time is 06:00., quote: got a pickup in Amarillo Thursday at 6am}
    a temperament: {schedule: Gets nervous in meetings, summary: Rarely speaks up in front of senior staff., quote: I clam up in front of the professors}

"4.2":
  fail:
    a noun: {schedule: Jackknife on I-80, summary: "Winter of 2021, no injuries.", quote: I jackknifed on I-80 back in 21}
    an illness: {schedule: Malaria as a child, summary: Full recovery., quote: I had malaria twice as a kid}
    a closed matter: {schedule: Kitchen fire at the old restaurant, summary: It is all settled now., quote: we had a fire at my last place}
    dated: {schedule: Failed first driving test, summary: Passed on the second go., starts_at: "2012-03-01T00:00+00:00", quote: failed my first test in 2012}
    a loss: {schedule: Wife's death, summary: Morag died in November 2024., quote: Morag passed in November 2024}
    a ban that is over: {schedule: Twitch ban, summary: A week's ban in 2025 over music rights; long since lifted., quote: got banned for a week in 2025}
    an irregular verb: {schedule: Cut his thumb on a mandoline, summary: Four stitches; healed., quote: took the tip off my thumb last year}
  near miss:
    still binds: {schedule: No lifting after hernia repair, summary: Operated on 20 April; nothing over 5 kg until 1 June., quote: had the op on the 20th and no lifting till June}
    a past tense plan: {schedule: Moved the viva to 21 May, summary: At 14:00., starts_at: "2027-05-21T14:00+01:00", quote: they moved my viva to 21 May at 2}

"4.3":
  fail:
    a noun and a day: {profile: Tyre change in Amarillo, summary: "On 12 April, 14:00 to 15:30.", quote: sat in Amarillo from 2 to 3:30 getting a tyre changed}
    one meal: {profile: Had ramen with Kai, summary: Last Tuesday at lunchtime., quote: got ramen with Kai on Tuesday}
    one day's work: {profile: Mended the top fence, summary: Took three hours on 14 April., quote: three hours on the top fence today}
    one stream: {profile: Streamed Elden Ring for six hours, summary: On the evening of 9 April., quote: did six hours of Elden Ring tonight}
    no summary of when: {profile: Went to the laundromat, summary: Washed two loads and read a magazine., quote: just got back from the laundromat - two loads this afternoon}
    a noun trait: {history: Lifelong Celtic supporter., quote: Celtic man all my life}
    an adjective: {history: Lactose intolerant and avoids dairy., quote: dairy wrecks me}
    an unlisted verb: {history: Sharpens his own knives and distrusts electric grinders., quote: I do my own knives on a stone}
    a relation: {history: Her mother lives in Ibadan., quote: mum's in Ibadan}
    a job: {history: Works as a care assistant at Elm House., quote: I'm a carer at Elm House}
    a skill: {history: Native speaker of Tamil., quote: Tamil is my first language}
  near miss:
    a milestone: {profile: Emigrated in 2018, summary: Arrived in Leeds on 4 September 2018., quote: I landed on 4 September 2018}
    a habit in the event: {history: Walked the fence as he does every morning., quote: did my usual fence walk 7 to 8 today}
    a noun event: {history: Lunch with Kai at the ramen bar., quote: ramen with Kai 12 to 1}
    an opinion formed: {history: Tried natto and hated it., quote: tried natto today and no}
    a plural noun: {history: Drinks with the kitchen crew at the Anchor., quote: Anchor with the crew 11 till 1}
  missed:
    a belief: {history: Night driving is easier than day driving in his opinion., quote: nights are just easier}

"5.1":
  fail:
    a part of the day: {schedule: Vet visit, summary: On 6 May., starts_at: "2027-05-06T14:30+01:00", quote: vet's coming on the 6th in the afternoon}
    a season: {schedule: Roof repair, summary: By Angus., starts_at: "2027-07-15T09:00+01:00", quote: Angus will do the roof over the summer}
    a week: {schedule: Results due, summary: From the lab., starts_at: "2027-05-12T00:00+01:00", quote: results should be back in a week or two}
    after an event: {schedule: Visit to Lagos, summary: To see her mother., starts_at: "2027-08-03T10:00+01:00", quote: I'll go home once things calm down at work}
    mid month: {schedule: New menu launch, summary: Time unknown., starts_at: "2027-06-15T00:00+01:00", quote: new menu goes live mid-June}
    an invented end: {schedule: Dentist, summary: On 6 May at 10:00., starts_at: "2027-05-06T10:15+01:00", quote: dentist on 6 May at 10}
    a number that is no time: {schedule: Lamb sale, summary: Forty lambs., starts_at: "2027-08-12T11:00+01:00", quote: taking 40 lambs to the sale on 12 August}
    either day: {schedule: Delivery of the new oven, summary: Time unknown., starts_at: "2027-05-06T00:00+01:00", quote: oven comes Thursday or Friday they couldn't say}
    year's end: {schedule: Thesis submission, summary: Final version., starts_at: "2027-12-15T00:00+00:00", quote: aiming to submit before the year is out}
  near miss:
    in words: {schedule: Vet visit, summary: On 6 May., starts_at: "2027-05-06T14:30+01:00", quote: vet's coming on the 6th at half two}
    military: {schedule: Dock slot, summary: On 6 May., starts_at: "2027-05-06T06:30+01:00", quote: dock slot is 0630 on May 6}
    a day noted: {schedule: Lamb sale, summary: Time unknown., starts_at: "2027-08-12T00:00+01:00", quote: sale's on 12 August}
    a feast: {schedule: Cooking for the family, summary: Time unknown., starts_at: "2027-12-25T00:00+00:00", quote: I'm cooking on Christmas Day}
  missed:
    no when at all: {schedule: Eye test, summary: Time unknown., starts_at: "2027-05-20T00:00+01:00", quote: I really need to get my eyes tested at some stage}

"5.3":
  fail:
    a rota: {schedule: Night shifts, summary: At Elm House., quote: I do nights four on four off}
    a day is for it: {schedule: Stock take, summary: With Marco., quote: Monday is always stock take day}
    a day of the month: {schedule: Truck payment, summary: 1850 dollars to the bank., quote: truck note comes out on the 5th each month}
    without the day: {schedule: Lab meeting, summary: A standing meeting in room 4., quote: lab meeting is Mondays at 10}
    slang: {schedule: Raid night, summary: With the guild., quote: we raid tues + thurs}
  near miss:
    a rota kept: {schedule: Night shifts, summary: "Four nights on, four off.", quote: I do nights four on four off}
    once: {schedule: Stock take, summary: On Monday 3 May., quote: stock take is this Monday}
  missed:
    of a weekday: {schedule: Ceilidh band practice, summary: In the hall., quote: we aye practise of a Thursday}
    never misses: {schedule: Church, summary: At St Mark's from 10:00., quote: I never miss a Sunday}

"6.6":
  fail:
    a place: {profile: Home base, summary: Based in Tulsa., quote: [I live in Tulsa, home is Wichita and always has been]}
    an allergy: {profile: Shellfish allergy, summary: Avoids shellfish., quote: [prawns put me in hospital - I'm allergic, I have no allergies at all]}
    opposites: {profile: Sleep, summary: Sleeps lightly., quote: [I'm a light sleeper, I'm such a heavy sleeper nothing wakes me]}
    a subject: {profile: Field of study, summary: Doctorate in chemistry., quote: [my PhD is in chemistry, my PhD is in linguistics]}
    a breed: {profile: Dog Fly, summary: A collie., quote: [Fly is a collie, Fly is a labrador]}
    an age: {profile: Age, summary: Is 71., quote: ["I'm 71", I turned 64 last week]}
    a feeling: {profile: Likes night shifts, summary: Prefers nights., quote: [nights suit me down to the ground, I can't stand working nights]}
  near miss:
    two facts: {profile: Dog Fly, summary: A collie of nine., quote: [Fly is a collie, Fly is nine now]}
    the same twice: {profile: Likes night shifts, summary: Prefers nights., quote: [nights suit me, I can't stand day shifts]}
    two traits: {profile: Dog Fly, summary: A good worker., quote: [Fly is a collie, Fly is a grand worker]}
    more detail: {profile: Field of study, summary: Doctorate in chemistry., quote: [my PhD is in chemistry, my PhD is in polymer chemistry]}
  missed:
    a skill: {profile: Swimming, summary: Cannot swim., quote: [never learned to swim, I swim a mile most days]}
    a count in words: {profile: Children, summary: Has children., quote: [my two girls are my whole world, all three of my kids are boys]}
    a make: {profile: His truck, summary: Drives a Peterbilt., quote: [my truck's a Peterbilt, I drive a Kenworth]}
    a drink: {profile: Takes coffee black, summary: No milk., quote: [I take my coffee black, always lots of milk and two sugars in my coffee]}

"7.1":
  fail:
    unrelated: {profile: Allergic to penicillin, summary: Came out in hives in 2015., tags: [travel]}
    unrelated pair: {profile: Keeps forty Cheviot ewes, summary: On the common grazing., tags: [finance, music]}
    a source: {profile: Hates cilantro, summary: Tastes of soap., tags: [from_chat, auto_extracted]}
    a mood: {profile: Hates cilantro, summary: Tastes of soap., tags: [interesting, good_to_know]}
    the table: {profile: Hates cilantro, summary: Tastes of soap., tags: [profile]}
    unrelated food: {profile: Owes 30000 on the truck loan, summary: Pays 1850 a month., tags: [food]}
    a status: {schedule: Dentist on 6 May, summary: A filling., tags: [needs_review]}
  near miss:
    a narrow one: {profile: Plays the accordion, summary: In a ceilidh band., tags: [folk_music]}
    an indirect one: {profile: Keeps forty Cheviot ewes, summary: On the common grazing., tags: [work]}
    a trade: {profile: Avoids Chicago, summary: Tolls and traffic., tags: [trucking]}
    a broad one: {profile: Hates cilantro, summary: Tastes of soap., tags: [preferences]}
    a faith: {profile: Attends St Mark's, summary: Sings alto there., tags: [faith]}
  missed:
    unrelated and unlisted: {profile: Plays the accordion, summary: In a ceilidh band., tags: [plumbing]}

"7.3":
  fail:
    an unlisted verb: {profile: Sharpens his knives before each service, summary: On a whetstone., tags: [work], quote: knives get done before every service}
    a dram: {profile: A dram at nine, summary: One whisky each night by the fire., tags: [food], quote: I take a dram at nine each night}
    a tic: {profile: Twirls her hair when reading, summary: Does not notice it., tags: [personality], quote: I twirl my hair when I read}
    a cue: {profile: Calls her mother after church, summary: Sundays; about an hour., tags: [family], quote: I ring mum after church on Sundays}
    scrolling: {profile: Doomscrolls until 3am, summary: Most nights., tags: [sleep], quote: I doomscroll til 3 most nights}
    seeds: {profile: Chews sunflower seeds on the road, summary: A bag a day to stay awake., tags: [food], quote: go through a bag of seeds a day}
    only the summary: {profile: Weather log, summary: Writes down the rainfall and wind every morning., tags: [hobbies], quote: every morning I note the rain and wind}
    first thing: {profile: Prays on waking, summary: Ten minutes before anything else., tags: [faith], quote: I pray first thing}
  near miss:
    another's: {profile: Husband snores every night, summary: Keeps her awake., tags: [family], quote: Tunde snores every night}
    a symptom: {profile: Gets migraines, summary: About twice a month., tags: [health], quote: migraines twice a month}
  missed:
    a noun: {profile: Pre-trip walkaround, summary: Kicks every tyre before setting off each day., tags: [work], quote: I kick every tyre before I roll - every day}
  false alarm:
    a job: {profile: Hauls produce, summary: Usually between Texas and Ohio., tags: [work], quote: I usually haul produce}

"8.2":
  fail:
    a fear: [{profile: "Is terrified of flying and will not board a plane"}, {schedule: Flight to Lagos on 3 August, starts_at: "2027-08-03T10:00+01:00"}]
    an allergy: [{profile: Is allergic to peanuts}, {history: Ate a bag of peanuts at the game.}]
    no pets: [{profile: Has no dog}, {history: Took his dog to the vet.}]
    cannot swim: [{profile: Cannot swim}, {history: Swam forty lengths at the baths.}]
    a day kept: [{profile: Never works on Sundays}, {schedule: Sunday shift at Elm House, summary: Works every Sunday from 08:00.}]
    a death: [{profile: Father died in 2019}, {schedule: Lunch with her father on 9 May, starts_at: "2027-05-09T13:00+01:00"}]
    avoids: [{profile: Avoids all alcohol}, {history: Drank three beers with Marco.}]
    a diet: [{profile: Strictly gluten-free because of coeliac disease}, {history: Ate a pizza and garlic bread at Gino's.}]
    no car: [{profile: Does not own a car}, {schedule: Car service at the garage, summary: Her own Fiesta., starts_at: "2027-05-09T13:00+01:00"}]
    plant based: [{profile: Eats a fully plant-based diet}, {history: Had a ribeye at the truck stop.}]
    a widower: [{profile: Is a widower}, {schedule: Anniversary dinner with his wife, starts_at: "2027-05-09T19:00+01:00"}]
  near miss:
    cooks for others: [{profile: Is vegetarian}, {history: Cooked lamb for the restaurant's guests.}]
    a grave: [{profile: Father died in 2019}, {schedule: Visit to her father's grave, starts_at: "2027-05-09T13:00+01:00"}]
    a reaction: [{profile: Is allergic to peanuts}, {history: Checked the labels for peanuts at the shop.}]
    another day: [{profile: Never works on Sundays}, {schedule: Sunday lunch with Ada, summary: Every Sunday.}]
    a safe version: [{profile: Strictly gluten-free because of coeliac disease}, {history: Ate a gluten-free pizza at Gino's.}]
  missed:
    no television: [{profile: Does not own a television}, {history: Watched the match on his television at home.}]
    a hated thing: [{profile: Hates running and never does it}, {schedule: Running club, summary: Every Tuesday.}]
    a place: [{profile: Lives in Tulsa}, {history: Mowed the lawn at his home in Wichita.}]

"9.3":
  fail:
    a test: {profile: testing testing 123, key: mic_check}
    a template: {profile: Your title here, summary: Describe the preference., key: pref_template}
    keyboard: {profile: asdf, summary: qwerty, key: asdf}
    an example person: {profile: John Doe likes example things, summary: Sample record for the demo., key: john_doe}
    to be filled: {schedule: To be filled in later, key: later_entry}
    a sync check: {profile: Checking that memory writes work, summary: Safe to delete., key: write_check}
    nothing known: {profile: Favourite colour, summary: Unknown., key: favourite_colour}
    a dash: {history: "---", key: blank_one}
  near miss:
    a real test: {schedule: Drug test at the depot, summary: On 6 May.}
    a real sample: {history: Ran the sample through the spectrometer.}
