"""What awaits a decision: pending proposals, and suggested merges."""
