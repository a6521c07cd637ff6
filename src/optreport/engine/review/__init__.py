"""Internal: computing cells again to check the published results, for `keep` and `verify`."""
