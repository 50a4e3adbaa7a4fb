"""Tables for recall checks."""
