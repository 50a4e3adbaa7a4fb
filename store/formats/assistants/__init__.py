"""Assistants' memories: a module per program, over what they share in `memories.py` and `markdown.py`."""
