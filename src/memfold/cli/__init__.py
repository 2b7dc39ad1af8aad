"""The command line. It is built from the declared operations, and adds only parsing and printing."""
