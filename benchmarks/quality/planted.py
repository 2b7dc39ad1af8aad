"""Plant the duplicates and contradictions of `planted.toml` in the shared vaults, and tell which are found."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from memfold.results import Diagnostic

CODES = ("duplicate", "contradiction")


class Planting(NamedTuple):
    """Two sentences about the one at `source`. Places are `id:line` in the untouched vault."""

    source: str
    duplicate: str
    contradiction: str
    # "note" for a new note, "paragraph" for a new paragraph after that line, or "inside" for the end of that line.
    placement: str
    after: str = ""

    @property
    def source_id(self) -> str:
        return self.source.rpartition(":")[0]


def plantings() -> dict[str, list[Planting]]:
    return {store: [Planting(**each) for each in listed] for store, listed in _labelled()["stores"].items()}


def is_worth_acting_on(store: str, root: Path, finding: Diagnostic) -> bool:
    """A finding that has no label counts as not worth it."""
    id = Path(finding.path).relative_to(root.resolve()).as_posix().removesuffix(".md")
    return id in _labelled()["worth-acting-on"].get(store, {}).get(finding.code, ())


def write(root: Path, notes: Mapping[str, str], planted: Sequence[Planting] = (), code: str = "") -> None:
    """Write the notes, with the sentences of one kind planted."""
    lines = {id: text.split("\n") for id, text in notes.items()}
    for number, each in enumerate(planted):
        if each.placement == "note":
            lines[f"note-{number}"] = [getattr(each, code), ""]
        else:
            id, _, line = each.after.rpartition(":")
            gap = "\n\n" if each.placement == "paragraph" else " "
            lines[id][int(line) - 1] = lines[id][int(line) - 1].rstrip() + gap + getattr(each, code)
    for id, text in lines.items():
        (root / id).parent.mkdir(parents=True, exist_ok=True)
        (root / f"{id}.md").write_bytes("\n".join(text).encode())


def is_found(one: Planting, code: str, planted: Sequence[Planting], findings: Sequence[Diagnostic]) -> bool:
    """Whether a finding of the right kind pairs the planted sentence with the very line of its source."""
    return any(
        ours.text in getattr(one, code) and f"{theirs.id}:{_line_before(planted, theirs.id, theirs.line)}" == one.source
        for finding in findings
        if finding.code == code
        for ours, theirs in (finding.claims, finding.claims[::-1])
    )


def _line_before(planted: Sequence[Planting], id: str, line: int) -> int:
    """The line in the untouched note. Each paragraph that was planted above it has moved it down by two."""
    places = (each.after.rpartition(":") for each in planted if each.placement == "paragraph")
    for after in sorted(int(number) for host, _, number in places if host == id):
        line -= 2 * (line > after + 2)
    return line


def _labelled() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
