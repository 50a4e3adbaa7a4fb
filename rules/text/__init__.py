"""Reading prose, for rules, duplicates and search alike. Start from `words.read`; the word lists are in `lists/`."""
