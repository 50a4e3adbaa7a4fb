"""Tables for the state of the last import, pull or push."""
