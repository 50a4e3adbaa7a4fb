"""Tables for what a purge leaves behind."""
