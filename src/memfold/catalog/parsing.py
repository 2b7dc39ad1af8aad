"""Files to records. Many files are parsed in other processes, while this one writes the catalog."""

import os
import pickle
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, NamedTuple

from memfold.catalog.index_files import Menus
from memfold.catalog.records import record_of, record_of_attachment, record_of_reserved, split_into_entries
from memfold.catalog.rows import Record
from memfold.catalog.source import ReadingRules
from memfold.catalog.terms import remember_more_words
from memfold.errors import MemfoldError
from memfold.markdown.names import is_markdown
from memfold.markdown.note import Note
from memfold.storage.scope import read_bounded
from memfold.storage.sweep import stamp_of

# A file saved twice within one tick of the disk's clock keeps its stamp. So a file is read only once its
# tick is over or, where ticks are too long to wait for, is read again by the next sweep.
_TICK_NS = 16_000_000
_COARSE_TICK_NS = 2_000_000_000
_UNSETTLED = 0

_FILES_PER_WORKER = 600  # fewer do not repay starting one
_MOST_WORKERS = 3  # more would only wait for the one process that writes
_BATCH = 50


class File(NamedTuple):
    path: str
    stamp: int | None = None  # None for a file that is gone
    modified: float = 0
    data: bytes | None = None
    records: Sequence[Record] = ()
    problem: str | None = None


def load(root: Path, path: str) -> File:
    file = f"{root}/{path}"
    try:
        status = os.stat(file)
    except OSError:
        return File(path)
    stamp = stamp_of(status)
    age = time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns)
    if status.st_mtime_ns % 10_000_000 == status.st_ctime_ns % 10_000_000 == 0 and 0 <= age < _COARSE_TICK_NS:
        stamp = _UNSETTLED
    elif 0 <= age < _TICK_NS:
        time.sleep((_TICK_NS - age) / 1e9)
    try:
        data = read_bounded(file, path)
    except MemfoldError as error:
        # A large scan is a fine attachment, though its text is not searched.
        return File(path, stamp, problem=error.message if is_markdown(path) else None)
    return File(path) if data is None else File(path, stamp, status.st_mtime, data)


class Job(NamedTuple):
    root: Path
    rules: ReadingRules
    # The text of each index file, and those files that are loaded already.
    menus: Mapping[str, str]
    loaded: Mapping[str, File]

    def parse(self, batches: Sequence[Sequence[str]]) -> Iterator[list[File]]:
        menus = Menus(self.menus)
        for batch in batches:
            yield [self._parse(self.loaded.get(path) or load(self.root, path), menus) for path in batch]

    def _parse(self, file: File, menus: Menus) -> File:
        path, stamp, modified, data, _, _ = file
        if data is None:
            return file
        try:
            return File(path, stamp, records=self._records(path, data, modified, menus))
        except MemfoldError as error:
            return File(path, stamp, problem=error.message)

    def _records(self, path: str, data: bytes, modified: float, menus: Menus) -> list[Record]:
        root, rules = self.root, self.rules
        if not is_markdown(path):
            return [record_of_attachment(path, data, root, rules, modified)]
        if rules.is_reserved(path):
            return [record_of_reserved(path, data, root, rules, modified)]
        note = Note(path, data)
        whole = record_of(note, root, rules, menus.entries_for(path), modified)
        return list(split_into_entries(note, whole, root, rules)) if rules.has_entries(path) else [whole]


def parse_all(job: Job, paths: Sequence[str]) -> Iterator[list[File]]:
    """In batches, in order. Whatever a worker fails to deliver is parsed here."""
    batches = [paths[start : start + _BATCH] for start in range(0, len(paths), _BATCH)]
    cores = os.cpu_count() or 1
    workers = min(len(paths) // _FILES_PER_WORKER, cores if cores > 1 else 0, _MOST_WORKERS)
    done = 0
    with suppress(OSError, EOFError, pickle.UnpicklingError), ExitStack() as running:
        outputs = [_start(running, job, batches[number::workers]) for number in range(workers)]
        while outputs and done < len(batches):
            yield pickle.load(outputs[done % workers])
            done += 1
    yield from job.parse(batches[done:])


def _start(running: ExitStack, job: Job, batches: Sequence[Sequence[str]]) -> IO[bytes]:
    """Not `multiprocessing`: forking is unsafe beside threads, and spawning runs the caller's script again."""
    from subprocess import DEVNULL, PIPE, Popen

    # -P keeps the working directory, which may be anyone's, off the import path.
    worker = running.enter_context(
        Popen([sys.executable, "-P", "-m", __name__], stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    )
    running.callback(worker.kill)
    assert worker.stdin
    assert worker.stdout
    with worker.stdin:
        pickle.dump((job, batches), worker.stdin)
    return worker.stdout


if __name__ == "__main__":
    import gc

    gc.disable()  # parsing makes no cycles, and the collector would keep walking the remembered words
    remember_more_words()
    given, shares = pickle.load(sys.stdin.buffer)
    for parsed in given.parse(shares):
        sys.stdout.buffer.write(pickle.dumps(parsed))
        sys.stdout.buffer.flush()
