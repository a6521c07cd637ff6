"""Computed tables: the rows of a result become the text of cells."""
