"""Two fictional memory folders of long notes, with their model-labelled prompts."""

import shutil
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchmarks.corpus.folders import write_files
from benchmarks.quality.cases import Case
from benchmarks.quality.labelled import KINDS, case_of
from benchmarks.quality.prompts import Prompt, Trial

# Each folder's name and file. The second has guided no weight or threshold.
FILES = {"long notes": "long_notes.toml", "long notes, held out": "long_notes.held_out.toml"}


def trial(name: str, work: Path) -> Trial:
    """The store is made afresh under `work`. A prompt is direct, reworded or routine, which has no answers."""
    labelled = _labelled(name)
    shutil.rmtree(work / name, ignore_errors=True)
    root = write_files(work / name, ((f"{id}.md", text) for id, text in _notes(labelled["notes"]).items()))
    prompts = [
        Prompt(text, kind, frozenset(answers))
        for kind, listed in labelled["prompts"].items()
        for text, *answers in listed
    ]
    return Trial(name, root, False, prompts)


def cases(name: str) -> list[Case]:
    """The direct and reworded prompts as questions for recall."""
    labelled = _labelled(name)
    answers = {kind: [(text, ids) for text, *ids in labelled["prompts"][kind]] for kind in KINDS}
    return [case_of(name, _notes(labelled["notes"]), answers)]


def _labelled(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(FILES[name]).read_text(encoding="utf-8"))


def _notes(written: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """Each note's text by its id, with the index."""
    notes, index = {}, ""
    for id, note in written.items():
        name = id.partition("_")[2].replace("_", " ").capitalize()
        header = f'name: {name}\ndescription: "{note["description"]}"\ntype: {note["type"]}'
        notes[id] = f"---\n{header}\n---\n\n{note['body']}"
        index += f"- [{name}]({id}.md) — {note['description']}\n"
    return {**notes, "MEMORY": index}
