"""The three tables in the files that Postgres, Supabase and spreadsheets write: a module per format."""
