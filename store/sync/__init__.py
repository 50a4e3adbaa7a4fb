"""Three-way exchange with the outside: import, pull, push and their clashes."""
