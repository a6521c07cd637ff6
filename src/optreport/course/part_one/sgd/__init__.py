"""Stochastic gradient descent: batches.py repeats Lee's experiment, and work.py counts what it saves."""
