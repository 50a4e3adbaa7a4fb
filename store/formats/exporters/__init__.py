"""Writing a store out, a module per format."""
