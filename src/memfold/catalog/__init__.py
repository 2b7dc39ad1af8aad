"""What is derived from the files: tables, a text index, and the ranking over them. All of it is a cache."""
