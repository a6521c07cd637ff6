"""The appendix that reproduces the numbers in Lee's report."""
