"""Parse a query, rank the notes, and cut snippets."""
