"""The `capture` and `sync-docs` commands."""
