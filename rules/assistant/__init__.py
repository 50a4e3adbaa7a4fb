"""What an assistant may do with the curated memory: check a new one, recall, and read it as one file."""
