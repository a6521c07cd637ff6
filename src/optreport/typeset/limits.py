"""The limits on a text, each well above what a thesis needs. docs/prose.md states them."""

MOST_NESTING = 20  # lists, quotations and divs in one another; and styles within a line
MOST_TYPED_ROWS = 2_000
MOST_TYPED_CELLS = 20_000
MOST_CHARACTERS = 4_000_000  # that Jinja yields
MOST_STEPS = 300_000  # turns of loops, calls of macros and printed values, together
