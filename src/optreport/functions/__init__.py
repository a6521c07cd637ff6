"""Losses, penalties and kernels. docs/python.md lists the public ones."""
