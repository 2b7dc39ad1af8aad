"""Use a release as a person would, and save what it stored and its examples as the samples of that release.

git archive 8ed9c56 --prefix=old/ | tar x -C /tmp
python -m venv /tmp/old/.venv && /tmp/old/.venv/bin/pip install "/tmp/old[langgraph]"
python tests/compatibility/make_samples.py /tmp/old release-0.1.0
"""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import samples

ISSUES = """\
issues:
  - {identifier: KILN-7, title: Read the thermocouple, state: Done, labels: ["area:sensor-feed"]}
"""
# Settings that the user had before memfold, each in a style of its own.
SETTINGS = {
    ".claude.json": '{\n  "numStartups": 3,\n  "mcpServers": {\n    "kiln": {"command": "kiln-server"}\n  }\n}\n',
    ".claude/settings.json": '{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "kiln-bell"}]}]}}',
    ".codex/config.toml": '# kiln settings\nmodel = "small"\n',
    ".codex/AGENTS.md": "Answer kiln questions briefly.\n",
    ".gemini/settings.json": '{\r\n\t"theme":   "kiln"\r\n}\r\n',
    ".cursor/mcp.json": '{"mcpServers": {"kiln": {"command": "kiln-server"}}}\n',
    ".config/opencode/opencode.jsonc": '{\n  // kiln settings\n  "theme": "dark",\n}\n',
    ".openclaw/openclaw.json": '{\n  "agents": {"defaults": {"model": "kiln"}}\n}\n',
    "shop/.mcp.json": '{\n    "mcpServers": {\n        "kiln": {"command": "kiln-server"}\n    }\n}\n',
    "shop/AGENTS.md": "# The kiln shop\n",
}
# The process dies when it is about to put this file in place.
KILLED_AT = """
import os, sys
from memfold.cli.entry import run
replace, name = os.replace, sys.argv.pop(1)
os.replace = lambda source, target: os._exit(9) if str(target).endswith(name) else replace(source, target)
run()
"""
PUT_ITEMS = """
import json, sys
from memfold.adapters.langgraph import MemfoldStore
for item in json.load(sys.stdin):
    MemfoldStore(sys.argv[1]).put(tuple(item["namespace"]), item["key"], item["value"])
"""


class User:
    """One person's folders. `writes` has each write that can be undone, with the checksum of the files before it."""

    def __init__(self, root, program):
        self.root, self.program, self.home = root, program, root / "home"
        self.cwd, self.writes, self.facts = self.home / "shop", [], {}
        self.variables = {"PATH": os.defpath, "HOME": str(self.home), "MEMFOLD_HOME": str(root / "memfold")}
        self.put({"shop/README.md": "A fictional pottery.\n"})
        self.put({"../memfold/config/config.toml": "history_days = 36500\nhistory_changes = 500\n"})
        subprocess.run(["git", "init", "-q"], cwd=self.cwd, env=self.variables, check=True)

    def put(self, files):
        for name, text in files.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_bytes(text.encode())

    def start(self, *command, stdin=""):
        return subprocess.run(command, input=stdin, cwd=self.cwd, env=self.variables, capture_output=True, text=True)

    def run(self, line, stdin=""):
        done = self.start(self.program, *shlex.split(line.replace("~", str(self.home))), "--json", stdin=stdin)
        assert done.returncode == 0, (line, done.stdout, done.stderr)
        return json.loads(done.stdout)

    def write(self, line, plan=None):
        self.writes.append({"command": line, "before": samples.checksum(self.store_area)})
        return self.run(line, json.dumps(plan))

    def use(self, area, layout=None):
        """Work in a store from now on. `area` is the folder that holds all of its files."""
        self.store_area = self.home / area
        self.store_area.mkdir(parents=True, exist_ok=True)
        self.facts["area"] = area
        if layout:
            self.cwd = self.store_area / "workspace" if layout == "tiered" else self.store_area
            self.cwd.mkdir(exist_ok=True)
            self.write(f"init . --layout {layout}")

    def everyday_writes(self, flags="", moved="firing"):
        kiln = self.write(f'remember "The kiln fires on Fridays." --title "Kiln day" {flags}')["id"]
        name = kiln.rpartition("/")[2]
        glaze = self.write(f'remember "Celadon 青瓷 needs the [[{name}]]." --title Glaze {flags}')["id"]
        self.write(f'edit "{kiln}" --replace Fridays Mondays --set checked=true')
        self.take_back(f'edit {glaze} --append "Stir it first."', "undo")
        self.take_back(f'remember "The safe is behind Quillfeather." --title Safe {flags}', "forget Safe --purge")
        kiln = self.write(f'move "{kiln}" {moved}')["id"]
        ash = self.write(f'remember "Ash comes from the bakery." --title Ash {flags}')["id"]
        self.write(f"merge {glaze} {ash} --into {glaze}")
        self.write(f'remember "The kiln fires on Sundays." --title "New kiln day" --supersedes {kiln} {flags}')
        self.write(f'forget {glaze} --reason "no longer made"')

    def take_back(self, *lines):
        for line in lines:
            self.run(line)

    def finish(self):
        """Record what this release says of the store, and make a token for it."""
        notes = self.run("list --archived -k 100")["notes"]
        self.facts |= {
            "cwd": self.cwd.relative_to(self.home).as_posix(),
            "layout": self.run("where")["layout"],
            "notes": sorted(note["id"] for note in notes),
            "history": [f"{each['change']} {each['operation']}" for each in self.run("history -k 100")["changes"]],
            "token": self.run("token create --scope write --name dashboard")["token"],
            "writes": self.writes,
        }


def claude(user):
    user.use(Path(user.run("where")["path"]).relative_to(user.home).as_posix())
    user.everyday_writes()
    user.facts["area"] = ".claude/projects/*/memory"


def agent_vault(user):
    user.use("vault", "agent-vault")
    user.everyday_writes("--source standup", "facts/firing")


def okf(user):
    user.use("bundle", "okf")
    user.everyday_writes("--source https://example.org/kiln", "workshop/firing")
    user.write("lint --okf --fix")


def plain(user):
    settings = 'layout = "plain"\nignore = ["drafts/"]\ndismiss = ["broken-link old/"]\n'
    user.put({"notes/.memfold.toml": settings, "notes/drafts/no.md": "No.\n", "notes/old/a.md": "See [[nowhere]].\n"})
    user.put({"notes/Wheel.md": "\ufeff---\r\ntags: [tools]\r\n---\r\nThe wheel squeaks."})
    user.use("notes")
    user.cwd = user.store_area
    user.write('edit Wheel --append "Oil it." --set status=open')
    user.everyday_writes(moved="workshop/firing")


def memorb(user):
    user.put({"call.txt": "Hello?\n"})
    user.use("vault", "memorb --language en")
    user.write('orb island Pottery --section Glazes --description "The craft."')
    user.write('remember "Ada quoted 900 for a used kiln." --title "Kiln quote"')
    user.write('orb entity "Ada Quill" --kind person --org "Acme Kilns"')
    user.write('orb attach "Kiln quote" ~/call.txt')
    user.write('orb triage "Kiln quote" --to Pottery --entity "Ada Quill"')
    user.take_back('remember "The safe is behind Quillfeather." --title Safe', "forget Safe --purge")
    user.write('remember "Ada came to tea." --title Visit')
    user.write('orb triage Visit --to "Ada Quill"')
    user.take_back('edit Visit --append "She brought cake."', "undo")
    user.write('orb entity "Adeline Q" --kind person')
    user.write("merge AdaQuill AdelineQ --into AdaQuill")
    user.write('orb glossary bisque --definition "The first firing." --alias 素燒')
    plan = {"basis": user.run("orb dream")["basis"], "islands": [{"island": "Pottery", "state": "Firing weekly."}]}
    user.write("orb dream --plan -", plan)
    user.write("forget Visit")


def tiered(user):
    (user.home / "agents/_shared/knowledge").mkdir(parents=True)
    user.use("agents", "tiered")
    user.everyday_writes("--type domain", "memory/20-domains/firing")
    user.write('checkpoint --trigger task-complete --daily "Relined it." --fact "Cones are in bin 4." --shared "Vent."')
    user.write('remember "Ships on Monday." --type state --title "Clay order"')
    user.write('remember "Wear a mask to mix glaze." --title Masks --scope both')
    user.write('forget "Clay order" --reason arrived')
    user.write('weekly --summary "A week of kiln repairs."')


def project_memory(user):
    user.put({"issues.yaml": ISSUES})
    user.use("shop")
    user.write("capture KILN-7 --source-file ~/issues.yaml")
    user.write('remember "Timed out in the migration." --type run-summary --issue KILN-7')
    user.write("edit KILN-7 --set visibility=public")
    user.write("sync-docs")


def interrupted(user):
    """One write to two folders, of which only the first was changed."""
    (user.home / "agents/_shared/knowledge").mkdir(parents=True)
    user.use("agents", "tiered")
    user.writes[:] = [{"before": samples.checksum(user.store_area)}]
    line = shlex.split('remember "Wear a mask to mix glaze." --title Masks --scope both')
    assert user.start(user.program.with_name("python"), "-c", KILLED_AT, "MEMORY.md", *line).returncode == 9
    user.facts |= {"cwd": "agents/workspace", "writes": user.writes}


def langgraph_items(user):
    user.use("notes", "plain")
    user.facts["items"] = [
        {"namespace": ["customers", "c-17"], "key": "tea", "value": {"text": "Drinks oolong.", "zip": "01204"}},
        {"namespace": ["Customers", "Zoë"], "key": "My Key/1", "value": {"sizes": [1, 2.5, None], "note": " a\r\n"}},
    ]
    python, items = user.program.with_name("python"), json.dumps(user.facts["items"])
    assert user.start(python, "-c", PUT_ITEMS, user.store_area, stdin=items).returncode == 0


def installs(user):
    user.put(SETTINGS)
    user.run("init ~/notes --layout claude")
    user.run('remember "The kiln fires on Fridays." --title "Kiln day" --store ~/notes')
    user.run('remember "The kiln fires on Fridays." --title "Kiln day"')
    for harness in ("claude-code", "codex", "gemini", "cursor", "opencode", "openclaw"):
        user.run(f"install {harness}" + " --store ~/notes" * (harness in ("codex", "openclaw")))
        user.run(f"install {harness} --scope project" + " --store ~/notes" * (harness == "gemini"))
    user.facts["settings"] = SETTINGS


def examples(checkout):
    """The programs in `examples/`, and the commands and Python of each page that the release's own tests ran."""
    manual = runpy.run_path(str(checkout / "tests/test_docs.py"))
    pages = {page.relative_to(checkout).as_posix(): page for page in manual["PAGES"]}
    files = (file for file in sorted((checkout / "examples").rglob("*")) if file.suffix in (".py", ".sh", ".toml"))
    return {
        "commands": {name: f"{script}\n" for name, page in pages.items() if (script := manual["script_of"](page))},
        "python": {name: "".join(manual["blocks"](pages[name], "python")) for name in ("README.md", "docs/python.md")},
        "sql": re.findall(r"(?m)^SELECT .*;$", pages["docs/sql.md"].read_text(encoding="utf-8")),
        "files": {file.relative_to(checkout).as_posix(): file.read_text(encoding="utf-8") for file in files},
    }


STORES = (claude, agent_vault, okf, plain, memorb, tiered, project_memory)


def make(sample, program, release):
    with tempfile.TemporaryDirectory() as scratch:
        sample(user := User(Path(scratch).resolve(), program))
        if sample in STORES:
            user.finish()
        samples.save(f"{release}/{sample.__name__.replace('_', '-')}", user.root, program, **user.facts)


def main(checkout, release):
    for sample in (*STORES, interrupted, langgraph_items, installs):
        make(sample, checkout / ".venv/bin/memfold", release)
    sys.path.append(str(checkout / "tests"))
    samples.write(f"{release}/examples", examples(checkout))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2])
