"""Searching the logs that harnesses keep of past conversations. A log is read where it lies, and never changed."""
