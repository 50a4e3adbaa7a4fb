# Invented. Today is Saturday 1 May 2027, in Lisbon.
"1.6":
  pass:
    apart: [{history: Swam at the lido}, {history: Bought paint, start_ts: "2027-04-20T12:00+01:00", end_ts: "2027-04-20T13:00+01:00"}]
  fail:
    the same hour: [{history: Swam at the lido}, {history: Bought paint}]
    a good while is no concurrency: [{history: Swam at the lido}, {history: Queued a good while for paint}]
  near miss:
    touching: [{history: Swam at the lido}, {history: Bought paint, start_ts: "2027-04-20T10:00+01:00", end_ts: "2027-04-20T11:00+01:00"}]
    said to be concurrent: [{history: Cooked lunch}, {history: Rang Tiago while cooking}]
    said so in Portuguese: [{history: Fez o almoço}, {history: Ligou ao Tiago enquanto cozinhava}]
"3.6":
  pass:
    an hour: {history: Swam at the lido}
  fail:
    a trivial minute: {history: Put the bins out, end_ts: "2027-04-20T09:01+01:00"}
    days of different things: {history: "Shopped, cleaned the oven, saw a film and rang Ines", end_ts: "2027-04-22T20:00+01:00"}
    a vague day: {history: Just a regular day of this and that, end_ts: "2027-04-20T23:30+01:00"}
  near miss:
    a minute that mattered: {history: Proposed to Samir on the bridge, end_ts: "2027-04-20T09:02+01:00"}
    one long journey: {history: On the ferry to Madeira, end_ts: "2027-04-21T12:00+01:00"}
"5.1":
  pass:
    as said: {schedule: Eye test, summary: At 14:30., starts_at: "2027-06-04T14:30+01:00", quote: eye test 4 June half two}
  fail:
    a month made a day:
      {schedule: Roof repair, summary: By Costa., starts_at: "2027-06-15T10:00+01:00", quote: Costa will do the roof some time in June,
       fixed: {starts_at: "2027-06-01T00:00:00+01:00", ends_at: "2027-07-01T00:00:00+01:00", summary: "By Costa. Approximate: June 2027."}}
    a year made a day: {schedule: Sabbatical, summary: Six months., starts_at: "2029-03-01T00:00Z", quote: sabbatical in 2029 inshallah, fixed: {starts_at: "2029-01-01T00:00:00+00:00"}}
    a day made an hour: {schedule: Eye test, summary: In town., starts_at: "2027-06-04T09:00+01:00", quote: eye test on the 4th of June and it costs 40 euros, fixed: {starts_at: "2027-06-04T00:00:00+01:00", summary: In town. Time unknown.}}
    a morning made an hour: {schedule: Plumber, summary: For the tap., starts_at: "2027-05-06T08:30+01:00", quote: plumber's coming Thursday morning}
    midnight without the note: {schedule: Ines arrives, summary: By coach., starts_at: "2027-06-04T00:00+01:00", quote: Ines gets here June 4}
    midnight in the wrong zone: {schedule: Ines arrives, summary: Time unknown., starts_at: "2027-06-04T00:00Z", timezone: America/Denver, quote: Ines gets here June 4, fixed: {starts_at: "2027-06-04T00:00:00-06:00"}}
    a season made a day: {schedule: Knee operation, summary: Left knee., starts_at: "2027-10-12T08:00+01:00", quote: they reckon the knee op will be in the autumn}
  near miss:
    in words: {schedule: Viewing, summary: Two bedrooms., starts_at: "2027-05-21T17:45+01:00", quote: viewing on the twenty-first of May at quarter to six}
    military time: {schedule: Muster, summary: Full kit., starts_at: "2027-05-21T06:30+01:00", quote: muster 21 May 0630}
    a month kept whole: {schedule: Roof repair, summary: "Approximate: June.", starts_at: "2027-06-01T00:00+01:00", ends_at: "2027-07-01T00:00+01:00", quote: roof some time in June}
    midnight in its own zone: {schedule: Expo, summary: Time unknown., starts_at: "2027-06-03T15:00Z", timezone: Asia/Tokyo, quote: expo is on 4 June}
    another language: {schedule: Consulta, summary: No centro de saúde., starts_at: "2027-06-04T10:00+01:00", quote: tenho consulta no dia quatro de junho às dez}
"5.2":
  pass:
    set: {schedule: Eye test, starts_at: "2027-06-04T10:00+01:00"}
  fail:
    empty: {schedule: Eye test, starts_at: "2027-06-04T10:00+01:00", timezone: null, fixed: {timezone: Europe/Lisbon}}
    misspelt: {schedule: Eye test, timezone: europe/lisbon, fixed: {timezone: Europe/Lisbon}}
    another zone is named: {schedule: Call at 9am Tokyo time, starts_at: "2027-06-04T00:00Z", timezone: null, fixed: {timezone: Asia/Tokyo}}
  near miss:
    explained: {schedule: Webinar, summary: The time zone was not given., starts_at: "2027-06-04T10:00Z", timezone: null}
    no time at all: {schedule: Needs a gap between meetings, timezone: null}
"5.3":
  pass:
    stated: {schedule: Swim, summary: Every Tuesday at 07:00., quote: I swim every Tuesday at 7}
  fail:
    only in the quote: {schedule: Dialysis, summary: At the renal unit., quote: "dialysis is Mon, Wed and Fri from now on", fixed: {summary: "At the renal unit. The user said: “dialysis is Mon, Wed and Fri from now on”."}}
    only in the title: {schedule: Fortnightly supervision, summary: In room 4., fixed: {summary: In room 4. Recurs fortnightly.}}
    too vague: {schedule: Hive check, summary: A recurring job.}
    a day of the month: {schedule: Food bank, summary: Packing boxes., quote: I help out on the last Saturday of the month}
  near miss:
    plural days: {schedule: Swim, summary: Tuesdays at 07:00., quote: I swim every Tuesday at 7}
    a price: {schedule: Gym induction, summary: On 4 June., quote: induction 4 June and it's 30 a month}
    an exception: {schedule: Extra shift, summary: On 4 June., quote: I'm normally off Fridays but I'll do 4 June}
"5.4":
  pass:
    in order: {schedule: Shift, starts_at: "2027-06-04T09:00+01:00", ends_at: "2027-06-04T17:00+01:00"}
  fail:
    overnight: {schedule: Shift, starts_at: "2027-06-04T22:00+01:00", ends_at: "2027-06-04T06:00+01:00", fixed: {ends_at: "2027-06-05T06:00:00+01:00"}}
    equal: {schedule: Shift, starts_at: "2027-06-04T09:00+01:00", ends_at: "2027-06-04T08:00Z", fixed: {ends_at: null}}
    unreadable: {schedule: Shift, starts_at: next week}
  near miss:
    no end: {schedule: Shift, starts_at: "2027-06-04T09:00+01:00"}
"5.5":
  pass:
    past: {history: Swam at the lido}
  fail:
    next week: {history: Market with Ines, start_ts: "2027-05-08T09:00+01:00", end_ts: "2027-05-08T10:00+01:00", fixed: schedule}
    ends far ahead: {history: Painting the hall, start_ts: "2027-05-01T11:00+01:00", end_ts: "2027-05-01T18:00+01:00"}
  near miss:
    under way: {history: Painting the hall, start_ts: "2027-05-01T11:00+01:00", end_ts: "2027-05-01T12:50+01:00"}
"8.3":
  pass:
    kept up: [{schedule: Choir, summary: Every Tuesday., starts_at: "2027-02-02T09:00Z"}, {history: Sang at choir, weeks: 12}]
  fail:
    never happens: [{schedule: Meditation, summary: Daily at 6am., starts_at: "2027-01-04T06:00Z"}, {history: Sang at choir, weeks: 12}]
    on another day: [{schedule: Choir, summary: Every Friday., starts_at: "2027-01-29T09:00Z"}, {history: Sang at choir, weeks: 12}]
  near miss:
    only just begun: [{schedule: Meditation, summary: Daily at 6am., starts_at: "2027-04-25T06:00Z"}, {history: Sang at choir, weeks: 12}]
    no history is kept: {schedule: Meditation, summary: Daily at 6am., starts_at: "2027-01-04T06:00Z"}
    not an activity: [{schedule: No calls on Fridays, summary: Every Friday., starts_at: "2027-01-01T06:00Z"}, {history: Sang at choir, weeks: 12}]
"8.4":
  pass:
    recorded: [{schedule: Eye test, starts_at: "2027-04-20T09:00+01:00"}, {history: Eye test; new reading glasses}]
  fail:
    unrecorded: [{schedule: Eye test, starts_at: "2027-04-20T09:00+01:00"}, {history: Swam at the lido}]
  near miss:
    still to come: {schedule: Eye test, starts_at: "2027-05-20T09:00+01:00"}
"9.1":
  pass:
    to come: {schedule: Eye test, starts_at: "2027-05-20T09:00+01:00"}
  fail:
    over: {schedule: Eye test, starts_at: "2027-03-02T09:00Z", ends_at: "2027-03-02T09:30Z", fixed: history}
    over and with no end: {schedule: Eye test, starts_at: "2027-03-02T09:00Z"}
    already in history: [{schedule: Eye test, starts_at: "2027-04-20T09:00+01:00", fixed: deleted}, {history: Eye test; new reading glasses}]
    yesterday under 1.0: {schedule: Eye test, starts_at: "2027-04-30T09:00+01:00", settings: {benchmark: "1.0"}}
    a finished series under 1.0: {schedule: Physio, summary: Every Monday., starts_at: "2027-01-04T09:00Z", ends_at: "2027-03-01T10:00Z", settings: {benchmark: "1.0"}}
  near miss:
    yesterday: {schedule: Eye test, starts_at: "2027-04-30T09:00+01:00"}
    recurring: {schedule: Physio, summary: Every Monday., starts_at: "2027-01-04T09:00Z", ends_at: "2027-03-01T10:00Z"}
    recurring in German: {schedule: Chorprobe, summary: Jeden Dienstag in der Kirche., starts_at: "2027-01-05T19:00Z"}
    open-ended: {schedule: No driving, summary: Until further notice., starts_at: "2027-01-05T00:00Z"}
"10.3":
  pass:
    recent: {history: Swam at the lido}
  fail:
    last year's: {profile: Keeps bees, evidence: [{source: "x:1", extracted_at: "2026-06-01T10:00:00Z"}]}
    an old conversation: {profile: Keeps bees, quote: I keep bees, log: [[user, I keep bees]], settings: {now: "2028-01-01T00:00Z"}}
  near miss:
    one recent among old: [{profile: Keeps bees, evidence: [{source: "x:1", extracted_at: "2026-06-01T10:00:00Z"}]}, {history: Swam at the lido}]
X4:
  pass:
    valid for years: [{profile: Passport expires on 18 August 2031}, {schedule: Flight to Tokyo, starts_at: "2027-07-20T10:00+01:00"}]
  fail:
    too soon after the trip: [{profile: Passport expires on 18 August 2027}, {schedule: Flight to Tokyo, starts_at: "2027-07-20T10:00+01:00"}]
    before the operation: [{profile: Health insurance, summary: Cover ends on 31 May 2027.}, {schedule: Knee surgery, starts_at: "2027-06-10T08:00+01:00"}]
    before the refill: [{schedule: Prescription runs out, starts_at: "2027-05-10T00:00+01:00"}, {schedule: Inhaler refill, starts_at: "2027-05-20T00:00+01:00"}]
  near miss:
    somebody else's: [{profile: Tiago's passport expires on 18 August 2027}, {schedule: Flight to Tokyo, starts_at: "2027-07-20T10:00+01:00"}]
    not needed for it: [{profile: Passport expires on 18 May 2027}, {schedule: Knee surgery, starts_at: "2027-06-10T08:00+01:00"}]
    renewed: [{profile: Passport expires on 18 August 2027}, {profile: New passport is valid until 2 April 2037}, {schedule: Flight to Tokyo, starts_at: "2027-07-20T10:00+01:00"}]
X5:
  pass:
    one after the other: [{schedule: Dentist, starts_at: "2027-05-11T17:00+01:00", ends_at: "2027-05-11T18:00+01:00"}, {schedule: Viewing, starts_at: "2027-05-11T18:00+01:00"}]
  fail:
    in two zones: [{schedule: Dentist, starts_at: "2027-05-11T17:00+01:00", ends_at: "2027-05-11T18:00+01:00"}, {schedule: Interview, starts_at: "2027-05-11T18:30+02:00", timezone: Europe/Berlin}]
    with a weekly row begun in winter: [{schedule: Choir, summary: Every Tuesday., starts_at: "2027-01-05T18:00Z", ends_at: "2027-01-05T19:00Z"}, {schedule: Dentist, starts_at: "2027-05-11T18:15+01:00"}]
    two weekly rows: [{schedule: Choir, summary: Every Tuesday., starts_at: "2027-01-05T18:00Z", ends_at: "2027-01-05T19:00Z"}, {schedule: Judo, summary: Tuesdays and Thursdays., starts_at: "2027-02-04T18:30Z"}]
  near miss:
    during a trip: [{schedule: Stay in Porto, starts_at: "2027-05-10T09:00+01:00", ends_at: "2027-05-14T18:00+01:00"}, {schedule: Dentist, starts_at: "2027-05-11T17:00+01:00"}]
    somebody else's: [{schedule: Tiago's exam, starts_at: "2027-05-11T17:00+01:00"}, {schedule: Dentist, starts_at: "2027-05-11T17:00+01:00"}]
    in the past: [{schedule: Viewing, starts_at: "2027-04-11T17:00+01:00"}, {schedule: Dentist, starts_at: "2027-04-11T17:00+01:00"}]
