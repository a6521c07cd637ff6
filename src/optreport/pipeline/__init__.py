"""Internal: what the Snakefile needs. Imports no numerical library."""
