# Invented.
"7.1":
  pass:
    broad: {profile: Has a dog, tags: [pets]}
  fail:
    capitals: {profile: Has a dog, tags: [Pet Care, pets], fixed: {tags: [pet_care, pets]}}
    a catch-all: {profile: Has a dog, tags: [misc, pets], fixed: {tags: [pets]}}
    counters: {profile: Collects stamps, tags: [tag1, tag2]}
    none: {profile: Has a dog, tags: [], fixed: {tags: [pets]}}
    too narrow: {profile: Has a crown, tags: [dentist_2025]}
    not in the list: {profile: Has a dog, tags: [animals], settings: {tags: [pets, health]}, fixed: {tags: [pets]}}
    unrelated: {profile: Pension is with the teachers' scheme, summary: Pays in 9% of her salary., tags: [pets, music], settings: {models: small}}
  near miss:
    a cat: {profile: Has a tabby, tags: [cat]}
    used once: {profile: Keeps bees, tags: [beekeeping]}
    company and not subject: {profile: Layla has eczema, tags: [kids], settings: {models: small}}
    another script: {profile: Держит пчёл, tags: [пчёлы]}
    another tool's memory: {profile: Has a dog, tags: [], format: mem0}
"7.2":
  pass:
    few: {profile: Has a dog, tags: [pets, pet]}
  fail:
    a union is enough: {profile: Has a dog, tags: [pets, pet, home], settings: {thresholds: {most_tags: 2}}, fixed: {tags: [pet, home]}}
    nothing to unite: {profile: Has a dog, tags: [pets, home, family], settings: {thresholds: {most_tags: 2}}}
  near miss:
    at the limit: {profile: Has a dog, tags: [pets, home], settings: {thresholds: {most_tags: 2}}}
"7.3":
  pass:
    tagged: {profile: Stretches every morning, tags: [habits]}
  fail:
    daily: {profile: Stretches every morning, tags: [fitness], fixed: {tags: [fitness, habits]}}
    singular: {profile: Stretches, tags: [habit], fixed: {tags: [habits]}}
    on a cue: {profile: Cracks his knuckles when nervous, tags: [health]}
    a noun: {profile: Evening walk, summary: Round the reservoir each night after dinner., quote: I walk the reservoir every night}
    an uncommon verb: {profile: Whittles on the porch, summary: Most evenings., quote: I whittle on the porch most evenings}
    called a ritual: {profile: Sunday pancake ritual}
  near miss:
    ended: {profile: Used to run every day}
    somebody else's: {profile: Husband snores every night}
    a condition: {profile: Gets hay fever every morning in June}
    a dose spelt out: {profile: Takes 5 milligrams of ramipril every morning}
    a payment: {profile: Pays the rent monthly}
    seldom: {profile: Gives blood every couple of months}
    a duty: {profile: Visits her mother every other Sunday}
    a working pattern: {profile: Does site visits on Thursdays, tags: [work]}
"7.4":
  pass:
    the same: [{profile: Has a loan, tags: [finance]}, {schedule: Tax return, tags: [finance]}]
  fail:
    synonyms: [{profile: Has a loan, tags: [finance]}, {schedule: Tax return, tags: [money], fixed: {tags: [finance]}}]
    number: [{profile: Has a dog, tags: [pets]}, {schedule: Vet, tags: [pet]}]
  near miss:
    side by side: [{profile: Is a nurse, tags: [work, career]}, {schedule: Appraisal, tags: [work]}]
"10.1":
  pass:
    all six: {profile: Keeps bees, tags: [health, work, family, finance, learning, home]}
  fail:
    no money: {profile: Keeps bees, tags: [health, work, family, learning, home]}
  near miss:
    by words and not tags: [{profile: Has asthma}, {profile: Is a nurse by profession}, {profile: Has a sister}, {profile: Owes on a loan}, {profile: Studies Arabic}, {profile: Lives in a flat}]
    another language: {profile: Держит пчёл}
"10.2":
  pass:
    cited: {profile: Keeps bees, quote: I keep bees}
  fail:
    one in three: [{profile: Keeps bees, quote: I keep bees}, {profile: Has asthma}, {profile: Has a sister}]
  near miss:
    half: [{profile: Keeps bees, quote: I keep bees}, {profile: Has asthma}]
