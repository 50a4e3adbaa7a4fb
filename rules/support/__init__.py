"""Whether a memory says what was said. The front door is `judge.judge`."""
