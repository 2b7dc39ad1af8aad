"""The command line, the settings of harnesses, and the ids of users."""

import json
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from memfold.cli.arguments import read_simple
from memfold.cli.parser import parse
from memfold.commands import table
from memfold.errors import MemfoldError
from memfold.harnesses.draft import Draft, Settings
from memfold.harnesses.json_editor import JSON, JSON5
from memfold.harnesses.toml_editor import TOML
from memfold.storage.users import escaped, folder_name, unescaped
from targets.notes import MARK

_COMMANDS = [table.load(name) for name in table.NAMES]


def command_line(text, choice):
    words = text.replace("\0", "").split("\n")
    for command in [table.load("recall"), _COMMANDS[choice % len(_COMMANDS)]]:
        if request := read_simple(command, words):
            try:
                assert request == parse(command.name, command, words), "the two readers disagree"
            except MemfoldError:
                raise AssertionError("a line that the parser refuses was read") from None


def harness_settings(format, text, choice):
    """An edit is checked by reading it back, so a wrong one shows as a refusal."""
    draft = Draft(Path(MARK))
    draft.text = text
    settings, keys = Settings(draft, format), ("servers", MARK)
    settings.get(keys)
    empty, before = settings.empty_containers(), format.read(text)
    if "NaN" in text:  # it is not equal to itself
        return
    try:
        settings.put(keys, {"command": "a b", "args": ['"', "\\"]})
        settings.drop(keys, empty)
    except MemfoldError:
        raise AssertionError("valid settings cannot be edited") from None
    assert format.read(draft.text) in (before, before | {"servers": {}}), "adding and removing changed a value"
    assert all(word in draft.text for word in re.findall(r"\w+", text)), "a comment is lost"
    if format is JSON:
        with suppress(ValueError):
            assert json.dumps(json.loads(text)) == json.dumps(before), "the standard parser disagrees"


def user_id(text, choice):
    id = text + chr(0xD800 + choice) * (choice % 2)
    assert re.fullmatch("[a-z0-9][a-z0-9-]{33,56}", name := folder_name(id)), "a name that not every disk takes"
    assert all(other == id or folder_name(other) != name for other in (id.upper(), f"{id} ")), "two ids share a folder"
    assert unescaped(json.loads(json.dumps(escaped(id)))) == id, "an id is not read back"


JSON_TEXTS = ['{\n  "servers": {\n    "a": {"b": [1, 2.5]}\n  },\n  "c": "\\u00e9"\n}\n', '{"a":null}', "{}"]
JSON5_TEXTS = ["// top\r\n{\r\n\tservers: { /* in */ a: 'b', // why\r\n},\r\n c: [0x1F, .5,],\r\n}", *JSON_TEXTS]
TOML_TEXTS = [
    '# top\na = """\n[b]\n"""\n[servers.x] # why\nc = [\n1]\n\n[[d]]\n',
    "servers = {a = {b = 1}}\r\n",
    "servers.a = 1",
]
TARGETS = {
    "command-line": (
        command_line,
        ["kiln\nheat\n-k\n3\n--json\n--store\na b\n--all", "a\n--type\nb\n--user\nc", "--dry-run"],
    ),
    "json-settings": (partial(harness_settings, JSON), JSON_TEXTS),
    "json5-settings": (partial(harness_settings, JSON5), JSON5_TEXTS),
    "toml-settings": (partial(harness_settings, TOML), TOML_TEXTS),
    "user-id": (user_id, ["Ada/../é%41", "CON"]),
}
