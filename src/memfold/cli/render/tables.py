"""Rows as a table or as CSV."""
