"""What the memory tool shows a model: numbered lines and folder listings, each within one budget."""

from collections.abc import Iterable, Sequence

from memfold.adapters.memory_paths import below, shown
from memfold.errors import MemfoldError, UsageError
from memfold.markdown.text import Lines, readable_text
from memfold.notices import warn
from memfold.storage.scope import Scope
from memfold.store.audience import safe_to_cut

_BUDGET = 16_000


def of_file(scope: Scope, path: str, view_range: Sequence[int] | None) -> str:
    text = readable_text(scope.read(path) or b"")
    if "\0" in text:
        raise MemfoldError("not-text", f"{shown(path)} is not a text file, so it cannot be shown.")
    lines = Lines(safe_to_cut(text)).all()
    match view_range or (1, -1):
        case first, last if 1 <= first <= max(len(lines), 1) and (last >= first or last == -1):
            return f"Here's the content of {shown(path)} with line numbers:\n{numbered(lines, first, last)}"
    message = f"`view_range` must be [first, last] within [1, {len(lines)}]. A last of -1 means the end."
    raise UsageError("bad-number", message)


def numbered(lines: Sequence[str], first: int, last: int) -> str:
    numbers = range(max(first, 1), (len(lines) if last == -1 else min(last, len(lines))) + 1)
    rows = _fitting(f"{number:6}\t{lines[number - 1]}" for number in numbers)
    if rest := numbers[len(rows) :]:
        warn(
            "truncated",
            f"shown up to line {rest[0] - 1:,} of {len(lines):,}. Go on with view_range [{rest[0]}, {rest[-1]}].",
        )
    return "\n".join(rows)


def of_folder(scope: Scope, folder: str) -> str:
    paths = list(below(scope, folder, depth=2))
    # The top level goes first, so that one large folder cannot hide the others.
    nearest = sorted(paths, key=lambda path: path.rstrip("/").count("/"))
    rows = _fitting(f"{_size(scope, path)}\t{shown(path)}{'/' * path.endswith('/')}" for path in nearest)
    if len(rows) < len(paths):
        warn(
            "truncated", f"shown {len(rows):,} of {len(paths):,} entries. View a folder or a file by its path for more."
        )
    header = f"Here're the files and directories up to 2 levels deep in {shown(folder)}, excluding hidden items:"
    return "\n".join([header, f"-\t{shown(folder)}", *(row for _, row in sorted(zip(nearest, rows, strict=False)))])


def _size(scope: Scope, path: str) -> str:
    if path.endswith("/"):
        return "-"
    size = (scope.root / path).stat().st_size
    return f"{size}B" if size < 1024 else f"{size / 1024:.1f}K" if size < 1024**2 else f"{size / 1024**2:.1f}M"


def _fitting(rows: Iterable[str]) -> list[str]:
    kept: list[str] = []
    room = _BUDGET
    for row in rows:
        room -= len(row) + 1
        if room < 0 and kept:
            break
        if len(row) > _BUDGET:
            warn(
                "truncated",
                f"a line is too long to show whole: its last {len(row) - _BUDGET:,} characters are left out.",
            )
        kept.append(row[:_BUDGET])
    return kept
