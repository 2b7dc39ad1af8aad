"""The short cuts that make a command start sooner change nothing that it does."""

import dataclasses
import subprocess
import sys

import platformdirs
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import lay_out

from memfold.cli.arguments import parameters_of, read_simple
from memfold.cli.parser import parse
from memfold.commands import table
from memfold.storage import homes
from memfold.store.command import WriteResult

VALUES = ("kiln", "cone six", "", "7", "-3", "1.5", "-", "--", "-x y", "a=b")


@pytest.mark.slow
@given(st.randoms(use_true_random=True))
def test_a_simple_line_is_read_as_the_parser_reads_it(random):
    for name in table.NAMES:
        command = table.load(name)
        flags = [each.flag for each in parameters_of(command)] + ["--json", "--store", "--user", "--index-url"]
        words = random.choices(VALUES, k=random.randint(0, 2))
        for flag in random.choices(flags, k=random.randint(0, 2)):
            words += [flag, *random.choices(VALUES, k=random.randint(0, 1))]
        if request := read_simple(command, words):
            assert request == parse(name, command, words)


def test_a_usual_search_loads_neither_argparse_nor_dataclasses(folder):
    lay_out(folder, {"kiln.md": "The kiln fires to cone six.\n"})
    words = ["recall", "cone", "six", "-k", "3", "--json", "--store", folder]
    run = subprocess.run([sys.executable, "-X", "importtime", "-m", "memfold", *words], capture_output=True, text=True)
    assert '"id": "kiln"' in run.stdout
    assert "memfold.cli.arguments" in run.stderr
    assert "argparse" not in run.stderr
    assert "dataclasses" not in run.stderr


def test_a_result_is_a_dataclass():
    result, other = WriteResult(diff="+a"), WriteResult(diff="+a")
    assert result == other
    result.warnings.append("cut")
    assert result != other
    assert dataclasses.asdict(dataclasses.replace(other, dry_run=True)) == vars(other) | {"dry_run": True}
    assert repr(result) == "WriteResult(warnings=['cut'], warning_codes=[], changed=[], dry_run=False, diff='+a')"
    with pytest.raises(TypeError, match="no field `dif`"):
        WriteResult(dif="")


@pytest.mark.parametrize("kind", ["cache", "state", "config", "data"])
def test_the_default_folders_are_the_platforms(kind, monkeypatch):
    for variable in ("MEMFOLD_HOME", f"XDG_{kind.upper()}_HOME"):
        monkeypatch.delenv(variable, raising=False)
    assert str(homes.home(kind)) == getattr(platformdirs, f"user_{kind}_dir")("memfold", appauthor=False)


@pytest.mark.slow
def test_a_large_store_is_swept_in_a_child_process_and_an_edit_is_seen(cli, folder):
    lay_out(folder, {"kiln.md": "The kiln fires to cone six.\n", "long.md": "Wedge wet clay twice.\n" * 120_000})
    assert cli.json("recall", "cone", "--store", folder)["hits"][0]["id"] == "kiln"
    lay_out(folder, {"glaze.md": "Dip it in celadon.\n"})
    assert cli.json("recall", "celadon", "--store", folder)["hits"][0]["id"] == "glaze"


@pytest.mark.slow
def test_a_store_whose_layout_the_child_process_guessed_wrong_is_swept_by_its_own_rules(cli, folder):
    core = dict.fromkeys(("bank/activeContext.md", "bank/projectbrief.md", "bank/progress.md"), "# Kiln\n")
    # A plain folder would leave out the ignored note, and a memory bank does not.
    lay_out(folder, core | {"bank/.gitignore": "glaze.md\n", "bank/glaze.md": "Dip it in celadon.\n"})
    lay_out(folder, {"large/long.md": "Wedge wet clay twice.\n" * 120_000})
    for store in ("bank", "large"):
        cli.json("recall", "clay", "--store", folder / store)
    assert [hit["id"] for hit in cli.json("recall", "celadon", "--all")["hits"]] == ["glaze"]
