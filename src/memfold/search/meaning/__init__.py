"""Search by meaning, with a local model. Needs the `semantic` extra, and loads only when asked for."""
