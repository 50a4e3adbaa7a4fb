"""What an assistant may do with the curated memory: check a new one, recall, and read it as one file."""

# How many of the assistants' proposals can wait in the inbox.
MOST_WAITING = 200
