"""The second stage: the Markdown is parsed into the document tree."""
