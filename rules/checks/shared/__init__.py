"""What several checks share: indexes, ways to read a row, and ways to build a fix."""
