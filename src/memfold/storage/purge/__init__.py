"""Erase a purged note from every copy that memfold keeps."""
