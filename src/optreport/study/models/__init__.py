"""One model a file; the config names those that a study runs."""
