"""A store's logs as they leave it. A log only grows, so it still has the titles of the notes that were forgotten."""

import re
from collections.abc import Collection, Iterable
from itertools import islice

from memfold.markdown.links import path_from, possible_targets
from memfold.markdown.log_file import day_of
from memfold.markdown.names import is_markdown, stem_of
from memfold.markdown.note import Note
from memfold.storage.purge.mentions import links_to_any
from memfold.store.view import StoreView

_DELETION = re.compile(r"^[ \t]*[-*+] +[*_]*(?:delet|forg[oe]t)\w*[*_:\s]+\[.*\n?", re.IGNORECASE | re.MULTILINE)


def without_forgotten(view: StoreView, reserved: Iterable[Note]) -> dict[str, Note]:
    """The logs among these files, by path, without any entry about a note that one of them says was deleted."""
    logs = [file for file in reserved if view.reading.is_log(file.path)]
    deleted = {path for log in logs for path in _deleted_in(log)}
    if not deleted:
        return {}
    # A wikilink gives only a name.
    gone = deleted - view.sweep.stamps.keys() - {stem_of(path) for path in view.sweep.stamps}
    texts = ((log, _without(view, log, _without_predecessors(view, log), gone)) for log in logs)
    return {log.path: Note(log.path, text.encode()) for log, text in texts if text != log.text}


def _without(view: StoreView, log: Note, text: str, paths: Collection[str]) -> str:
    return view.planner.without_events(text, lambda line: links_to_any(log.path, possible_targets(line), paths))


def _deleted_in(log: Note) -> dict[str, re.Match[str]]:
    """The latest entry that deletes each note. Its first link names the note, and any other is part of the reason."""
    entries = list(_DELETION.finditer(log.text))
    return {
        path_from(log.path, target) if is_markdown(target) else target: entry
        for entry in (entries if _is_oldest_first(log) else reversed(entries))
        for target in islice(possible_targets(entry[0]), 1)
    }


def _without_predecessors(view: StoreView, log: Note) -> str:
    """Where a new note has taken a forgotten one's path, the entries up to the deletion are about the old one."""
    reused = {path for path in _deleted_in(log) if path in view.sweep.stamps}
    for path in sorted(reused):
        if entry := _deleted_in(log).get(path):
            if _is_oldest_first(log):
                text = _without(view, log, log.text[: entry.end()], [path]) + log.text[entry.end() :]
            else:
                text = log.text[: entry.start()] + _without(view, log, log.text[entry.start() :], [path])
            log = Note(log.path, text.encode())
    return log.text


def _is_oldest_first(log: Note) -> bool:
    days = list(islice(filter(None, (day_of(found[0]) for found in re.finditer("^##.*", log.text, re.MULTILINE))), 2))
    return len(days) == 2 and days[0] < days[1]
