"""The model-labelled questions in `vaults.toml`, asked of the shared vaults."""

import tarfile
import tomllib
from pathlib import Path
from typing import NamedTuple

from benchmarks.quality.cases import Case
from benchmarks.quality.labelled import case_of

FOLDER = "vaults"


class Place(NamedTuple):
    """`lines` count from 1 at the top of the file, header included."""

    id: str
    lines: range


def stores(data: Path) -> list[Case]:
    """A case for each store."""
    cases = []
    for store, kinds in _labelled().items():
        answers = {
            kind: [(text, {_place(place).id for place in places}) for text, *places in listed]
            for kind, listed in kinds.items()
        }
        cases.append(case_of(store.replace("/", "-"), notes_of(data, store), answers))
    return cases


def answer_places() -> dict[str, list[Place]]:
    """Where each question is answered, by its text. Any one of the places is enough."""
    return {
        text: [_place(place) for place in places]
        for kinds in _labelled().values()
        for listed in kinds.values()
        for text, *places in listed
    }


def _labelled() -> dict[str, dict[str, list[list[str]]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _place(written: str) -> Place:
    id, _, lines = written.rpartition(":")
    first, _, last = lines.partition("-")
    return Place(id, range(int(first), int(last or first) + 1))


def notes_of(data: Path, store: str) -> dict[str, str]:
    """`store` is an archive's top folder, or a folder in it."""
    with tarfile.open(data / FOLDER / f"{store.partition('/')[0]}.tar.gz") as archive:
        return {
            member.name.removeprefix(f"{store}/").removesuffix(".md"): file.read().decode()
            for member in archive
            if member.name.startswith(f"{store}/")
            and member.name.endswith(".md")
            and (file := archive.extractfile(member))
        }
