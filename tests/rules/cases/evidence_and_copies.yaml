# Invented. These rules have fuller tests of their own, beside their subjects.
"2.2":
  pass:
    different: [{profile: Keeps bees}, {profile: Has asthma}]
  fail:
    twice: [{profile: Scared of deep water}, {profile: Scared of deep water, key: deep_water_fear}]
  near miss:
    two people: [{profile: Sister Ines lives in Braga}, {profile: Brother Tiago lives in Braga}]
"9.2":
  pass:
    different: [{profile: Keeps bees}, {schedule: Eye test}]
  fail:
    in two tables: [{profile: No meetings before ten in the morning}, {schedule: No meetings before ten in the morning}]
  near miss:
    in one table: [{profile: Scared of deep water}, {profile: Scared of deep water, key: deep_water_fear}]
"6.3":
  pass:
    a quote: {profile: Keeps bees, quote: I keep bees}
  fail:
    no content: {profile: Keeps bees, evidence: [{source: "file:/a/sessions/chat.jsonl#L2"}]}
  near miss:
    the user reporting speech: {profile: Boss is slow, quote: she said she would think about it, log: [[user, she said she would think about it]]}
"6.4":
  pass:
    verified: {profile: Keeps bees, quote: I keep bees, log: [[user, I keep bees]]}
  fail:
    moved: {profile: Keeps bees, quote: I keep bees on the roof, log: [[user, what time is it], [user, I keep bees on the roof]]}
    the assistant said it: {profile: Keeps bees, quote: you could keep bees, log: [[assistant, you could keep bees]]}
  near miss:
    other case and spacing: {profile: Keeps bees, quote: i keep  bees, log: [[user, I keep bees]]}
X1:
  pass:
    a fact: {profile: Keeps bees}
  fail:
    a key in a quote: {profile: Runs a shop, quote: export SHOP_API_KEY=fake-7Qm2x9Lp4Vt8Rz1K}
  near miss:
    talk of keys: {profile: Keeps API keys in a password manager}
X3:
  pass:
    nothing removed: {profile: Owns a van, quote: I drive a white van}
  fail:
    back again: [{profile: Owns a van, quote: I drive a white van, removed: true}, {profile: Owns a van, quote: I drive a white van}]
  near miss:
    something else: [{profile: Owns a van, quote: I drive a white van, removed: true}, {profile: Keeps bees, quote: I keep bees}]
