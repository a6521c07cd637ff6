"""Reproducible reports on optimisation for learning."""
