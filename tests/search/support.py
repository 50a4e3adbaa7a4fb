"""Invented rows for search and recall."""

from rules.search.searching import search
from tests.support import cite, history, profile, schedule

KEY = "ghp_" + "Zq8Lm3Vx7Tn1Rb5Kc9Wd2Hf6Js4Gy0PaEu12"
ROWS = (
    profile("bees", "Keeps two hives of bees", "Sells the honey in autumn", tags=["hobbies", "Food"]),
    profile("penicillin", "Allergic to penicillin", tags=["health"], evidence=[cite("amoxicillin gave me a rash")]),
    profile("statin", "Takes 20 mg of atorvastatin", tags=["health"]),
    profile("car", "Drives a green Toyota Yaris"),
    profile("cafe", "Meets Tomé at the Café São João in Łódź"),
    profile("tea", "我每天早上喝绿茶"),
    profile("books", "Любит читать старые русские книги"),
    profile("hindi", "मुझे किताबें पसंद हैं 🐝"),
    schedule("swim", "Swimming lesson", starts_at="2027-06-05T10:00:00+01:00", tags=["health"]),
    history("move", "Moved to Porto", "2026-03-31T23:30:00+00:00", "2026-04-01T09:00:00+00:00"),
)


def keys(workspace, query, **options):
    return [hit.row.key for hit in search(workspace, query, **options).hits]


def row_id(workspace, key):
    return workspace.store.memory.with_key(key)[0].id
