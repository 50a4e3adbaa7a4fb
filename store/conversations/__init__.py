"""Conversations as turns, whether read from logs where they lie or imported."""
