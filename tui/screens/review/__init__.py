"""Review: the rules, the rows, the selected row beside its violations, and what a person can decide about them."""
