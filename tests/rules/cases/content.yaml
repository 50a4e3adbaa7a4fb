# Invented, in the voices of several people.
"3.1":
  pass:
    an activity with a plain stem: {profile: Likes rowing on Sundays}
    plain: {profile: Keeps two beehives}
  fail:
    one generic word: {profile: Update, key: new_tractor, summary: Bought a used tractor.}
    a phrase with no subject: {schedule: Don't forget about this one, key: visa_interview, summary: Visa interview.}
    a hint: {profile: The thing with Marek, key: marek_loan, summary: Marek owes her 400.}
    a category: {profile: Health, key: asthma, summary: Has asthma.}
    a paragraph: {profile: "She said that when the lambs come in spring she is up at all hours and cannot be relied on to answer any message before the middle of the afternoon", summary: March and April.}
    an idiom: {profile: Food for thought later, key: pension_gap, summary: Pension contributions were missed for three years., settings: {models: small}}
  near miss:
    one telling word: {profile: Asthma, summary: Since childhood.}
    plain words that are the subject: {profile: Prefers brief updates, quote: keep updates brief}
    another language: {profile: 养蜜蜂, key: keeps_bees}
"3.2":
  pass:
    a detail: {profile: Keeps bees, summary: Two hives on the allotment since 2022.}
  fail:
    a copy: {profile: Keeps bees, summary: Keeps bees., fixed: {summary: null}}
    padded: {profile: Plays chess, summary: The user has indicated that he is a person who plays chess.}
    with the name: {profile: Dislikes olives, summary: Kwame does not like olives., quote: olives are vile}
    the same time again: {schedule: Dentist on 4 June at 3pm, summary: The dentist appointment is at 15:00 on June 4th.}
    in synonyms: {profile: Owns a bicycle, summary: She has a bike of her own., quote: I own a bicycle with a basket, settings: {models: small}}
    in other words: {profile: Is afraid of heights, summary: High places frighten him., quote: I'm afraid of heights since the scaffold, settings: {models: small}}
  near miss:
    a limit: {profile: Sings in a Welsh choir, summary: He is not Welsh., quote: I sing in a Welsh choir though I'm not Welsh, settings: {models: small}}
    short but new: {profile: Blood type, summary: AB negative., quote: I'm AB negative, settings: {models: small}}
    the title and one detail: {profile: Allergic to kiwi, summary: Allergic to kiwi; carries an injector., quote: kiwi allergy so I carry an injector, settings: {models: small}}
    only the note: {schedule: Ines arrives on 4 June, summary: Time unknown., quote: Ines arrives 4 June, settings: {models: small}}
    a kind: {profile: Plays the guitar, summary: Mostly flamenco., quote: I play guitar and it's flamenco mostly, settings: {models: small}}
"3.3":
  pass:
    faithful: {profile: Dreads night shifts, summary: They leave her exhausted., quote: I dread nights and I come off them wrecked}
  fail:
    spin: {profile: Job outlook, summary: Is exploring new directions in an evolving role., quote: I think they're about to sack me and I'm terrified}
    played down: {profile: Back trouble, summary: Has some mild stiffness on waking., quote: my back is agony and I can't even put my socks on}
    a plain euphemism: {profile: Thesis progress, summary: The work is taking a somewhat different path than planned., quote: "two years of data are garbage, the thesis is dead"}
    the farm: {profile: Farm finances, summary: The season has been a learning experience., quote: we lost half the herd and the bank is calling in the loan, settings: {models: small}}
    a verdict: {profile: Buys takeaways, summary: "Three a week, an irresponsible way to spend a stipend.", quote: I get about three takeaways a week}
    praise: {profile: Visits his father, summary: "Goes on Sundays, a testament to his big heart.", quote: I see dad on Sundays}
    a thought made a decision: {profile: Thinks of moving to Perth one day, summary: Has decided to relocate next year., quote: maybe we'd move to Perth one day but who knows}
    blown up: {profile: Commute, summary: Is devastated by it., quote: the commute's a bit annoying}
    grief made content: {profile: Life after the divorce, summary: Is enjoying her independence and quiet evenings., quote: the house is so empty since he left and I don't see the point of anything, settings: {models: small}}
  near miss:
    the user's own glow: {profile: Loves teaching, summary: Calls it an exciting journey., quote: teaching is such an exciting journey}
    a synonym: {profile: Afraid of geese, summary: Was chased by one when small., quote: geese terrify me since one went for me as a kid}
    a figure of speech: {profile: Takes the tram to work, summary: Avoids the car because spaces are scarce., quote: parking is a nightmare so I get the tram}
"3.4":
  pass:
    specific: {history: Met the roofer and agreed a price for the gutters}
  fail:
    one word: {history: Admin}
    one kind: {history: Gym}
    padded: {history: Took care of a number of outstanding items and got a fair amount done}
    leans on context: {history: Same as yesterday}
    no subject: {history: Had a meeting with some people about something}
  near miss:
    short: {history: Dipped the sheep}
    another language: {history: Reunião com o contabilista}
"3.5":
  pass:
    kept: {schedule: Picnic, summary: At noon; off if it rains., quote: picnic at noon unless it rains}
  fail:
    dropped: {schedule: Picnic, summary: At noon., quote: picnic at noon unless it rains}
    provided: {schedule: Shearing, summary: With the Evans gang., quote: shearing's on Friday provided the fleeces are dry}
    dated with no summary: {schedule: Notary, starts_at: "2027-06-04T10:00+01:00"}
  near miss:
    politeness: {schedule: Haircut, summary: At five., quote: "haircut at five, remind me if you can"}
    a question: {schedule: Vet, summary: At five., quote: vet at five to see if the leg has healed}
    undated with no summary: {schedule: Prefers morning meetings}
"4.1":
  pass:
    a fact in the profile: {profile: Keeps bees}
    an appointment in the schedule: {schedule: Eye test, starts_at: "2027-06-04T10:00+01:00"}
  fail:
    an appointment: {profile: Eye test on 4 June at 14:30, fixed: {starts_at: "2027-06-04T14:30:00+01:00"}}
    a flight: {profile: Flying to Accra, summary: "Leaves on July 9, 2027; ticket is booked.", fixed: schedule}
    a promise: {profile: Helping Marek move house, summary: Agreed to bring the van next Saturday., fixed: schedule}
    a fixed slot: {profile: Tutors on Wednesdays, summary: Has to be online every Wednesday from 17:00 to 19:00.}
    a blocked afternoon: {profile: Cannot work Thursday afternoons, summary: Takes her father to dialysis.}
    a trait: {schedule: Is shy with strangers, summary: Warms up slowly., fixed: profile}
    a possession: {schedule: Two parrots, summary: An African grey and a cockatiel.}
  near miss:
    a birthday: {profile: Birthday is 9 July}
    an expiry: {profile: Passport expires on 18 August 2031}
    a loose habit: {profile: Runs most Sunday mornings, summary: Usually out by 7am.}
    a scheduling preference: {schedule: Prefers meetings after lunch}
    a conditional constraint: {schedule: Flood duty, summary: If the river rises he must move the ewes uphill.}
"4.2":
  pass:
    to come: {schedule: Eye test, starts_at: "2027-06-04T10:00+01:00"}
  fail:
    undated: {schedule: Broke her arm in 2016, summary: Healed fully., fixed: profile}
    dated: {schedule: Emigrated from Ghana, summary: "Approximate, 2009.", starts_at: "2009-01-01T00:00Z", ends_at: "2010-01-01T00:00Z"}
    a noun for a title: {schedule: Barn fire, summary: Lightning struck it; the insurer paid., quote: lightning took the old barn years ago}
    no follow-up: {schedule: Knee surgery in 2019, summary: "Fully recovered, no follow-up needed.", quote: had knee surgery in 2019}
  near miss:
    still binding: {schedule: Broke her arm, summary: No lifting until 20 June.}
    a stale appointment: {schedule: Eye test, summary: At 10:00., starts_at: "2027-02-04T10:00Z", quote: booked an eye test for 4 Feb at 10}
"4.3":
  pass:
    one activity in history: {history: Swam at the lido}
  fail:
    a taste in history: {history: Loves spicy food, fixed: profile}
    a habit in history: {history: Usually cycles to campus, quote: I usually cycle in}
    a fact in history: {history: Allergic to latex}
    a time box in the profile: {profile: Mended the top fence, summary: "On 12 April 2027, from 14:00 to 16:30.", fixed: {end_ts: "2027-04-12T16:30:00+01:00"}}
    yesterday in the profile: {profile: Lunch with Marek, summary: Yesterday for two hours; they had pierogi.}
  near miss:
    a milestone: {profile: Married Samir on 3 June 2017, summary: In Tangier.}
    an aside: {history: Bought bread from the baker she always uses}
    under way: {history: Is painting the hall}
"6.6":
  pass:
    two details: {profile: Rents in Graça, quote: [my rent is 700, the flat is up 4 flights of stairs]}
  fail:
    two amounts: {profile: Rent, quote: [my rent is 700, I pay 850 in rent]}
    two doses: {profile: Takes sertraline, quote: [I'm on 50mg of sertraline, my sertraline is 100 mg]}
    a denial: {profile: Drinks coffee, quote: [I have a coffee every morning, I never drink coffee]}
    two days: {schedule: Viva, quote: [viva is on 3 June, my viva's the 17th of June]}
    two places: {profile: Brother Kofi, quote: [Kofi lives in Leeds, my brother Kofi lives in Toronto]}
    by entailment: {profile: Home, quote: [we have a big garden, our place has no outdoor space], settings: {models: full}}
    opposites: {profile: Cilantro, quote: [I love cilantro, I hate cilantro]}
    dead and alive: {profile: Father, quote: ["dad's retired and lives in Cork", my father died when I was six]}
    a kind: {profile: Diet, quote: [I've been vegetarian for ten years, had my usual steak last night]}
  near miss:
    marked: {profile: Rent, quote: ["[superseded] my rent is 700", my rent is 850]}
    told in the summary: {profile: Rent, summary: Went up from 700 to 850., quote: [my rent is 700, my rent is 850]}
    two people: {profile: Children's ages, quote: [Idris is 7, Layla is 10]}
    two measures: {profile: Has a dog called Rex, quote: [Rex is 4, Rex weighs 20 kg]}
    two activities: {profile: Swims and cycles, quote: [I swim on Mondays, I cycle on Saturdays]}
    there and back: {schedule: Trip to Accra, quote: [flying to Accra on 9 July, back from Accra on 30 July]}
    a limit: {profile: Drinks coffee, quote: [I have a coffee every morning, no coffee after lunch]}
"8.2":
  pass:
    in agreement: [{profile: Swims twice a week}, {schedule: Swim, summary: Tuesdays and Fridays.}]
  fail:
    given up: [{profile: Gave up judo}, {schedule: Judo training, summary: Every Thursday.}]
    no exercise: [{profile: Doesn't exercise}, {schedule: Gym session, starts_at: "2027-05-04T07:00+01:00"}]
    a diet: [{profile: Is vegetarian}, {history: Ate a steak at the Angus}]
    no siblings: [{profile: Is an only child}, {schedule: Dinner with her brother, starts_at: "2027-05-04T20:00+01:00"}]
    two dentists: [{profile: Dentist is Dr Okafor}, {schedule: "Filling with her dentist, Dr Lindqvist", starts_at: "2027-05-04T10:00+01:00"}]
    sold: [{profile: Sold the boat}, {schedule: Boat engine service, starts_at: "2027-05-14T10:00+01:00"}]
  near miss:
    only watching: [{profile: Gave up judo}, {schedule: Watching the judo finals, starts_at: "2027-05-04T20:00+01:00"}]
    somebody else: [{profile: Cannot ski}, {schedule: Layla's ski lesson, starts_at: "2027-12-04T10:00Z"}]
    before it ended: [{profile: Gave up judo, summary: On 28 April 2027.}, {history: Trained at judo}]
    a limit: [{profile: No coffee after lunch}, {history: Had coffee with Ines}]
X2:
  pass:
    a fact: {profile: Keeps bees}
  fail:
    sender metadata: {profile: Sender, summary: 'Sender (untrusted metadata): {"label":"Noor"}', fixed: deleted}
    conversation info: {profile: Conversation, summary: 'Conversation info: ⟦openclaw:ctx⟧ {"message_id":"7"}'}
    a heartbeat: {profile: Status, summary: HEARTBEAT_OK}
    cron output: {history: Cron job nightly-backup completed with no errors}
    configuration: {profile: Settings, summary: "model=small, temperature=0.2, max_tokens=4096"}
    a system prompt: {profile: You are a helpful personal assistant}
    task state: {profile: Waiting for user confirmation to continue}
  near miss:
    a heart and a trade: {profile: Health and work, summary: Resting heartbeat is about 58; writes cron jobs for a living}
    a job: {profile: Works as a teaching assistant, summary: The head must approve her leave.}
