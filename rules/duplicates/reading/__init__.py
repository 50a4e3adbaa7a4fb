"""What one row says: its words, quantities, people, polarity and time."""
