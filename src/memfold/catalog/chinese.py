"""Traditional Chinese as Simplified, so that a question in either script finds a note in the other."""

from collections.abc import Callable
from functools import cache

# Simplified has both. Taiwan writes the first for the two.
_MERGED = {ord("著"): "着"}


@cache
def _converter() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert


class _Characters(dict[int, str]):
    """Each is converted alone, so that a word is spelled alike in any sentence, and keeps its place."""

    def __missing__(self, code: int) -> str:
        is_han = 0x3400 <= code <= 0x9FFF or 0x20000 <= code <= 0x3FFFF
        self[code] = _converter()(chr(code)) if is_han else chr(code)
        return self[code]


_CHARACTERS = _Characters(_MERGED)


def simplified(text: str) -> str:
    return text if text.isascii() else text.translate(_CHARACTERS)
