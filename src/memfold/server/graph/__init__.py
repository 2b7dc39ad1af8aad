"""The `graph` command: notes as nodes, links as edges, and a position for each node."""
