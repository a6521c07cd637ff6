"""Fits each model, chooses settings and models by cross-validation, and scores the choice on test rows."""
