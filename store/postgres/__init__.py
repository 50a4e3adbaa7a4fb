"""Pulling from Postgres and pushing to it."""
