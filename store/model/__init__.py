"""What a store holds: rows, their provenance and scope, and decisions."""
