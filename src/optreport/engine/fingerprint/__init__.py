"""A fingerprint says what a result depends on: code, values, files and libraries."""
