"""Internal: the processes that run jobs and cells."""
