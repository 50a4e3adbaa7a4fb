"""What one row says: its words, quantities, people, negations and time."""
