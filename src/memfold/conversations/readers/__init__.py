"""One reader for each harness."""

from memfold.conversations.logs import Reader


def readers() -> dict[str, Reader]:
    """Return the readers by the name of their harness."""
    return {}
