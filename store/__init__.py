"""The SQLite file and everything that reads or writes it. Judges nothing and draws nothing."""
