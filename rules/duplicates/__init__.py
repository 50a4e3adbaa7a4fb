"""Rows that say the same thing, and rows that cannot both be true.

Identical copies share one *wording* (`copies.py`), so each text is judged once. `candidates/` picks the pairs of
wordings that are worth judging. `reading/` takes each row apart, and `judging/` gives a pair its *verdict*: a *guard*
may rule a merge out, and otherwise a fitted score decides. A verdict of duplicate or conflict is a *link* (`links.py`),
and `grouping.py` joins linked rows into the *groups* that the Duplicates screen offers.
"""
