"""The way back: approved changes made in an assistant's own memory, in place or in a copy."""
