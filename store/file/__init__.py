"""The SQLite file itself: connections, migrations, and the mapping between cells and rows."""
