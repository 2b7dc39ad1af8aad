"""The published pages and their plot."""
