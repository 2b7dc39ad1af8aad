"""Parse and edit Markdown notes, indexes and logs. Nothing in this package reads or writes a file."""
