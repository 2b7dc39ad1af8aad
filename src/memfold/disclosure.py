"""What each reader may see of a note's text. Everything that gives text to someone other than its owner asks here."""

from memfold.secrets import redacted


def for_agent(text: str) -> str:
    """The text as a model may read it, in a tool's result, a hook or a file that is loaded at start."""
    return redacted(text)
