"""The fictional memory folder in `long_notes.toml`, with its model-labelled prompts."""

import shutil
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchmarks.corpus.folders import write_files
from benchmarks.quality.cases import Case
from benchmarks.quality.labelled import KINDS, case_of
from benchmarks.quality.prompts import Prompt, Trial

NAME = "long-notes"


def trial(work: Path) -> Trial:
    """The store is made afresh under `work`. A prompt is direct, reworded or routine, which has no answers."""
    labelled = _labelled()
    shutil.rmtree(work / NAME, ignore_errors=True)
    root = write_files(work / NAME, ((f"{id}.md", text) for id, text in _notes(labelled["notes"]).items()))
    prompts = [
        Prompt(text, kind, frozenset(answers))
        for kind, listed in labelled["prompts"].items()
        for text, *answers in listed
    ]
    return Trial(NAME, root, False, prompts)


def cases() -> list[Case]:
    """The direct and reworded prompts as questions for recall."""
    labelled = _labelled()
    answers = {kind: [(text, ids) for text, *ids in labelled["prompts"][kind]] for kind in KINDS}
    return [case_of(NAME, _notes(labelled["notes"]), answers)]


def _labelled() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _notes(written: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """Each note's text by its id, with the index."""
    notes, index = {}, ""
    for id, note in written.items():
        name = id.partition("_")[2].replace("_", " ").capitalize()
        header = f'name: {name}\ndescription: "{note["description"]}"\ntype: {note["type"]}'
        notes[id] = f"---\n{header}\n---\n\n{note['body']}"
        index += f"- [{name}]({id}.md) — {note['description']}\n"
    return {**notes, "MEMORY": index}
