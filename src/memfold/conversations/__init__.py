"""Searching the logs that harnesses keep of past conversations. A log is read in place, and never changed."""
