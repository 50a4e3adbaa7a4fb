"""What a person needs to know to decide on each pending proposal."""
