"""A store as tables that DuckDB can query."""
