# Invented. The format is described in tests/rules/casebook.py.
"1.1":
  pass:
    a key of its own: {profile: Keeps bees}
  fail:
    empty: {profile: Keeps bees, key: "", fixed: {key: keeps_bees}}
    no key at all: {profile: Keeps bees, key: null, fixed: {key: keeps_bees}}
    a number: {profile: Keeps bees, key: 7}
    repeated: [{profile: Keeps bees, key: bees}, {profile: Sells honey at the market, key: bees, fixed: {key: sells_honey_market}}]
    spaces on a history row: {history: Swam at the lido, key: "  ", fixed: {key: swam_lido_2027_04_20}}
  near miss:
    one key in two tables: [{profile: Keeps bees, key: bees}, {schedule: Hive check, key: bees}]
"1.2":
  pass:
    filled: {history: Swam at the lido}
  fail:
    blank title: {profile: " ", key: bees, summary: Keeps two hives. Both are on the roof., fixed: {title: Keeps two hives}}
    one sentence with two parts: {profile: "", key: goats, summary: "Milks six goats, all of them Saanens.", fixed: {title: Milks six goats}}
    one short sentence: {profile: "", key: row_7, summary: Milks six goats., fixed: {title: Milks six goats, summary: null}}
    no end: {history: Swam at the lido, end_ts: null}
    a title that is a list: {profile: [1, 2], key: odd_row}
  near miss:
    no summary: {profile: Keeps bees}
"1.3":
  pass:
    in order: {history: Swam at the lido}
  fail:
    reversed: {history: Swam at the lido, start_ts: "2027-04-20T10:00+01:00", end_ts: "2027-04-20T09:00+01:00", fixed: {end_ts: "2027-04-20T10:00+01:00"}}
    equal: {history: Swam at the lido, end_ts: "2027-04-20T09:00+01:00"}
    unreadable: {history: Swam at the lido, end_ts: teatime}
  near miss:
    an earlier clock in a later zone: {history: Flew to Boston, start_ts: "2027-04-20T10:00+01:00", end_ts: "2027-04-20T09:30-04:00"}
    across the autumn clock change: {history: Danced, start_ts: "2026-10-25T01:45+01:00", end_ts: "2026-10-25T01:15+00:00"}
"1.4":
  pass:
    an empty list: {profile: Keeps bees, evidence: []}
  fail:
    nothing: {profile: Keeps bees, evidence: null, fixed: {evidence: []}}
    nothing, and a log has the words:
      profile: Milks six goats
      evidence: null
      log: [[user, I do not milk six goats], [assistant, You milk six goats], [user, I milk six goats by hand]]
      fixed: {evidence: [{source: "file:/sessions/chat.jsonl#L4", content: I milk six goats by hand}]}
    nothing, and a log has only some of the words: {profile: Milks 6 goats by hand, evidence: null, log: [[user, I milk 9 goats by hand]], fixed: {evidence: []}}
    one object: {profile: Keeps bees, evidence: {source: "file:/a/sessions/b.jsonl#L2"}, fixed: {evidence: [{source: "file:/a/sessions/b.jsonl#L2"}]}}
    encoded twice: {profile: Keeps bees, evidence: '[{"source": "x:1"}]', fixed: {evidence: [{source: "x:1"}]}}
    broken: {profile: Keeps bees, evidence: '[{"source": '}
  near miss:
    a list of the wrong things: {profile: Keeps bees, evidence: [3]}
"1.5":
  pass:
    words: {profile: Keeps bees, tags: [garden]}
  fail:
    nothing: {profile: Keeps bees, tags: null, fixed: {tags: []}}
    a null among them: {profile: Keeps bees, tags: [garden, null], fixed: {tags: [garden]}}
    text: {profile: Keeps bees, tags: "garden, hobbies", fixed: {tags: [garden, hobbies]}}
  near miss:
    empty: {profile: Keeps bees, tags: []}
"2.1":
  pass:
    snake case: {profile: Keeps bees}
    kebab case with a date: {history: Swam at the lido, key: 2027-04-20-lido-swim}
  fail:
    a counter: {profile: Keeps bees, key: memory_0042, fixed: {key: keeps_bees}}
    a uuid: {profile: Keeps bees, key: 0b9d2c11-aaaa-4bbb-8ccc-1234567890ab}
    capitals: {profile: Keeps two hives of bees, key: Keeps Bees, fixed: {key: keeps_bees}}
    camel case: {profile: Keeps bees, key: keepsBees}
    keyboard: {profile: Keeps bees, key: asdfgh}
    letters and digits: {profile: Keeps bees, key: abc123}
    generic words: {profile: Keeps bees, key: misc_user_info}
    about something else: {profile: Allergic to penicillin, key: purple_tractor, settings: {models: small}}
  near miss:
    an abbreviation: {profile: Has ADHD, key: adhd}
    a synonym: {profile: Afraid of dogs, key: canine_phobia, settings: {models: small}}
    another script: {profile: Держит пчёл, key: держит_пчёл}
    plain words that are the subject: {profile: Prefers brief updates, quote: keep updates brief}
    another tool's id: {profile: Keeps bees, key: 0b9d2c11-aaaa-4bbb-8ccc-1234567890ab, format: mem0}
"2.3":
  pass:
    lasting: {schedule: Hive check, summary: Every Sunday., key: weekly_hive_check}
  fail:
    a date on what recurs: {schedule: Hive check, summary: Every Sunday., key: hive_check_2027_04_11, fixed: {key: hive_check}}
    latest: {profile: Drives a Corolla, key: latest_car}
    a running number: {profile: Prefers oolong tea, key: likes_oolong_17, fixed: {key: likes_oolong}}
    an age: {profile: Son Idris was born in 2020, key: son_idris_age_7}
  near miss:
    the date of one event: {schedule: Eye test on 4 June, key: eye_test_2027_06_04}
    a current account: {profile: Has a current account with Monzo, key: monzo_current_account}
    a number in a name: {profile: Takes bus route 28, key: bus_route_28}
"2.4":
  pass:
    ordinary: {profile: Keeps bees}
  fail:
    short: {profile: Family doctor is Dr Sousa, key: gp, fixed: {key: family_doctor_dr_sousa}}
    long: {profile: Keeps bees, key: keeps_bees_on_the_roof_of_the_block_of_flats_where_she_has_lived_since_she_left_home}
  near miss:
    three characters: {profile: Has an ISA, key: isa}
"6.1":
  pass:
    cited: {profile: Allergic to kiwi, quote: kiwi closes my throat}
  fail:
    a claim: {profile: Allergic to kiwi}
    the name of a pet: {profile: Dog's name is Biscoito}
  near miss:
    the user's name: {profile: Name is Noor Haddad}
    seed data: {profile: Lives in Lisbon, tags: [seed]}
    another tool's memory: {profile: Allergic to kiwi, format: mem0}
"6.2":
  pass:
    a log line: {profile: Keeps bees, quote: I keep bees}
  fail:
    an external id: {profile: Keeps bees, evidence: [{source: "telegram:55", content: I keep bees}], fixed: {evidence: [{legacy_source: "telegram:55", content: I keep bees}]}}
    an external id, and a log has the quote:
      - {profile: Has a dog, quote: I have a dog}
      - profile: Keeps bees
        evidence: [{source: "telegram:55", content: I keep bees}]
        log: [[assistant, I keep bees], [user, "Well, I keep bees."]]
        fixed: {evidence: [{source: "file:/home/noor/.openclaw/agents/main/sessions/chat.jsonl#L3", content: I keep bees, legacy_source: "telegram:55"}]}
    the fields the wrong way round:
      profile: Keeps bees
      evidence: [{source: "telegram:55", legacy_source: "file:/a/sessions/b.jsonl#L2"}]
      fixed: {evidence: [{source: "file:/a/sessions/b.jsonl#L2", legacy_source: "telegram:55"}]}
    no scheme: {profile: Keeps bees, evidence: [{source: "/a/sessions/b.jsonl:2"}], fixed: {evidence: [{source: "file:/a/sessions/b.jsonl#L2"}]}}
    no line: {profile: Keeps bees, evidence: [{source: "file:/a/sessions/b.jsonl"}]}
    a conversation on a row that was not extracted: {profile: Keeps bees, evidence: [{source: "convo:a#1"}]}
  near miss:
    an accepted prefix: {profile: Keeps bees, evidence: [{source: "calendar:9"}], settings: {evidence_sources: ["calendar:"]}}
    an extracted row: {profile: Noor keeps bees., evidence: [{source: "convo:a#1"}], format: extraction}
"6.5":
  pass:
    source and content: {profile: Keeps bees, quote: I keep bees}
  fail:
    bare text: {profile: Keeps bees, evidence: [I keep bees]}
    bare text that a log has: {profile: Keeps bees, evidence: [I keep bees], log: [[user, I keep bees]], fixed: {evidence: [{source: "file:/sessions/chat.jsonl#L2", content: I keep bees}]}}
    no source: {profile: Keeps bees, evidence: [{content: I keep bees}]}
    other fields:
      profile: Keeps bees
      evidence: [{source: "file:/a/sessions/b.jsonl#L2", quote: I keep bees, confidence: 0.9}]
      fixed: {evidence: [{source: "file:/a/sessions/b.jsonl#L2", content: I keep bees}]}
  near miss:
    the optional fields: {profile: Keeps bees, evidence: [{source: "x:1", legacy_source: "y:2", extracted_at: "2027-01-01"}]}
"8.1":
  pass:
    a row that exists: [{profile: Keeps bees, summary: "See also: weekly_hive_check."}, {schedule: Weekly hive check}]
  fail:
    no such row: {profile: Keeps bees, summary: "See also: honey_stall."}
    a key that is nearly right:
      - {profile: Keeps bees, summary: "See also: hive_checks.", fixed: {summary: "See also: weekly_hive_check."}}
      - {schedule: Weekly hive check}
    kebab case: {profile: Keeps bees, summary: "Times are in schedule entry sunday-hive-check."}
  near miss:
    a file name: {profile: Keeps bees, summary: Weights go in the spreadsheet hive_weights_final.}
    a handle: {profile: Keeps bees, summary: Posts on Instagram as noor_keeps_bees.}
"9.3":
  pass:
    a fact: {profile: Keeps bees}
  fail:
    test data: {profile: test 123, key: test_123, fixed: deleted}
    a template: {profile: "{{title}}", summary: "{{summary}}", key: new_item, fixed: deleted}
    nothing known: {profile: Dietary restrictions, summary: The user has not shared any details about this so far., fixed: deleted}
    to be added: {profile: Favourite season, summary: To be added.}
    a smoke test: {schedule: Dummy event, summary: Checking that database writes work. Please ignore.}
    keyboard: {history: asdf asdf}
  near miss:
    a real test: {schedule: Blood test, summary: Fasting; bring the form., quote: blood test and I have to fast}
    one unknown among facts: {schedule: Picnic with Ines, summary: Venue not yet known; bring a salad and the folding chairs.}
