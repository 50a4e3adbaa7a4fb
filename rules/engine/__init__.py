"""Running the checks over a store, and keeping their findings fresh."""
