"""Internal: random streams, generators, the table reader and preprocessing."""
