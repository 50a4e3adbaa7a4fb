"""Rules F1 to F11: what the factoid-extraction standard asks of a proposed memory."""
