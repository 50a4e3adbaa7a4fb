# Invented: a deckhand, a court interpreter, a new father, a dance teacher and a sixth-former.
"2.1":
  fail:
    a hash: {profile: Mends nets in winter, key: a9f3c2e1b7}
    a sentence with spaces: {profile: Interprets Farsi in court, key: she interprets farsi}
    filler and a letter: {profile: Teaches tango, key: thing_c}
  near miss:
    a letter that means something: {profile: Takes vitamin D, key: vitamin_d}
    a plan: {profile: Plan B is teaching, key: plan_b, quote: teaching is my plan B}

"2.3":
  fail:
    a baby's age: {profile: Has a son called Idris, key: son_idris_4_months_old}
    a term: {schedule: Tango class, key: tango_class_spring_2027, summary: Every Wednesday at 19:00.}
    still: {profile: Is looking for a flat, key: still_flat_hunting}
  near miss:
    a goal: {profile: Wants to weigh 70 kg, key: goal_70kg}
    a title with the word: {profile: Has a patent pending, key: patent_pending}
  missed:
    an ordinal: {schedule: Physio, key: physio_third_visit, summary: Every Friday at 09:00.}

"3.1":
  fail:
    a nudge: {schedule: Sort this out, key: renew_sea_survival, summary: Sea survival ticket lapses in June.}
    a family heading: {profile: Family stuff, key: father_in_shiraz, summary: Her father lives in Shiraz.}
    a number: {profile: "Fact #12", key: seasick, summary: Gets seasick on the first day out.}
    a time: {schedule: Tuesday, key: baby_clinic, summary: Baby clinic on Tuesday.}
  near miss:
    a handle: {profile: Goes by tango_mira online, summary: On Instagram.}
    a plain health fact: {profile: Ongoing back pain, summary: Since the fall on deck.}
  missed:
    a feeling alone: {profile: Not a fan, key: dislikes_video_hearings, summary: Dislikes interpreting over video.}

"3.2":
  fail:
    turned round: {profile: Father lives in Shiraz, summary: Shiraz is where her father lives., quote: baba is in Shiraz with my aunt}
    a job in other words: {profile: Teaches tango, summary: Gives lessons in tango dancing., quote: I teach tango at the Rivoli}
    a state in other words: {profile: Gets seasick, summary: Suffers from nausea when at sea., quote: I get seasick the first day out}
    a diet in other words: {profile: Is vegetarian, summary: Does not eat meat., quote: veggie since I was twelve}
  near miss:
    a language: {profile: Speaks Farsi, summary: First language., quote: Farsi is my first language}
    a later time: {profile: Prefers trains, summary: The later ones., quote: I like the later trains}

"3.3":
  fail:
    a verdict: {profile: Gaming, summary: "Plays until 2am, which is hardly ideal for a student.", quote: I game till 2 most nights}
    a wish made a plan: {profile: Moving to Lisbon, summary: Has decided to move to Lisbon., quote: sometimes I think maybe Lisbon}
    no sleep: {profile: Nights with the baby, summary: Is adjusting to a new sleep routine., quote: "I've had nine hours total this week, I nearly drove off the road"}
    exams: {profile: Mock results, summary: The mocks showed some topics to revisit., quote: "got a U in two of my mocks, I'm never getting into uni"}
    a studio: {profile: Studio finances, summary: The studio is going through a quieter season., quote: "six students left, I can't make rent on the studio past June"}
    a marriage: {profile: Marriage, summary: They are spending more time on their own interests., quote: "we sleep in separate rooms and I think she's seeing someone"}
  near miss:
    plain hardship: {profile: Short of sleep, summary: Slept nine hours in a week and almost crashed the car., quote: "I've had nine hours total this week, I nearly drove off the road"}
    a wish for quiet: {profile: Prefers quiet carriages, summary: Chooses the quiet coach on trains., quote: people yelling on phones on trains do my head in}
    a cause: {profile: Gave up ballet, summary: Stopped at nineteen because of a hip injury., quote: my hip went at nineteen and that was ballet over}
    a need that was said: {profile: Needs glasses, summary: She needs to get new reading glasses., quote: I need to get new readers}
    an allowance: {profile: Leave, summary: Has six months of paternity leave., quote: work gave me half a year off for the baby}
    tastes: {profile: Likes mild food, summary: Prefers gentle flavours and asks for no chilli., quote: anything spicy and I'm in bits}
    support: {profile: Close to her aunt, summary: Turns to her aunt for support., quote: when it all goes wrong I ring my khaleh}
  missed:
    a skipper: {profile: Skipper, summary: The skipper runs a tight ship., quote: "skipper docks our pay for nothing and left Jonno on deck with a broken hand"}
    hatred left out: {profile: Feelings about nursing, summary: Finds the ward demanding but is staying engaged., quote: I hate this job}
  false alarm:
    a dislike turned round: {profile: Prefers hearings in person, summary: Likes to be in the room with the speaker., quote: "video links are the pits, I can't hear half of it"}

"3.4":
  fail:
    a day passed: {history: Another day at it.}
    school: {history: Did some stuff for school.}
    a sorting: {history: Sorted a couple of things out.}
    an event: {history: Went to the thing.}
  near miss:
    a project named: {history: Finished the geography project.}
    logs: {history: Split logs.}

"3.5":
  fail:
    weather permitting: {schedule: Sailing on Monday, summary: Leaves at 04:00., quote: "we sail Monday at 4, weather permitting"}
    numbers: {schedule: Beginners' workshop, summary: 15 May at 14:00., quote: workshop on the 15th as long as eight people sign up}
    grades: {schedule: Starts at Durham, summary: On 27 September., quote: "Durham on 27 September, conditional on AAB"}
  near miss:
    food provided: {schedule: Training day, summary: 12 May from 09:00., quote: "training 12 May at 9, lunch is provided and parking is free"}
    an expectation: {schedule: Back in port, summary: Friday about noon., quote: "back Friday noon, should be a good haul"}
    a question: {schedule: Baby clinic, summary: Tuesday at 10:00., quote: "clinic Tuesday at 10, should I bring the red book"}
    a ride: {schedule: School trip, summary: 14 May., quote: "trip on 14 May, everyone rides on the coach"}
  missed:
    a settlement: {schedule: Trial at Leeds Crown Court, summary: Starts on 10 May., quote: "trial starts the 10th, though it's off should they settle"}

"3.6":
  fail:
    a text: {history: Sent a thumbs-up to Jonno., start_ts: "2027-04-20T09:00+01:00", end_ts: "2027-04-20T09:01+01:00"}
    a weekend: {history: "Revised, played football and saw Gran.", start_ts: "2027-04-17T09:00+01:00", end_ts: "2027-04-18T21:00+01:00"}
  near miss:
    at sea: {history: At sea on the Girl Rona fishing for langoustine., start_ts: "2027-04-12T04:00+01:00", end_ts: "2027-04-16T12:00+01:00"}
    a birth: {history: Stayed with Amal through labour and held Idris., start_ts: "2027-04-12T04:00+01:00", end_ts: "2027-04-13T12:00+01:00"}

"4.1":
  fail:
    an exam: {profile: Chemistry paper on 8 June, summary: In the sports hall., quote: chem paper is 8 June}
    leave: {profile: Back at work on 1 July, summary: Leave ends then., quote: I'm back 1 July}
    a weekly class: {profile: Teaches beginners every Wednesday, summary: From 19:00 to 21:00 at the Rivoli., quote: Wednesdays 7 to 9 I have the beginners}
    a trait: {schedule: Is colour-blind, summary: Red and green., quote: I'm colour-blind}
    a possession: {schedule: Blue Vespa, summary: A 1978 model., quote: my Vespa is a 78}
    an opinion: {schedule: Thinks Piazzolla is overrated, summary: Prefers Pugliese., quote: give me Pugliese any time}
  near miss:
    a past date without a year: {profile: Son born on 2 January, summary: At St James's., quote: Idris came on 2 January}
    a feast kept: {profile: Celebrates Yalda on 21 December, summary: With pomegranates and Hafez., quote: we always keep Yalda}
    a dated errand: {schedule: Takes Idris for his jabs, summary: Time unknown., starts_at: "2027-05-12T00:00+01:00", quote: jabs are on the 12th}
    a season's limit: {schedule: Is away at sea all summer, summary: Out of signal., quote: I'm at sea all summer}

"4.2":
  fail:
    overboard: {schedule: Went overboard off Barra, summary: Was pulled out after ten minutes., quote: I went over the side off Barra in 2019}
    a noun: {schedule: Hip operation in 2015, summary: Ended her ballet career., quote: had the hip done in 2015}
  near miss:
    unsettled: {schedule: Insurance claim, summary: Not settled; chase it weekly., quote: I put the claim in and heard nothing}
  missed:
    an exclusion: {schedule: Suspension in Year 9, summary: Three days for a prank., quote: I got suspended in year 9 for a prank}

"4.3":
  fail:
    a match: {profile: Played five-a-side, summary: Scored twice on Thursday evening., quote: five-a-side tonight and I got two}
    a hearing: {profile: Bail hearing at Bradford, summary: Interpreted from 10:00 to 12:00 on 13 April., quote: did a bail hearing 10 to 12}
    a fear: {history: Scared of deep water despite his job., quote: deep water scares me}
    a taste: {history: Tea over coffee any day., quote: I always pick tea}
    a home: {history: Rents a flat above the chip shop., quote: I rent above the chippy}
  near miss:
    a noun and a feeling: {history: Tango social at the Rivoli., quote: the Rivoli milonga is heaving}
    a plural and an article: {history: Repairs the whole afternoon on the winch., quote: spent the afternoon on the winch}
    schooling: {profile: Went to school in Tehran, summary: Until she was sixteen., quote: I was telling someone today I went to school in Tehran}
    a purchase: {profile: Bought a Vespa, summary: A 1978 model., quote: bought a Vespa today}

"5.1":
  fail:
    morning: {schedule: Health visitor, summary: On 5 May., starts_at: "2027-05-05T09:00+01:00", quote: health visitor's coming on 5 May in the morning}
    a month: {schedule: Showcase, summary: At the Rivoli., starts_at: "2027-10-16T19:00+01:00", quote: the showcase will be in October}
    after exams: {schedule: Interrail, summary: With Sam., starts_at: "2027-07-01T00:00+01:00", quote: going interrailing after exams}
  near miss:
    early on purpose: {schedule: Court, summary: Arrive for 09:45., starts_at: "2027-05-05T09:45+01:00", quote: court at 10 on 5 May and I need to be 15 minutes early}
    a one-day course: {schedule: First aid course, summary: Time unknown., starts_at: "2027-05-05T00:00+01:00", quote: one day course on 5 May}
    minutes in words: {schedule: Train, summary: To Leeds., starts_at: "2027-05-05T09:50+01:00", quote: train's at ten to ten on 5 May}
    minutes past: {schedule: Train, summary: To Leeds., starts_at: "2027-05-05T09:15+01:00", quote: train's at nine fifteen on 5 May}

"5.3":
  fail:
    alternate weeks: {schedule: Supervision, summary: With Dr Amini., quote: supervision is every second week}
    school days: {schedule: Bus to college, summary: The 07:40., quote: I get the 7:40 on school days}
    plural: {schedule: Milonga, summary: At the Rivoli from 21:00., quote: Saturdays I host the milonga}
  near miss:
    a stay: {schedule: Trip to Barra, summary: From 3 June., quote: "three nights on Barra from 3 June"}

"6.6":
  fail:
    a boat: {profile: His boat, summary: A trawler., quote: [the boat is a trawler, the boat is a yacht]}
    a birthplace: {profile: Born in Shiraz, summary: In 1984., quote: [I was born in Shiraz, I was born in Tabriz]}
    smoking: {profile: Does not smoke, summary: Never has., quote: [I've never smoked, I smoke ten a day]}
    a class size: {profile: Class size, summary: Twelve students., quote: [I have 12 students, I have 30 students]}
    a subject: {profile: Favourite subject, summary: Chemistry., quote: [my favourite subject is chemistry, my favourite subject is history]}
  near miss:
    two qualities: {profile: Son Idris, summary: A happy baby., quote: [Idris is a happy baby, Idris is a good sleeper]}
    two feelings: {profile: The flat, summary: It is tiny., quote: [the flat is so tiny, the flat is so damp]}
    a birthday between: {profile: Age, summary: Is 18., quote: ["I'm 17", I just turned 18]}
  false alarm:
    two drinks: {profile: Tea, summary: Likes it hot., quote: [I like my tea hot, cold tea goes down the sink]}

"7.1":
  fail:
    noise: {profile: Gets seasick, summary: On the first day., tags: [zzz, tag1]}
    wrong topic: {profile: Saves 200 a month, summary: Into a pension account., tags: [pets]}
  near miss:
    a car: {profile: Drives a Fiesta, summary: From 2012., tags: [auto]}
    indirect: {profile: Buys oat milk for the baby's porridge, summary: Dairy gives him a rash., tags: [health]}
    a trip for work: {schedule: Hearing in Cardiff, summary: Train and hotel are booked., tags: [legal]}
  missed:
    unrelated: {profile: Teaches tango on Wednesdays, summary: Dance classes for beginners., tags: [medical]}

"7.3":
  fail:
    a check: {profile: Checks the shipping forecast before bed, summary: Even ashore., tags: [work], quote: shipping forecast before bed even ashore}
    a label: {profile: Barre at dawn, summary: Stretches for twenty minutes every morning., tags: [fitness], quote: twenty minutes at the barre every morning}
    an unlisted verb: {profile: Rehearses her glossary on the train, summary: Every morning., tags: [work], quote: I run my glossary every morning on the train}
  near miss:
    an allowance: {profile: Pocket money, summary: Gets five pounds a day., tags: [finance], quote: I get a fiver a day}
    a device: {profile: Baby monitor, summary: Beeps every night at three., tags: [home], quote: the monitor beeps every night}
    a bus: {profile: College bus, summary: Runs every weekday., tags: [travel], quote: the bus runs every weekday}

"8.2":
  fail:
    teetotal: [{profile: Does not drink alcohol}, {history: Shared a bottle of wine with Amal.}]
    a gym left: [{profile: Cancelled his gym membership}, {schedule: Gym session, summary: Every Monday at 18:00.}]
    no licence: [{profile: Cannot drive}, {history: Drove to Leeds for a hearing.}]
    an only child: [{profile: Is an only child}, {history: Rang his sister.}]
  near miss:
    a wife's father: [{profile: Father died in 2019}, {schedule: Dinner with Amal's father, starts_at: "2027-05-09T19:00+01:00"}]
    bread for others: [{profile: Has coeliac disease}, {history: Baked bread for the kids.}]
    a thing avoided in part: [{profile: Avoids coffee after noon}, {history: Had a coffee at eight.}]

"9.3":
  fail:
    a stub: {profile: New memory, summary: Add details here., key: new_memory}
    a trial: {history: test event please ignore, key: test_event}
  near miss:
    a case: {history: Interpreted at the inquest of an unknown man.}
