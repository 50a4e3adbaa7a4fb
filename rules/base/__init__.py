"""What a rule is, what it may read, and what it finds."""
