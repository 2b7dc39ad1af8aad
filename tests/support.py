"""What the tests share: running the real command, and laying out or reading back a folder."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
LAYOUTS = ("claude", "agent-vault", "okf", "plain")


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Cli:
    """Runs `memfold` as a process of its own."""

    def __call__(self, *words, stdin=b"", env=None, cwd=None):
        done = subprocess.run(
            [sys.executable, "-m", "memfold", *map(str, words)],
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
