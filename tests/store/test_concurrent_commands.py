"""Commands that run at once, without `fork`, so that Windows runs these tests too."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from support import ids

import memfold

HOLD_THE_LOCK = """
import pathlib, sys
from memfold.storage.disk import locked
with locked(pathlib.Path(sys.argv[1]), 0):
    print(flush=True)
    sys.stdin.read()
"""


def test_every_writer_and_reader_succeeds(cli, folder):
    memfold.init(folder, layout="claude")
    names = [f"shelf-{number}" for number in range(6)]

    def write_and_read(name):
        cli.json("remember", f"There are pots on {name}.", "--name", name, "--store", folder)
        return cli.json("recall", "pots", "-k", len(names), "--store", folder)

    with ThreadPoolExecutor(len(names)) as pool:
        for name, found in zip(names, pool.map(write_and_read, names), strict=True):
            assert name in [hit["id"] for hit in found["hits"]]
            assert found["warnings"] == []
    index = (folder / "MEMORY.md").read_text()
    assert [index.count(f"({name}.md)") for name in names] == [1] * len(names)
    assert sorted(file.stem for file in folder.iterdir()) == ["MEMORY", *names]


def test_threads_exclude_each_other(folder):
    (folder / "tally.md").write_bytes(b"Tally.\n")

    def append(number):
        with memfold.open(folder) as memory:
            memory.edit("tally", append=f"Pot {number}.")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append, range(12)))
    assert (folder / "tally.md").read_text().count("Pot") == 12


def test_a_killed_writer_leaves_the_store_unlocked(memory_of, folder):
    command = [sys.executable, "-c", HOLD_THE_LOCK, folder / ".memfold.lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        holder.kill()
    memory = memory_of({})
    memory.remember("Cone six.", name="kiln")
    assert ids(memory.list().notes) == ["kiln"]
    assert [file.name for file in folder.iterdir()] == ["kiln.md"]
