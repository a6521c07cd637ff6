"""Formulas are set from LaTeX."""
