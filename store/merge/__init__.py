"""Taking in rows from outside: the three-way merge behind import and pull, and its clashes."""
