"""Internal: splits, selection, tests of significance and the audit of validation sets."""
