"""How large a table may be. docs/files.md lists these."""

MOST_ROWS = 200_000
MOST_COLUMNS = 200
MOST_MEGABYTES = 200  # once unpacked
LONGEST_LINE = 1_000_000  # characters
MOST_SHEET_CELLS = 10_000_000  # in the rectangle around a sheet's values, which is loaded whole
LARGEST_NUMBER = 1e100  # so that squares and their sums stay finite
