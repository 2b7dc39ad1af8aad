"""Several machines in one process, each with its own home folder, and a bare repository between them."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import contents, lay_out

import memfold
import memfold.api

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
IDENTITY = {f"GIT_{who}_{what}": "a@example.org" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def git(folder, *words, stdin=None):
    command = ["git", "-C", folder, *map(str, words)]
    return subprocess.run(command, check=True, capture_output=True, input=stdin, env=os.environ | IDENTITY).stdout


def objects_in(repository):
    """The content of every object, whether or not a branch leads to it."""
    return git(repository, "cat-file", "--batch-all-objects", "--batch")


class Remote:
    def __init__(self, path, branch="trunk"):
        self.path, self.branch = path, branch
        git(path.parent, "init", "--bare", "--template=", f"--initial-branch={branch}", path)

    @property
    def head(self):
        return git(self.path, "for-each-ref", "--format=%(objectname)").decode().strip()

    @property
    def paths(self):
        return git(self.path, "ls-tree", "-r", "-z", "--name-only", "HEAD").decode().split("\0")[:-1]

    def read(self, path):
        return git(self.path, "cat-file", "blob", f"HEAD:{path}")

    def commit(self, files, mode="100644"):
        """Change the remote as another program would. None deletes a file or a folder."""
        stream = f"commit refs/heads/{self.branch}\ncommitter A <a@example.org> 1 +0000\ndata 0\n".encode()
        stream += f"from {self.head}\n".encode() if self.head else b""
        for path, data in files.items():
            change = b"D %s\n" if data is None else f"M {mode} inline %s\n".encode()
            stream += change % path.encode() + (b"" if data is None else b"data %d\n%s\n" % (len(data), data))
        git(self.path, "fast-import", "--quiet", stdin=stream)

    def set_hook(self, name, script):
        lay_out(self.path, {f"hooks/{name}": f"#!/bin/sh\n{script}\n"})
        (self.path / "hooks" / name).chmod(0o755)

    @contextmanager
    def down(self):
        away = self.path.rename(self.path.with_suffix(".away"))
        yield
        away.rename(self.path)


class Machine:
    """Its attributes are the API's methods, each run on this machine: on `store` or, without one, in `cwd`."""

    def __init__(self, home, store=None, cwd=None):
        self.home, self.store, self.cwd = home, store, cwd or home
        home.mkdir(exist_ok=True)

    @property
    def env(self):
        return {"HOME": str(self.home), "USERPROFILE": str(self.home), "MEMFOLD_HOME": str(self.home / "memfold")}

    @contextmanager
    def active(self):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in self.env.items():
                patch.setenv(name, value)
            patch.chdir(self.cwd)
            yield

    def __getattr__(self, method):
        getattr(memfold.api.Memory, method)

        def run(*arguments, **options):
            with self.active(), memfold.open(self.store) as memory:
                return getattr(memory, method)(*arguments, **options)

        return run

    def with_store(self, layout=None):
        """This machine with one store, which is an empty folder unless a layout is given."""
        folder = self.home / "notes"
        folder.mkdir()
        with self.active():
            return Machine(self.home, Path(memfold.init(folder, layout=layout).path) if layout else folder)

    def project(self, name, origin=None, **remotes):
        """This machine in a new repository."""
        folder = self.home / name
        git(self.home, "init", "--template=", folder)
        for remote, address in ({"origin": origin} if origin else {}).items() | remotes.items():
            git(folder, "remote", "add", remote, address)
        return Machine(self.home, cwd=folder)

    @property
    def local(self):
        return next(Path(each.path) for each in self.where().scopes if each.scope == "local")

    @property
    def files(self):
        """The files that can travel."""
        found = contents(self.store or self.local)
        return {path: data for path, data in found.items() if path[0] != "." and "/." not in path}

    @property
    def text(self):
        return b"\n".join(self.files.values()).decode(errors="replace")

    def traces_of(self, text):
        """Where this machine still has the text: in any file, in its history, or in memfold's git data."""
        found = [path for path, data in contents(self.home).items() if text.encode() in data]
        found += ["history" for change in self.history(k=1000).changes if text in change.diff]
        return found + [
            str(each) for each in self.home.glob("memfold/state/sync/*/git") if text.encode() in objects_in(each)
        ]


def sync_all(*machines):
    for machine in (*machines, *machines[:-1]):
        machine.sync()


def actions(files):
    return {each.path: each.action for each in files}
