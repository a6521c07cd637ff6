"""Internal: the report's jobs. Settings and data in, tidy rows out."""
