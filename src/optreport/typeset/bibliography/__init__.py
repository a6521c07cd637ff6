"""BibTeX files are read, and their entries formatted."""
