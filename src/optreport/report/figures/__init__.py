"""One module a section, so that an edit redraws that section's figures alone."""
