"""The search index on disk, and the recall checks in the store."""
