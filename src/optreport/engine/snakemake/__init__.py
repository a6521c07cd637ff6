"""Internal: all that touches Snakemake."""
