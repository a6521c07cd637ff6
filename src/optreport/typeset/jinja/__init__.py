"""The first stage: Jinja puts results into the author's files, which gives Markdown."""
