"""The viewer and the server: operations over HTTP, for whoever holds a token."""
