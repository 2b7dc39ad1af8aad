"""An argument of the wrong type, or an empty filter, is a usage error and never a guess."""

import inspect
from datetime import date
from pathlib import Path
from types import MappingProxyType

import pytest
from servers import serving
from support import contents, ids

import memfold
from memfold.commands import table

KILN = {"kiln.md": "---\ntype: tool\ntags: [a]\n---\nThe kiln.\n"}


@pytest.mark.parametrize(
    ("method", "arguments", "options"),
    [
        ("remember", [["a"]], {}),
        ("remember", [b"a"], {}),
        ("remember", ["A."], {"title": 5}),
        ("remember", ["A."], {"tag": ["a", 1]}),
        ("remember", ["A."], {"tag": b"a"}),
        ("remember", ["A."], {"allow_secret": "no"}),
        ("recall", [None], {}),
        ("recall", ["kiln"], {"k": "5"}),
        ("recall", ["kiln"], {"k": 2.5}),
        ("forget", ["kiln"], {"purge": "false"}),
        ("forget", ["kiln"], {"purge": 1}),
        ("undo", [True], {}),
        ("edit", ["kiln"], {"replace": ["kiln", None]}),
        ("edit", ["kiln"], {"set": {1: "a"}}),
        ("edit", ["kiln"], {"set": {"a": [object()]}}),
    ],
)
def test_a_wrong_type_changes_nothing(memory_of, folder, method, arguments, options):
    memory = memory_of(KILN)
    before = contents(folder)
    with pytest.raises(memfold.UsageError, match="must be"):
        getattr(memory, method)(*arguments, **options)
    assert contents(folder) == before


def test_every_argument_of_every_method_is_checked(memory_of):
    memory = memory_of(KILN)
    for command in table.NAMES:
        _, *parameters = inspect.signature(table.load(command).function).parameters.values()
        required = {each.name: "kiln" for each in parameters if each.default is each.empty}
        for each in parameters:
            with pytest.raises(memfold.UsageError, match=f"`{each.name}` must be"):
                getattr(memory, command.replace(" ", "_").replace("-", "_"))(**required | {each.name: object()})


def test_open_and_init_are_checked(folder):
    for options in ({"path": 5}, {"path": bytes(folder)}, {"path": folder, "layout": ["okf"]}):
        for function in (memfold.open, memfold.Memory, memfold.init):
            with pytest.raises(memfold.UsageError, match="must be"):
                function(**options)
    with pytest.raises(memfold.UsageError, match="`dry_run` must be True or False"):
        memfold.init(folder, layout="okf", dry_run="false")


def test_dates_paths_tuples_and_mappings_are_taken(memory_of, folder):
    memory = memory_of(KILN)
    memory.edit(folder / "kiln.md", set=MappingProxyType({"fired": date(2031, 3, 4), "cones": [6, 6.5], "x": None}))
    assert memory.show(Path("kiln.md")).frontmatter["cones"] == [6, 6.5]
    for tag in ("a", ["a"], ("a",), []):
        assert ids(memory.list(tag=tag, type=None, since=date(2000, 1, 1)).notes) == ["kiln"]


FILTERS = {
    "recall": "type tag since until as_of",
    "list": "type tag since until as_of",
    "context": "issue path",
    "related": "id area issue path",
    "history": "id",
    "lint": "code path",
    "review": "code path against",
    "export_okf": "public_if public_path allow",
    "capture": "keys since code",
    "orb_triage": "id",
    "orb_entity": "name domain",
    "orb_island": "name",
    "orb_glossary": "term",
    "weekly": "week",
}


@pytest.mark.parametrize("blank", ["", " "])
def test_an_empty_filter_never_selects_everything(memory_of, folder, monkeypatch, blank):
    memory = memory_of(KILN)
    monkeypatch.chdir(folder)
    for method, names in FILTERS.items():
        required = {"recall": {"query": "kiln"}, "export_okf": {"visibility": "public"}}.get(method, {})
        for name in names.split():
            with pytest.raises(memfold.UsageError):
                getattr(memory, method)(**required, **{name: blank})
    for tag in ([blank], ["a", blank], ",", "#"):
        with pytest.raises(memfold.UsageError, match=r"`tag` (is empty|names no tag)"):
            memory.list(tag=tag)


def test_an_empty_filter_on_the_command_line_and_over_http(memory_of, folder, cli, server_command, tmp_path):
    memory_of(KILN)
    for flag in ("--tag", "--type"):
        run = cli("recall", "kiln", flag, "", "--store", folder)
        assert (run.status, run.out, f"{flag} is empty" in run.err) == (2, "", True)
    with serving(server_command, folder, tmp_path / "log", "serve") as server:
        api = server.client("read")
        assert [api.get(path).status_code for path in ("/notes?tag=", "/notes?type=", "/graph?id=")] == [400] * 3
