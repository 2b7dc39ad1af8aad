"""`memfold.layout`, and the example that is built on it. The layout suite runs over the example too."""

import re
import subprocess
import sys

import pytest
from example_layout import PACKAGE, plugged_in
from support import refused, texts

import memfold
import memfold.layout

SOURCES = [file.read_text() for file in sorted(PACKAGE.glob("cards_layout/*.py"))]


def test_every_public_name_is_there_and_no_other():
    assert all(getattr(memfold.layout, name) for name in memfold.layout.__all__)
    with pytest.raises(AttributeError, match="Change"):
        _ = memfold.layout.Change


def test_the_example_is_short_and_knows_nothing_private():
    assert sum(len(source.splitlines()) for source in SOURCES) < 100
    assert set(re.findall(r"(?:from|import) (memfold\S*)", "".join(SOURCES))) == {"memfold.layout"}


def test_the_guide_quotes_the_example():
    guide = (PACKAGE.parents[1] / "docs/layouts/your-own.md").read_text()
    quoted = re.findall(r"```(?:python|toml)\n(.*?)```", guide, re.DOTALL)
    files = [*SOURCES, (PACKAGE / "pyproject.toml").read_text()]
    assert quoted
    assert [block for block in quoted if not any(block in file for file in files)] == []


def test_recognising_a_store_loads_no_planner():
    code = "import sys, cards_layout; print(*sys.modules)"
    with plugged_in():
        loaded = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120).split()
    assert "memfold.layout" in loaded
    assert {"memfold.layout.planner", "cards_layout.planner", "yaml", "pyromark"}.isdisjoint(loaded)


def test_the_example_keeps_its_own_convention(folder, cli):
    with plugged_in():
        memfold.init(folder, layout="cards")
        cli.json("remember", "Cool slowly.", "--title", "Cooling", "--reason", "a pot cracked", cwd=folder)
        assert texts(folder) == {
            "cards/cooling.md": "---\ntype: idea\ntitle: Cooling\ndescription: Cool slowly.\ncreated: <today>\n---\n\n"
            "Cool slowly.\n",
            "CARDS.md": "# Cards\n\n- [Cooling](cards/cooling.md) — Cool slowly.\n",
            "log.md": "# Log\n\n## <today>\n\n- **Create**: [Cooling](cards/cooling.md) — a pot cracked\n",
        }
        with memfold.open(folder) as memory:
            with refused(folder, "unknown-type", "idea, quote, question"):
                memory.remember("Buy clay.", type="task")
            memory.edit("cooling", append="Very " * 150)
            assert [each.code for each in memory.lint().diagnostics] == ["card-too-long"]
