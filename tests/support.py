"""What the tests share: running the real command, and laying out or reading back a folder."""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import memfold

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
LAYOUTS = ("claude", "agent-vault", "okf", "plain")

needs_modes = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
deletes_open_files = pytest.mark.skipif(sys.platform == "win32", reason="Windows deletes no open file")
needs_git = pytest.mark.skipif(sys.platform == "win32" and not shutil.which("git"), reason="needs git")
needs_creation_times = pytest.mark.skipif(
    sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version"),
    reason="Wine reports the last change as the creation time, and reuses file numbers",
)


def slow_except(cases, *quick):
    """Return the cases for `parametrize`, so that `make test` runs the `quick` ones and `make test-slow` the rest."""
    assert all(case in cases for case in quick)
    return [
        pytest.param(*(case if isinstance(case, tuple) else [case]), marks=() if case in quick else pytest.mark.slow)
        for case in cases
    ]


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@dataclass
class Cli:
    """Runs `memfold` as a process of its own."""

    command: tuple[str, ...]

    def __call__(self, *words, stdin=b"", env=None, cwd=None):
        done = subprocess.run(
            [*self.command, *map(str, words)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            env=os.environ | (env or {}),
            cwd=cwd,
            timeout=120,
        )
        run = Run(done.returncode, done.stdout.decode(), done.stderr.decode())
        assert "Traceback" not in run.err, run.err
        return run

    def json(self, *words, **options):
        """The result of a command that must succeed."""
        run = self(*words, "--json", **options)
        assert run.status == 0, run.err
        return run.json


def lay_out(folder, files):
    """Write `{path: text or bytes}` exactly as given."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def contents(folder):
    """Every file's bytes, hidden ones included."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def text_of(file):
    """A file exactly, but that the present reads `<now>` as a UTC stamp, `<today>` as a day and `<time>` in a log."""
    now = datetime.now(UTC)
    moments = [now - timedelta(seconds=ago) for ago in range(120)]
    masks = {f"{moment.astimezone():%Y-%m-%d}": "<today>" for moment in (moments[0], moments[-1])}
    for moment in moments:
        masks |= {f"{moment:%Y-%m-%dT%H:%M:%SZ}": "<now>", f"{moment:%Y-%m-%d}": "<today>"}
        masks[f"{moment:%H:%M:%SZ}"] = "<time>"
    stamp = r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\dZ)?|\d\d:\d\d:\d\dZ"
    return re.sub(stamp, lambda found: masks.get(found[0], found[0]), Path(file).read_bytes().decode())


def texts(folder):
    """Every file, as `text_of` reads it."""
    return {name: text_of(folder / name) for name in contents(folder)}


def as_stored(mode):
    """The mode that a writable file reports after `chmod(mode)`. Windows has no permission bits."""
    return 0o666 if sys.platform == "win32" else mode


def ids(found):
    return [each.id for each in found]


def said(result):
    """A result's warnings, as one text."""
    return "\n".join(result.warnings)


@contextmanager
def refused(folder, code, match=None):
    """The block fails with this code and a message of one line, and no file in `folder` changes."""
    before = contents(folder)
    with pytest.raises(memfold.MemfoldError, match=match) as caught:
        yield caught
    assert caught.value.code == code, caught.value.message
    assert "\n" not in caught.value.message
    assert contents(folder) == before
