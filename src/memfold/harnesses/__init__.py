"""Installing memfold into harnesses (the programs that run agents, such as Claude Code), and uninstalling it."""
