"""Finding where a purged text still is."""

import os
import re
import sqlite3
import zlib
from contextlib import closing, suppress
from pathlib import Path

import tantivy

SECRET = "zq7xw9kv3jb"


def readings(data):
    """The bytes, and every zlib stream that starts anywhere in them."""
    yield data
    for found in re.finditer(rb"\x78[\x01\x5e\x9c\xda]", data):
        with suppress(zlib.error):
            yield zlib.decompressobj().decompress(data[found.start() :])


def copies(folder):
    """Where the secret still is: in the store, in memfold's files, or in a text index's term dictionary."""
    home, found = Path(os.environ["MEMFOLD_HOME"]), set()
    for top in (folder, home, Path(os.environ["TMPDIR"])):
        for file in filter(Path.is_file, top.rglob("*")):
            if SECRET in file.name or any(SECRET.encode() in data for data in readings(file.read_bytes())):
                found.add("store" if top == folder else file.relative_to(top).parts[0])
    for file in home.glob("state/history/*.sqlite"):  # a long stream is spread over pages
        with closing(sqlite3.connect(file)) as db:
            if any(SECRET.encode() in zlib.decompress(hunks) for (hunks,) in db.execute("SELECT hunks FROM files")):
                found.add("state")
    for meta in home.rglob("meta.json"):
        searcher = tantivy.Index.open(str(meta.parent)).searcher()
        if any(searcher.doc_freq(field, SECRET) for field in ("names", "text")):
            found.add("terms")
    return found
