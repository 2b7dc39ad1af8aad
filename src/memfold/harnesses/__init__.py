"""Setting memfold up in the programs that run agents, and taking it out again."""
