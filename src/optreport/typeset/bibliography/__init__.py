"""The works that a document cites: read from .bib files, written by author and year, and exported again."""
