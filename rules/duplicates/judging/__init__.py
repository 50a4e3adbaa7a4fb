"""The verdict on one pair: guards first, then a fitted score."""
