"""Shorten encoded data, such as the base64 of a pasted image, which no one reads or searches for."""

import re

_SHORTEST = 512
_BLOB = rf"(?a)(?<![\w+/=-])([\w+/=-]{{48}})[\w+/=-]{{{_SHORTEST - 48},}}+"


def without_blobs(text: str) -> str:
    """Cut each long run of base64 or hex to its start and an ellipsis."""
    return re.sub(_BLOB, r"\1…", text) if len(text) >= _SHORTEST else text
