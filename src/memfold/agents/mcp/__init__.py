"""The MCP server: memfold's commands, offered to a model as tools."""
