"""The short fictional Chinese notes in `chinese.toml`, all in one store, with model-labelled questions."""

import tomllib
from pathlib import Path

from benchmarks.quality.cases import Case
from benchmarks.quality.labelled import case_of


def messages() -> list[Case]:
    """A note has a date and no title."""
    labelled = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    notes = {
        id: f"---\ntype: fact\ndate: {day}\n---\n\n{text}\n"
        for day, written in labelled["days"].items()
        for id, text in written.items()
    }
    return [case_of("chinese", notes, {"direct": [(text, ids) for text, *ids in labelled["questions"]]})]
