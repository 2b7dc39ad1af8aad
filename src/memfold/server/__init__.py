"""The HTTP server: the JSON API, MCP over HTTP, and the viewer."""
