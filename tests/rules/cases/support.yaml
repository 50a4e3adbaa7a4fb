# Logs are of Tuesday 20 April 2027, 09:00 in Lisbon. These need no model; tests/evidence/test_support.py has the rest.
X6:
  pass:
    the same words: {profile: Keeps bees, quote: I keep bees}
    a time as it was said: {schedule: Dentist, starts_at: "2027-06-04T19:00:00Z", timezone: Europe/Lisbon, quote: dentist on 4 June at 8pm}
  fail:
    a lost negation: {profile: Eats pork, quote: I never eat pork}
    a negation clipped from the quote: {profile: Wants news at breakfast, quote: want news at breakfast, log: [[user, "I don't want news at breakfast"]]}
    a relative's fact: {profile: Has eczema, quote: has eczema, log: [[user, my sister has eczema]]}
    a salary: {profile: "Earns 46,000", quote: "I'm on 36,000", fixed: {title: "Earns 36,000"}}
    a dose in title and summary: {profile: Takes 40 mg at night, summary: The 40 mg is of propranolol., quote: I take 20 mg of propranolol at night, fixed: {title: Takes 20 mg at night, summary: The 20 mg is of propranolol.}}
    counts exchanged: {profile: Has 2 cats, quote: we have 2 dogs and five cats}
    a weekday: {profile: Has choir on Mondays, quote: choir is on Thursdays, fixed: {title: Has choir on Thursdays}}
    a date in the text: {profile: Birthday is 3 June, quote: my birthday is 4 June, fixed: {title: Birthday is 4 June}}
    morning for evening: {schedule: Dentist, starts_at: "2027-06-04T08:00:00+01:00", ends_at: "2027-06-04T09:00:00+01:00", quote: dentist on 4 June at 8pm, fixed: {starts_at: "2027-06-04T20:00:00+01:00", ends_at: "2027-06-04T21:00:00+01:00"}}
    a day out: {schedule: Dentist on 3 June, starts_at: "2027-06-03T20:00:00+01:00", quote: dentist on 4 June at 8pm, fixed: {title: Dentist on 4 June, starts_at: "2027-06-04T20:00:00+01:00"}}
    local time stored as UTC: {schedule: Notary, starts_at: "2027-06-04T15:00:00Z", timezone: UTC, quote: "notary on 4 June at 15:00", fixed: {starts_at: "2027-06-04T15:00:00+01:00"}}
    a named zone ignored: {schedule: Board call, starts_at: "2027-06-04T10:00:00+01:00", quote: board call on 4 June at 10am New York time, fixed: {starts_at: "2027-06-04T10:00:00-04:00"}}
    tomorrow from the turn's date: {schedule: Vet, starts_at: "2027-05-02T10:00:00+01:00", quote: vet tomorrow at 10am, log: [[user, vet tomorrow at 10am]], fixed: {starts_at: "2027-04-21T10:00:00+01:00"}}
    yesterday in history: {history: Swam at the lido, quote: swam at the lido yesterday, log: [[user, swam at the lido yesterday]], fixed: {start_ts: "2027-04-19T09:00:00+01:00"}}
    a wrong end: {history: Swam at the lido, quote: "swam at the lido 09:00-11:00", fixed: {end_ts: "2027-04-20T11:00:00+01:00"}}
    the time that was taken back: {schedule: Call with Ravi, starts_at: "2027-06-04T15:00:00+01:00", quote: call with Ravi on 4 June moved from 3pm to 5pm, fixed: {starts_at: "2027-06-04T17:00:00+01:00"}}
    the time of another matter: {schedule: Dentist, starts_at: "2027-06-04T16:00:00+01:00", quote: dentist on 4 June at 10am and then a haircut at 4pm, fixed: {starts_at: "2027-06-04T10:00:00+01:00"}}
    the age of another child: {profile: Son is 12, quote: my son is 9 and my daughter is 12, fixed: {title: Son is 9}}
    a rate: {profile: Pays 40 a month for the gym, quote: the gym is 40 a week}
    a last day: {schedule: Holiday, starts_at: "2027-07-10T00:00:00+01:00", ends_at: "2027-07-28T00:00:00+01:00", quote: away 10 to 24 July, fixed: {ends_at: "2027-07-24T00:00:00+01:00"}}
    a length: {schedule: Workshop, starts_at: "2027-06-04T10:00:00+01:00", ends_at: "2027-06-04T16:00:00+01:00", quote: workshop on 4 June at 10am for three hours, fixed: {ends_at: "2027-06-04T13:00:00+01:00"}}
    a routine on another weekday: {schedule: Yoga every Monday, starts_at: "2027-04-27T18:00:00+01:00", quote: yoga every Monday at 6pm}
    a weekday of next week: {schedule: Review, starts_at: "2027-04-22T10:00:00+01:00", quote: review Thursday next week at 10, log: [[user, review Thursday next week at 10]], fixed: {starts_at: "2027-04-29T10:00:00+01:00"}}
    last month from the turn's date: {profile: Moved in January 2027, quote: we moved last month, log: [[user, we moved last month]]}
    another language: {profile: Trinkt keinen Kaffee und ist nicht gern früh auf, quote: "I don't drink coffee and I hate early starts"}
  near miss:
    the relative is named: {profile: Sister has eczema, quote: my sister has eczema}
    told to another: {profile: Hates jogging, quote: I told Rui that I hate jogging}
    a number in other words: {profile: "Earns 36,000", quote: "I'm on 36k"}
    a sum: {profile: Has 3 pets, quote: we have 2 dogs and 1 cat}
    rounded: {profile: "Has driven about 40,000 km", quote: "I've driven 39,600 km"}
    a number on another matter: {profile: Has 2 cats, quote: my cats are asleep, log: [[user, "my cats are asleep. Anyway the big bus into town today costs 3 euros, which is daylight robbery"]]}
    a later correction: {profile: Rent is 850, quote: [my rent is 700, my rent is 850 now]}
    booked today for later: {schedule: Haircut, starts_at: "2027-05-20T00:00:00+01:00", quote: booked the haircut today, log: [[user, booked the haircut today]]}
    next Friday either way: {schedule: Vet, starts_at: "2027-04-30T10:00:00+01:00", quote: vet next Friday at 10, log: [[user, vet next Friday at 10]]}
    the time where it happens: {schedule: Museum tour, starts_at: "2027-06-04T10:00:00+09:00", timezone: Asia/Tokyo, quote: museum tour on 4 June at 10am}
    time to get there: {schedule: Be at the airport, starts_at: "2027-06-04T08:00:00+01:00", quote: flight on 4 June at 10am so be at the airport two hours before}
    the change itself: {profile: Dose went from 20 mg to 40 mg, quote: the dose went up from 20 mg to 40 mg}
    the date of what was booked: {history: Booked the dentist, quote: just booked the dentist for 4 June at 3pm}
    a week tomorrow: {schedule: Review, starts_at: "2027-04-28T10:00:00+01:00", quote: review is a week tomorrow at 10, log: [[user, review is a week tomorrow at 10]]}
    a note of ours: {schedule: Dentist, summary: Time unknown., starts_at: "2027-06-04T00:00:00+01:00", quote: dentist on 4 June}
    the user's own language: {profile: Não bebe café à noite, quote: eu não bebo café à noite}
