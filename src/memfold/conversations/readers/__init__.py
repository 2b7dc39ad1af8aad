"""One reader for each harness. To add one, subclass `Reader` or `JsonLinesReader`, and list it in `readers`."""

from functools import cache

from memfold.conversations.logs import Reader
from memfold.conversations.readers.claude_code import ClaudeCodeReader
from memfold.conversations.readers.codex import CodexReader
from memfold.conversations.readers.cursor import CursorReader
from memfold.conversations.readers.gemini import GeminiReader
from memfold.conversations.readers.openclaw import OpenClawReader
from memfold.conversations.readers.opencode import OpenCodeReader


@cache
def readers() -> dict[str, Reader]:
    """Return the readers by the name of their harness."""
    each = (ClaudeCodeReader(), CodexReader(), GeminiReader(), CursorReader(), OpenCodeReader(), OpenClawReader())
    return {reader.harness: reader for reader in each}
