"""Adapters that let agent frameworks keep their memory in a memfold store."""
