"""memfold behind the memory interfaces of agent frameworks."""
