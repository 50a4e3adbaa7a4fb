"""Evidence held against its conversation: verdicts, dates, and the turns that a row rests on."""
