"""Find notes that repeat or contradict each other."""
