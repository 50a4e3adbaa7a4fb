"""The factoid-extraction standard's JSON: its items as proposals, as rows, and written out again."""
