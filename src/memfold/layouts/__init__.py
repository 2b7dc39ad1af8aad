"""The conventions. Each says how its store is recognised and read, and plans its writes."""
