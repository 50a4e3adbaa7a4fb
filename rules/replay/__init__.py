"""Evidence as it is shown: a row beside its turns, timelines, links, packs and addresses."""
