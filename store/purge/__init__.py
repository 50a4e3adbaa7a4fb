"""Erasing a row, or a secret, from everywhere that the product keeps it."""
