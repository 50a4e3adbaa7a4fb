"""The checks, a file per subject. Every module here is imported by the registry."""
