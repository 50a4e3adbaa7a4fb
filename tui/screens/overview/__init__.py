"""Week: what came in, what waits, what was decided, and how the memory is faring."""
