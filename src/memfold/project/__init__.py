"""Project memory: capsules that record finished issues, a brief for the next task, and topic docs."""
