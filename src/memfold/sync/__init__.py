"""The same memory on several machines, through a git remote, and merging for a team that commits its memory."""
