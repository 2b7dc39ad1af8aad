"""The manual is true: its examples run, its links lead somewhere, and its reference is current."""

import os
import re
import runpy
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support import lay_out, slow_except

import memfold

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUN = re.compile(r"memfold |cd ~|export AGENT_MEMORY_VAULT")
# These keep running, need a model or an engine, or hold what the reader must fill in.
NOT_RUN = re.compile(r"memfold (?:view|serve)|--semantic|--index-url|\bHASH\b")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def script_of(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return "\n".join(line for line in lines if RUN.match(line) and not NOT_RUN.search(line))


def named(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


def in_shell(script):
    """Run a script up to its first failure, with this environment's `memfold`."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(["bash", "-exc", script], capture_output=True, text=True, env=os.environ | {"PATH": path})


def furnish(home):
    """What the examples speak of: a checkout, with a history and a few notes."""
    here, git = Path.cwd(), ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
    lay_out(here, {"src/feed/reader.py": "def read(): ...\n", "report.sql": "FROM notes"})
    lay_out(home, {"code/shop/app.py": "", "team/a.md": "A.\n"})
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "ENG-123: Read the feed"]):
        subprocess.run([*git, *words], check=True)
    with zipfile.ZipFile("bundle.zip", "w") as archive:
        archive.writestr("glaze.md", "---\ntype: note\n---\nAsh.\n")
    kiln = "---\ntype: note\nvisibility: public\ndraft: false\n---\nFire to cone 6.\n\n## June\n\n### Todo\n"
    lay_out(here / ".opensymphony/memory", {"kiln.md": kiln, "projects/shed.md": "---\ntype: note\n---\nA shed.\n"})
    memfold.init(here / ".opensymphony/memory", layout="okf")


@named(slow_except([page for page in PAGES if script_of(page).strip()], ROOT / "README.md"))
def test_the_commands_of_a_page_run_in_order(page, home):
    """Each in a new interpreter, unlike those of `cli`, so that a command that fails to import its own code shows."""
    lay_out(home, {"call.txt": "Hello?\n", "scan.png": b"\x89PNG\r\n\x1a\n", "notes/kiln.md": "Firing.\n"})
    lay_out(home, {".claude/settings.json": "{}\n"})  # a harness for `memfold install` to find
    lay_out(home, {"basic-memory/kiln.md": "---\ntitle: Kiln\ntype: note\npermalink: kiln\n---\nFiring.\n"})
    if page.parent.name != "layouts":
        furnish(home)
    run = in_shell(script_of(page))
    assert run.returncode == 0, run.stderr[-1500:]


@named([page for page in PAGES if page.stem in ("README", "python")])
def test_the_python_of_a_page_runs(page):
    run = subprocess.run([sys.executable, "-c", "".join(blocks(page, "python"))], capture_output=True, text=True)
    assert (run.stderr, bool(re.search("8443|cone 6", run.stdout))) == ("", True)


def test_the_tutorial_prints_what_it_shows(home):
    shown = "".join(blocks(ROOT / "docs/tutorial.md", "console"))
    commands = re.findall(r"^\$ (.*)", shown, re.MULTILINE)
    run = in_shell("".join(f"echo {shlex.quote(f'$ {command}')}\n{command} 2>&1\n" for command in commands))
    printed = re.sub(r"\d{4}-\d\d-\d\d", "2031-03-04", run.stdout.replace(str(home.resolve()), "/home/me"))
    assert commands
    assert (printed, run.returncode) == (shown, 0)


@named([*PAGES, ROOT / "CHANGELOG.md"])
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (path, anchor)


@named([ROOT / f"docs/{name}.md" for name in ("architecture", "contributing", "reliability")])
def test_the_files_and_tests_that_a_page_names_exist(page):
    mentions = re.findall(r"`(\w[\w/]*(?:\.py|\.toml|\.txt|/))?(?:::(\w+))?`", page.read_text(encoding="utf-8"))
    assert mentions
    for path, test in mentions:
        if path:
            found = [base / path for base in (ROOT / "src/memfold", ROOT / "tests", ROOT) if (base / path).exists()]
            assert found, path
        if test:
            assert f"def {test}(" in found[0].read_text(encoding="utf-8"), test


@pytest.mark.parametrize(("page", "template"), [("benchmarks", "summary"), ("benchmark-results", "template")])
def test_a_benchmark_page_is_its_template_with_every_figure(page, template):
    text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
    prose = re.split(r"(?m)^\$\w+$", (ROOT / f"benchmarks/page/{template}.md").read_text(encoding="utf-8"))
    assert [part for part in prose if part.replace("$$", "$") not in text] == []
    assert "Not measured" not in text


def test_the_generated_files_are_current():
    for file, text in runpy.run_path(str(ROOT / "docs/generate.py"))["files"]().items():
        assert file.read_text(encoding="utf-8") == text, "run: make docs"
