"""What the guide promises to a layout from another package is there."""

import inspect
import re
from pathlib import Path

import pytest

from memfold import layout

GUIDE = Path(__file__).parents[2] / "docs/layouts/your-own.md"
PROMISED = dict(
    re.findall(r"^\| `(\w+)` \| (.*) \|$", GUIDE.read_text("utf-8").partition("## What is public")[2], re.MULTILINE)
)


def test_every_exported_name_has_its_row():
    assert sorted(PROMISED) == sorted(layout.__all__)


@pytest.mark.parametrize("name", PROMISED)
def test_each_promised_member_exists(name):
    owner = getattr(layout, name)
    for member, call in re.findall(r"`(\w+)(\(.*?\))?`", PROMISED[name]):
        if call:
            assert list(inspect.signature(getattr(owner, member)).parameters) == ["self", *re.findall(r"\w+", call)]
        elif inspect.isfunction(owner):
            assert member in inspect.signature(owner).parameters
        else:
            assert hasattr(owner, member) or member in owner.__init__.__code__.co_names
