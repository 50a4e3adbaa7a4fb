"""Reading files into a store, a module per format."""
