"""The viewer and the server: commands over HTTP, for whoever holds a token."""
