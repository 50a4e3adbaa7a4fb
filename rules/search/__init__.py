"""Search over rows and turns. Start at `searching`."""
