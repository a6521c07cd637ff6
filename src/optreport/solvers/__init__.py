"""One algorithm a file: arrays in, a Fit out. docs/python.md lists the public ones."""
