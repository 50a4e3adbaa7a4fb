"""Judging a user model: checks, fixes, duplicates, ranking, recall checks, extraction and reports."""
