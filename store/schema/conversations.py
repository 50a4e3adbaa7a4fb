"""Tables for imported conversations and remembered evidence verdicts."""
