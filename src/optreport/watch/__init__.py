"""Internal: `--watch`, which serves a document and rebuilds it on every save."""
