# These need no model; tests/conflicts has the rest.
X7:
  pass:
    nothing said since: {profile: Owns a scooter, quote: I have a scooter, log: [[user, I have a scooter]]}
  fail:
    sold: {profile: Owns a scooter, quote: I have a scooter, log: [[user, I have a scooter], [user, I sold the scooter]], fixed: deleted}
  near miss:
    something else was sold: {profile: Owns a scooter, quote: I have a scooter, log: [[user, I have a scooter], [user, I sold the old sofa]]}
    it was said before: {profile: Owns a scooter, evidence: [{source: "file:/sessions/chat.jsonl#L3", content: I have a scooter}], log: [[user, I sold the scooter], [user, I have a scooter]]}
X8:
  pass:
    two facts: [{profile: Keeps bees}, {profile: Plays the viola}]
  fail:
    two doses: [{profile: Takes 20 mg at night}, {profile: Takes 40 mg at night}]
    a denial: [{profile: Drinks coffee}, {profile: Does not drink coffee}]
  near miss:
    another person: [{profile: Her mother drinks coffee}, {profile: Does not drink coffee}]
X13:
  pass:
    it cites a turn: {profile: Keeps bees, format: mem0, quote: I keep bees, log: [[user, I keep bees]]}
  fail:
    the turn is there: {profile: Keeps bees, format: mem0, log: [[user, Hello there], [user, I keep bees]], fixed: {evidence: [{source: "file:/sessions/chat.jsonl#L3", content: I keep bees}]}}
    the turn denies it: {profile: Eats pork, format: mem0, log: [[user, I never eat pork]]}
  near miss:
    the logs say nothing of it: {profile: Keeps bees, format: mem0, log: [[user, I play the viola]]}
