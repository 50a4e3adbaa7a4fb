"""Dialogs that open over a screen, a file each."""
