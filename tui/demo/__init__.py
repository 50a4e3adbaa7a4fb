"""The demo: an invented memory of an invented person."""
