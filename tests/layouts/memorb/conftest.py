import shutil

import pytest
from support import lay_out

import memfold


@pytest.fixture
def clock(stop_clock):
    return stop_clock("2031-03-04 09:15")


@pytest.fixture(scope="session")
def starting_points(tmp_path_factory):
    return tmp_path_factory.mktemp("starting-points")


@pytest.fixture
def prepare(starting_points, folder):
    """Run `build` on `folder` once, and give later tests a copy of the files. A copy has no history."""

    def once(name, build):
        if (starting_points / name).exists():
            shutil.copytree(starting_points / name, folder, dirs_exist_ok=True)
        else:
            build()
            shutil.copytree(folder, starting_points / name)

    return once


@pytest.fixture
def memory(folder, clock, prepare):
    """A vault in `folder` with a new `memorbs/`, in English."""
    prepare("new", lambda: memfold.init(folder, layout="memorb", language="en"))
    with memfold.open(folder) as opened:
        yield opened


@pytest.fixture
def read(folder):
    """The exact text of a page, by its id within `memorbs/`."""
    return lambda name: (folder / "memorbs" / f"{name.removeprefix('memorbs/')}.md").read_bytes().decode()


@pytest.fixture
def put(folder):
    """Write `{path: text or bytes}` within `memorbs/`, as another program would."""
    return lambda files: lay_out(folder / "memorbs", files)


@pytest.fixture
def events(read):
    """The journal's headings, newest first, without their times."""
    return lambda name="log": [line.partition("] ")[2] for line in read(name).splitlines() if line.startswith("## ")]


@pytest.fixture
def document(tmp_path):
    """Write a file outside the vault, and give its path."""
    return lambda name, content: lay_out(tmp_path / "desk", {name: content}) / name
