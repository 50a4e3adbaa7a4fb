"""Local models: sentence embeddings and entailment."""
