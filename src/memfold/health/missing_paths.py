"""Flagging the notes that name files which their project no longer has."""

import re
from collections.abc import Mapping

from memfold.catalog.tables import Row
from memfold.store.discovery import Location


def missing_paths(texts: Mapping[Row, str], location: Location) -> dict[Row, list[str]]:
    """Warns of each note that has any. Most texts name no file, and then cost no search for their project."""
    naming = {row: text for row, text in texts.items() if may_name_a_path(text)}
    if not naming or not (project := location.layout.project_of(location.root)):
        return {}
    from memfold.health.missing import flag_missing_paths

    return flag_missing_paths(naming, project, location.root)


def may_name_a_path(text: str) -> bool:
    return bool(re.search(r"\w\w\.[a-z]{1,7}\b(?![/.]\w)|[A-Za-z_]/", re.sub(r"https?://\S+", "", text)))
