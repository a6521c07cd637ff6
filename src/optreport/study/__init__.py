"""The same methods on a user's table. Internal, but for what docs/extending.md lists."""
