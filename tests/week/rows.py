"""Invented rows."""

from tests.support import cite, profile, schedule

SAID = ["I keep bees on the roof", "I'm allergic to kiwi", "I play the viola"]
BEES = profile("keeps_bees", "Keeps bees", tags=["hobbies"], evidence=[cite(SAID[0], 2)])
KIWI = profile("kiwi_allergy", "Allergic to kiwi", tags=["health"], evidence=[cite(SAID[1], 3)])
VIOLA = profile("plays_viola", "Plays the viola", tags=["hobbies"], evidence=[cite(SAID[2], 4)])
DENTIST, CHOIR = (
    schedule(key, title, starts_at="2027-06-01T18:00:00+01:00", ends_at="2027-06-01T19:00:00+01:00")
    for key, title in (("dentist_visit", "Dentist visit"), ("choir_rehearsal", "Choir rehearsal"))
)


def changed(row, **values):
    return row[0], row[1] | values
