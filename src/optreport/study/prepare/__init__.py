"""Turns a user's table into arrays and splits, and records what was decided on the way."""
