"""The cache that is built from a store's files: SQLite tables and a full-text index. It can always be rebuilt."""
