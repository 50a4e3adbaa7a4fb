"""From a change to a plan, and from an approved plan to rows and a log entry."""
