"""Keeping memory true: what needs a second look, and why."""
