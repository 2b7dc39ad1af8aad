"""The model-labelled prompts in `prompts.toml`, and the stores that they are put to."""

import shutil
import tarfile
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus.folders import write_files


class Prompt(NamedTuple):
    """`kind` is related, near or everyday. Only a related prompt has `answers`."""

    text: str
    kind: str
    answers: frozenset[str]


class Trial(NamedTuple):
    name: str
    root: Path
    is_shared: bool
    prompts: list[Prompt]


def trials(vaults: Path | None, work: Path) -> Iterator[Trial]:
    """Each store is made afresh under `work`. Without `vaults`, only the fictional one is."""
    labelled = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    shutil.rmtree(work, ignore_errors=True)
    for name, store in labelled["stores"].items():
        if "notes" in store:
            write_files(work / name, _fact_files(store["notes"]))
        elif not vaults:
            continue
        elif not (work / name).exists():
            with tarfile.open(vaults / f"{name.partition('/')[0]}.tar.gz") as archive:
                archive.extractall(work, filter="data")
        lists = {
            "related": store["related"],
            "near": [[text] for text in store["near"]],
            "everyday": [[text] for text in labelled["everyday"]],
        }
        prompts = [
            Prompt(text, kind, frozenset(answers)) for kind, listed in lists.items() for text, *answers in listed
        ]
        yield Trial(name, work / name, "notes" not in store, prompts)


def _fact_files(notes: Mapping[str, list[str]]) -> Iterator[tuple[str, str]]:
    for name, (description, fact) in notes.items():
        yield f"{name}.md", f"---\nname: {name}\ndescription: {description}\ntype: project\n---\n\n{fact}\n"
    yield "MEMORY.md", "".join(f"- [{name}]({name}.md) — {description}\n" for name, (description, _) in notes.items())
