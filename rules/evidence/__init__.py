"""Evidence held against its conversation: verdicts, replay, links, packs and addresses."""
