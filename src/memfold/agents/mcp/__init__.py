"""The MCP server: commands as tools."""
