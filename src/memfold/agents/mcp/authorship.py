"""Telling memfold's own words in a message from the user's text that it quotes.

A message is a plain string, and a note may well be called `history` or mention --force. But memfold's words are always
string literals of a module that has been loaded, so a command or flag counts only where such a literal stands.
"""

import re
import sys
from collections.abc import Collection, Iterator
from functools import cache
from types import CodeType

_MAY_NAME_A_COMMAND = re.compile(r"`[a-z]|(?<![\w-])--?[a-z]")


def own_spans(message: str, packages: Collection[str]) -> list[range]:
    """Find the parts of the message that these packages wrote, and that may name a command or a flag."""
    modules = [name for name in list(sys.modules) if name.partition(".")[0] in packages]
    phrases = {phrase for name in modules for phrase in _phrases_of(name) if phrase in message}
    return [range(*found.span()) for phrase in phrases for found in re.finditer(re.escape(phrase), message)]


@cache
def _phrases_of(module: str) -> list[str]:
    loader = getattr(sys.modules[module], "__loader__", None)
    literals = _literals(loader.get_code(module)) if loader and hasattr(loader, "get_code") else ()
    return [text for text in literals if " " in text and _MAY_NAME_A_COMMAND.search(text)]


def _literals(constant: object) -> Iterator[str]:
    if isinstance(constant, str):
        yield constant
    elif isinstance(constant, CodeType | tuple):
        for each in constant.co_consts if isinstance(constant, CodeType) else constant:
            yield from _literals(each)
