"""Project memory: capsules of finished work, the brief for the next task, and topic docs."""
