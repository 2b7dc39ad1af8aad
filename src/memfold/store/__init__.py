"""Find and open stores, read them through a view, and write them through a transaction."""
