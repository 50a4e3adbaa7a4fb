"""Rows that say the same thing, and rows that cannot both be true."""
