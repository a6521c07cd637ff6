"""Internal: the plan as plain data, which of its cells are missing, and the jobs that make them."""
