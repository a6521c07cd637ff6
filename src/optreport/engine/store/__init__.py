"""Internal: finished cells by key, and the lock file that describes the published results."""
