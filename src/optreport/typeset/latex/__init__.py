"""The writer of LaTeX."""
