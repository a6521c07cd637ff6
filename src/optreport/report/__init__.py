"""Internal: tables, figures, findings, formulas and rendering. Reads results, never solves."""
