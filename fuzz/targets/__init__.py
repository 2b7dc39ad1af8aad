"""What must hold for any text. Each target takes the text, and a small number that varies what is done with it."""

from targets import commits, conversations, merges, notes, passages, privacy, settings, syntaxes
from targets.notes import MARK

__all__ = ["MARK", "TARGETS"]

TARGETS = {
    name: target
    for subject in (notes, syntaxes, merges, passages, privacy, conversations, commits, settings)
    for name, target in subject.TARGETS.items()
}
