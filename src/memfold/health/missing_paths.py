"""Flagging the notes that name files which their project no longer has."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from memfold.catalog.tables import Row
from memfold.markdown.names import name_key
from memfold.notices import some_of, warn
from memfold.store.discovery import Location


def find_missing_paths(texts: Mapping[Row, str], location: Location) -> dict[Row, list[str]]:
    """Warns of each note that has any. Most texts name no file, and then cost no search for their project."""
    naming = {row: text for row, text in texts.items() if may_name_a_path(text)}
    if not naming or not (project := location.layout.project_of(location.root)):
        return {}
    return _check_paths(naming, project, location.root)


def may_name_a_path(text: str) -> bool:
    return bool(re.search(r"\w\w\.[a-z]{1,7}\b(?![/.]\w)|[A-Za-z_]/", re.sub(r"https?://\S+", "", text)))


def _check_paths(texts: Mapping[Row, str], project: Path, store: Path) -> dict[Row, list[str]]:
    """The paths that each note or entry names and the project lacks, with a warning for each that has any."""
    from memfold.health.checkout import Project
    from memfold.health.mentions import Mention, mentions_in
    from memfold.markdown.note import Note

    checked = Project(project, store, quick=True)
    named = {
        row: mentions_in(Note(row.path, text.encode()), partial(checked.may_lack, row.path))
        for row, text in texts.items()
    }
    lost = checked.lost_paths([mention for mentions in named.values() for mention in mentions])

    def is_gone(row: Row, mention: Mention) -> bool:
        """A capsule also names the topic docs that are yet to be written."""
        return mention in lost and (lost[mention].was_there or name_key(row.type or "") != "issue capsule")

    gone = {row: [mention for mention in mentions if is_gone(row, mention)] for row, mentions in named.items()}
    for row, mentions in gone.items():
        if told := [each.name + (f" (now {lost[each].now})" if lost[each].now else "") for each in mentions]:
            warn("missing-path", f"`{row.id}` may be out of date. It names what is not in {project}: {some_of(told)}.")
    return {row: [mention.name for mention in mentions] for row, mentions in gone.items()}
