"""What a review shows: the list of rows, totals, the log and a change's consequences."""
