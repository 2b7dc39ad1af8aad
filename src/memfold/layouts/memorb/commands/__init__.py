"""The `orb` commands."""
