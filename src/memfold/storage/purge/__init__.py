"""Erase a purged note from every copy that memfold keeps.

`copies` starts a purge on this machine, and `remote` applies one that was made through another replica.
"""
