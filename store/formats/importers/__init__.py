"""The former place of `Source`."""
