"""Save a user's folders as one readable YAML file, and lay them out again somewhere else.

Whatever depends on the machine becomes a placeholder: `<ROOT>`, `<PROGRAM>`, `<SLUG>` (the root as Claude Code spells
it), `<KEY path>` (the hash of a path) and `<SHA256 path>` (the hash of a file). A SQLite file becomes SQL.
"""

import os
import re
import sqlite3
import sys
import zlib
from contextlib import closing, suppress
from hashlib import blake2b, sha256
from pathlib import Path

import yaml

FORMATS = Path(__file__).with_name("formats")
# Caches are rebuilt, and git cannot hold another repository.
LEFT_OUT = re.compile(r"^memfold/cache(/|$)|(^|/)\.git(/|$)")


def key_of(root):
    """Where a store's files are kept is part of the format."""
    return blake2b(os.fsencode(root), digest_size=10).hexdigest()


def entries(root):
    """Every file and folder, by its path from the root."""
    found = {path.relative_to(root).as_posix(): path for path in sorted(root.rglob("*"))}
    return {name: path for name, path in found.items() if not LEFT_OUT.search(name)}


def checksum(folder, left_out=()):
    """One hash of all the names and bytes in a folder."""
    found = {name: path.is_file() and path.read_bytes() for name, path in entries(folder).items()}
    return sha256(repr(sorted(each for each in found.items() if each[0] not in left_out)).encode()).hexdigest()[:16]


def save(name, root, program, **facts):
    """Write the sample of `root`. `facts` are what its test needs to know beside the files."""
    found = entries(root)
    texts = {path: _text_of(file) for path, file in found.items() if file.is_file()}
    places = {key_of(file): f"<KEY {path}>" for path, file in found.items() if file.is_dir()}
    places |= {
        sha256(text.encode()).hexdigest(): f"<SHA256 {path}>"
        for path, text in texts.items()
        if str(root) in text or str(program) in text
    }
    places |= {str(program): "<PROGRAM>", str(root): "<ROOT>", _slug(root): "<SLUG>"}

    def portable(text):
        for real, placeholder in places.items():
            text = text.replace(real, placeholder)
        return sys.intern(text)  # so that equal files are written once

    empty = [portable(path) for path, file in found.items() if file.is_dir() and not any(file.iterdir())]
    write(name, {**facts, "folders": empty, "files": {portable(path): portable(text) for path, text in texts.items()}})


def load(name, root, program="memfold"):
    """Lay a sample out in `root`, and return its facts."""
    sample = read(name)

    def local(text):
        text = text.replace("<PROGRAM>", str(program)).replace("<ROOT>", str(root)).replace("<SLUG>", _slug(root))
        text = re.sub(r"<KEY (.*?)>", lambda found: key_of(root / found[1]), text)
        return re.sub(r"<SHA256 (.*?)>", lambda found: sha256(local(files[found[1]]).encode()).hexdigest(), text)

    files = {local(path): text for path, text in sample.pop("files").items()}
    for kind in ("config", "state"):
        (root / "memfold" / kind).mkdir(mode=0o700, parents=True, exist_ok=True)
    for path in sample.pop("folders"):
        (root / local(path)).mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        if path.endswith(".sqlite"):
            with closing(sqlite3.connect(root / path)) as db:
                db.create_function("compress", 1, lambda text: zlib.compress(text.encode(), 1))
                db.executescript(local(text))
        else:
            (root / path).write_bytes(local(text).encode())
    return sample


def read(name):
    return yaml.load((FORMATS / f"{name}.yaml").read_bytes(), yaml.CSafeLoader)


def write(name, sample):
    file = FORMATS / f"{name}.yaml"
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(yaml.dump(sample, None, _Dumper, allow_unicode=True, sort_keys=False, width=1000).encode())


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag, value, style=None):
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    def ignore_aliases(self, data):
        return not (isinstance(data, str) and len(data) > 500)


def _slug(root):
    return re.sub(r"[^A-Za-z0-9]", "-", str(root))


def _text_of(file):
    if file.suffix != ".sqlite":
        return file.read_bytes().decode()
    with closing(sqlite3.connect(file)) as db:
        lines = [*db.iterdump(), f"PRAGMA user_version = {db.execute('PRAGMA user_version').fetchone()[0]};\n"]
    return re.sub(r"X'([0-9A-F]+)'", _readable_blob, "\n".join(lines))


def _readable_blob(found):
    def quoted(data):
        return "'" + data.decode().replace("'", "''") + "'"

    data = bytes.fromhex(found[1])
    with suppress(zlib.error):
        return f"compress({quoted(zlib.decompress(data))})"
    return f"CAST({quoted(data)} AS BLOB)" if data.startswith(b"---") else found[0]
