"""Every decision, from plan to approval, with the log, undo and purge."""
