"""What a rule is, what it may read, what it finds, and the settings."""
