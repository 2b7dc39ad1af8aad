"""The examples of release 0.1.0, from `examples/` and from its manual, run unchanged."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from compatibility import samples
from support import lay_out, slow_except

import memfold

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")

EXAMPLES = samples.read("release-0.1.0/examples")
PRINTED = {
    "demo.sh": ["staging-port", "no-database-mocks", "備份計畫", "+Staging listens on port 9443"],
    "python_api.py": ["recalled staging-port", "undone: Staging listens on port 8443", "(not-found)"],
    "anthropic_memory_tool.py": ["needs the [[furnace]]", "Refused:", "recalled workshop/furnace"],
    "langgraph_store.py": ["You told me: I drink sencha", "I do not know."],
}


def output_of(*command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PATH": path})
    assert run.returncode == 0, run.stderr[-1500:]
    return run.stdout


def make_checkout():
    """What the manual's examples speak of: a checkout, with a history and a few notes."""
    here = lay_out(Path.cwd(), {"src/feed/reader.py": "def read(): ...\n", "report.sql": "FROM notes"})
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "ENG-123: Read the feed"]):
        output_of("git", "-c", "user.name=A", "-c", "user.email=a@example.org", *words)
    with zipfile.ZipFile("bundle.zip", "w") as archive:
        archive.writestr("glaze.md", "---\ntype: note\n---\nAsh.\n")
    kiln = "---\ntype: note\nvisibility: public\ndraft: false\n---\nFire to cone 6.\n\n## June\n\n### Todo\n"
    lay_out(here / ".opensymphony/memory", {"kiln.md": kiln, "projects/shed.md": "---\ntype: note\n---\nA shed.\n"})
    memfold.init(here / ".opensymphony/memory", layout="okf")


@pytest.mark.parametrize("page", slow_except(list(EXAMPLES["commands"]), "README.md"))
def test_the_commands_of_a_page(page, home):
    lay_out(home, {"call.txt": "Hello?\n", "scan.png": b"\x89PNG\r\n\x1a\n", "notes/kiln.md": "Firing.\n"})
    lay_out(home, {"code/shop/app.py": "", "team/a.md": "A.\n"})
    if "layouts/" not in page:
        make_checkout()
    output_of("bash", "-exc", EXAMPLES["commands"][page])


@pytest.mark.parametrize(("page", "printed"), [("README.md", "port 8443"), ("docs/python.md", "cone 6")])
def test_the_python_of_a_page(page, printed):
    assert printed in output_of(sys.executable, "-c", EXAMPLES["python"][page])


def test_the_queries_of_the_sql_page(memory_of):
    memory = memory_of({"kiln.md": "---\nstatus: draft\nsources: [resource: https://example.org]\n---\n[[glaze]]\n"})
    assert [len(memory.sql(query).rows) for query in EXAMPLES["sql"]] == [1, 1, 1, 1]


@pytest.mark.parametrize("name", slow_except(list(PRINTED), "python_api.py"))
def test_a_program(name, tmp_path):
    file = lay_out(tmp_path, EXAMPLES["files"]) / "examples" / name
    printed = output_of("sh" if file.suffix == ".sh" else sys.executable, file)
    assert [text for text in PRINTED[name] if text not in printed] == []


def test_the_layout_package(tmp_path, folder):
    package = lay_out(tmp_path, EXAMPLES["files"]) / "examples/cards-layout"
    lay_out(package, {"cards-0.dist-info/entry_points.txt": "[memfold.layouts]\ncards = cards_layout:Cards\n"})
    script = f"""
        export PYTHONPATH={package}; cd {folder}
        memfold init . --layout cards && memfold remember "$(seq -s ' ' 400)" --title Counting && memfold lint
    """
    assert "card-too-long" in output_of("bash", "-ec", script)
    assert "(cards/counting.md)" in (folder / "CARDS.md").read_text(encoding="utf-8")
