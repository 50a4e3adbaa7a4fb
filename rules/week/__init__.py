"""The week: what came in, what was decided, what waits for the user, and what the user said that no row holds."""
