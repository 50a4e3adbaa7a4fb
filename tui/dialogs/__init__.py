"""Dialogs that open over a screen. Each is awaited for its typed answer, which is None if the person goes back."""
