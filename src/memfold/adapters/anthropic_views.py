"""Format the memory tool's views of a file and a folder, within a size limit."""

from collections.abc import Iterable, Sequence

from memfold.adapters.anthropic_paths import ROOT, tool_path, walk
from memfold.errors import MemfoldError, UsageError
from memfold.markdown.text import Lines, readable_text
from memfold.notices import warn
from memfold.storage.scope import Scope
from memfold.store.audience import safe_to_cut

_MAX_CHARACTERS = 16_000


def view_file(scope: Scope, path: str, view_range: Sequence[int] | None) -> str:
    text = readable_text(scope.read(path) or b"")
    if "\0" in text:
        raise MemfoldError("not-text", f"{tool_path(path)} is not a text file, so it cannot be shown.")
    lines = Lines(safe_to_cut(text)).all()
    match view_range or (1, -1):
        case first, last if 1 <= first <= max(len(lines), 1) and (last >= first or last == -1):
            return f"Here's the content of {tool_path(path)} with line numbers:\n{number_lines(lines, first, last)}"
    message = f"`view_range` must be [first, last] within [1, {len(lines)}]. Use -1 as last for the end."
    raise UsageError("bad-number", message)


def number_lines(lines: Sequence[str], first: int, last: int) -> str:
    numbers = range(max(first, 1), (len(lines) if last == -1 else min(last, len(lines))) + 1)
    rows = _rows_that_fit(f"{number:6}\t{lines[number - 1]}" for number in numbers)
    if rest := numbers[len(rows) :]:
        warn(
            "truncated",
            f"stopped at line {rest[0] - 1:,} of {len(lines):,}. Continue with view_range [{rest[0]}, {rest[-1]}].",
        )
    return "\n".join(rows)


def view_folder(scope: Scope, folder: str) -> str:
    paths = list(walk(scope, folder, depth=2))
    # The top level goes first, so that one large folder cannot hide the others.
    by_depth = sorted(paths, key=lambda path: path.rstrip("/").count("/"))
    rows = _rows_that_fit(f"{_size(scope, path)}\t{ROOT}/{path}" for path in by_depth)
    if len(rows) < len(paths):
        warn(
            "truncated",
            f"only {len(rows):,} of {len(paths):,} entries are listed. View a subfolder, or a file by its path.",
        )
    top = tool_path(folder)
    header = f"Here're the files and directories up to 2 levels deep in {top}, excluding hidden items:"
    return "\n".join([header, f"-\t{top}", *(row for _, row in sorted(zip(by_depth, rows, strict=False)))])


def _size(scope: Scope, path: str) -> str:
    if path.endswith("/"):
        return "-"
    size = (scope.root / path).stat().st_size
    return f"{size}B" if size < 1024 else f"{size / 1024:.1f}K" if size < 1024**2 else f"{size / 1024**2:.1f}M"


def _rows_that_fit(rows: Iterable[str]) -> list[str]:
    kept: list[str] = []
    room = _MAX_CHARACTERS
    for row in rows:
        room -= len(row) + 1
        if room < 0 and kept:
            break
        if len(row) > _MAX_CHARACTERS:
            warn(
                "truncated",
                f"a line is too long, so its last {len(row) - _MAX_CHARACTERS:,} characters are left out.",
            )
        kept.append(row[:_MAX_CHARACTERS])
    return kept
