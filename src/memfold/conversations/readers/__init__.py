"""One reader for each harness."""

from memfold.conversations.logs import Reader
from memfold.conversations.readers.claude_code import ClaudeCodeReader


def readers() -> dict[str, Reader]:
    """Return the readers by the name of their harness."""
    return {reader.harness: reader for reader in (ClaudeCodeReader(),)}
