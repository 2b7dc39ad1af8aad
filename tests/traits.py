"""Where conventions really differ. A layout that is not in the table, such as a plug-in's, gets the defaults."""

import re
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Traits:
    # The notes that a new store starts with.
    pages: tuple[str, ...] = ()
    # The options that make `remember` write a note of its own, and not an entry in a file of many.
    own_note: dict[str, str] = field(default_factory=dict)
    # Each `remember` is an event: its name starts with the moment, its body with its title, and it overwrites none.
    events: bool = False
    # A note's body starts with its title.
    headed: bool = False
    # A note's text is a list item.
    outline: bool = False
    # `forget` keeps the note, in an archive.
    archives: bool = False
    # What `context` gives in a new store, where that is a fixed set of files and not a list of the notes.
    startup: tuple[str, ...] = ()

    def added(self, notes):
        return [note for note in notes if note.id not in self.pages]

    def body(self, title, text):
        return f"# {title}\n\n{text}" if self.events or self.headed else "- " * self.outline + text

    def context(self, *current):
        """What `context` includes while these notes are current."""
        return list(self.startup or current)


_TABLE = {
    "cline": Traits(headed=True),
    "codex": Traits(headed=True),
    "logseq": Traits(outline=True),
    "serena": Traits(headed=True),
    "memorb": Traits(
        pages=("memorbs/HQ/glossary", "memorbs/HQ/identity", "memorbs/HQ/persona"),
        events=True,
        archives=True,
        startup=("memorbs/HQ/persona", "memorbs/HQ/identity"),
    ),
    "tiered": Traits(
        pages=("MEMORY", "memory/00-home/index"),
        own_note={"type": "domain"},
        startup=("MEMORY", "memory/00-home/index"),
    ),
}


def traits_of(layout):
    return _TABLE.get(layout, Traits())


def unstamped(name):
    """An id or a path, without the moment that starts an event's name."""
    return re.sub(r"\d{4}-\d\d-\d\d(?:-\d{4}|T\d\d-\d\d-\d\d)-", "", name)
