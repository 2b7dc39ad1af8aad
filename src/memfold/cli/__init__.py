"""The command line. It is built from the declared commands, and adds only parsing and printing."""
