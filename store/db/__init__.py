"""The SQLite file: connections, migrations, rows, transactions and the cache."""
