"""Writing a `code-context` note: the files under a path, what they define, and the issues that changed them."""

import ast
import re
import subprocess
import warnings
from contextlib import suppress
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.layout.naming import Pattern
from memfold.markdown.dates import utc_stamp
from memfold.notices import counted, some_of
from memfold.okf.indexes import link_from_root
from memfold.okf.project_memory import FOLDERS
from memfold.project.areas import slug_of
from memfold.project.capture import Captured, CapturePlan
from memfold.project.excerpts import escape_markup, link
from memfold.project.managed import ManagedBlock, ManagedNote, namespaced
from memfold.project.sections import NOTHING
from memfold.storage.git import run_git
from memfold.storage.scope import is_ignored_by_default
from memfold.store.view import StoreView

_BLOCK = ManagedBlock("CODE CONTEXT")
_MAX_FILES, _MAX_SYMBOLS, _MAX_ISSUES, _MAX_FILE_BYTES = 300, 30, 50, 1_000_000
_SOURCE_FILE = re.compile(r"\.(?:py|m?js|jsx|tsx?|go|rs|rb|java|kt|swift|cs|php)\Z")
_DEFINITION = re.compile(
    r"^(?:(?:export|default|pub(?:\(\w+\))?|public|final|abstract|async|unsafe|static|declare|data|sealed) +)*"
    r"(?:function\*?|class|interface|type|enum|struct|trait|const|fn|func|fun|def|module|object) +"
    r"(?:\([^()\n]*\) *)?([A-Za-z_$][\w$]*)",
    re.MULTILINE,
)


def capture_code(capture: CapturePlan, repository: Path, path: str) -> Captured:
    tx, files = capture.tx, _files_under(repository, path)
    if not files:
        raise MemfoldError("not-found", f"{repository} has no files at `{path}`. Check the path.")
    lines = [_line_for(repository, file) for file in files[:_MAX_FILES]]
    if unlisted := files[_MAX_FILES:]:
        lines.append(f"- and {len(unlisted):,} more; capture a subfolder for those")
    rows = sorted({row for row, _ in tx.tables.capsules_that_changed(path)}, key=lambda row: (row.date, row.path))[::-1]
    issues = [f"- {link(row.title, link_from_root(row.path))}" for row in rows[:_MAX_ISSUES]]
    title = f"Code in {repository.name if path == '.' else path}"
    body = "\n\n".join(
        [f"# {escape_markup(title)}", "## Files", "\n".join(lines), "## Issues", "\n".join(issues) or NOTHING]
    )
    note_path = _note_path_for(tx, path)
    old = capture.existing(note_path)
    if old and _BLOCK.write_into(note_path, old.text, body) == old.text:
        return Captured(path, note_path, "unchanged")
    fields = {
        "type": "code-context",
        "title": title,
        "description": f"{counted(len(files), 'file')} at {path}, what they define, and the issues that changed them.",
        "tags": ["code"],
        "timestamp": utc_stamp(tx.now),
        "code_path": path,
    }
    capture.save(ManagedNote(note_path, _BLOCK, fields | namespaced("code_context"), body), old)
    return Captured(path, note_path, "updated" if old else "created")


def _note_path_for(view: StoreView, path: str) -> str:
    if rows := view.tables.with_facet("code", path):
        return rows[0].path
    stems = Pattern().numbered(slug_of("root" if path == "." else path))
    candidates = (f"{FOLDERS['code-context']}/{stem}.md" for stem in stems)
    return next(note_path for note_path in candidates if not view.files.exists(note_path))


def _files_under(repository: Path, path: str) -> list[str]:
    """Return the files that git does not ignore or, without git, all that are not hidden."""
    try:
        listed = run_git(repository, "--literal-pathspecs", "ls-files", "-zco", "--exclude-standard", "--", path)
        listed.check_returncode()
        files = listed.stdout.decode(errors="replace").split("\0")
    except (OSError, subprocess.SubprocessError):
        found = [repository / path, *(repository / path).rglob("*")]
        files = [file.relative_to(repository).as_posix() for file in found]
    shown = (
        file for file in files if not any(map(is_ignored_by_default, filter(None, file.removeprefix(path).split("/"))))
    )
    return sorted({file for file in shown if (repository / file).is_file()})


def _line_for(repository: Path, path: str) -> str:
    file = repository / path
    is_read = _SOURCE_FILE.search(path) and not file.is_symlink() and file.stat().st_size <= _MAX_FILE_BYTES
    symbols = _symbols(file.read_text("utf-8-sig", "replace"), is_python=path.endswith(".py")) if is_read else []
    public = [f"`{symbol}`" for symbol in dict.fromkeys(symbols) if symbol[0] != "_"]
    return f"- {escape_markup(path)}{': ' * bool(public)}{some_of(public, _MAX_SYMBOLS)}"


def _symbols(source: str, *, is_python: bool) -> list[str]:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings(action="ignore"):
        if is_python:
            definitions = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
            return [node.name for node in ast.parse(source).body if isinstance(node, definitions)]
    return _DEFINITION.findall(source)
