"""Warn when a recalled note mentions files that its project no longer has.

`recall`, `show` and the hooks import this module, so the code that does the checking is imported only when needed.
"""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from memfold.catalog.tables import Row
from memfold.markdown.names import name_key
from memfold.notices import some_of, warn
from memfold.store.discovery import Location


def find_missing_paths(texts: Mapping[Row, str], location: Location) -> dict[Row, list[str]]:
    """Return the missing paths that each text mentions, and warn about each text that has any.

    Most texts mention no file. In that case the store's project is not even looked up.
    """
    if not any(map(_may_name_a_path, texts.values())) or not (project := location.project()):
        return {}
    return _check_paths({row: text for row, text in texts.items() if _may_name_a_path(text)}, project, location.root)


def _may_name_a_path(text: str) -> bool:
    # Each pattern starts with a literal, which the engine skips to far faster than it tries every position.
    text = re.sub(r"https?://\S+", "", text) if "://" in text else text
    return bool(re.search(r"/(?<=[A-Za-z_]/)", text) or re.search(r"\.(?<=\w\w\.)[a-z]{1,7}\b(?![/.]\w)", text))


def _check_paths(texts: Mapping[Row, str], project: Path, store: Path) -> dict[Row, list[str]]:
    from memfold.health.checkout import CheckoutChecker
    from memfold.health.mentions import Mention, mentions_in
    from memfold.markdown.note import Note

    checker = CheckoutChecker(project, store, quick=True)
    mentioned = {
        row: mentions_in(Note(row.path, text.encode()), partial(checker.may_be_missing, row.path))
        for row, text in texts.items()
    }
    missing = checker.missing_paths([mention for mentions in mentioned.values() for mention in mentions])

    def is_gone(row: Row, mention: Mention) -> bool:
        """An issue capsule may name topic docs that are not written yet, so only files that once existed count."""
        return mention in missing and (missing[mention].existed or name_key(row.type or "") != "issue capsule")

    gone = {row: [mention for mention in mentions if is_gone(row, mention)] for row, mentions in mentioned.items()}
    for row, mentions in gone.items():
        moves = [(mention.name, missing[mention].renamed_to) for mention in mentions]
        if names := [f"{old} (now {new})" if new else old for old, new in moves]:
            cause = f"It mentions files that are not in {project}: {some_of(names)}."
            warn("missing-path", f"`{row.id}` may be out of date. {cause}")
    return {row: [mention.name for mention in mentions] for row, mentions in gone.items()}
