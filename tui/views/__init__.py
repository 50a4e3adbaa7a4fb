"""Turning rows, findings and changes into lines of text. Nothing here reads the store."""
