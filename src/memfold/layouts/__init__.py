"""The built-in layouts. Each package says how its kind of store is recognised, read and written."""
