"""`memfold view` as a real process, and the steps and notes that its tests share."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx2
import pytest

_CHECKOUT = Path(__file__).resolve().parents[1]
PEAR = (
    "---\ntitle: Pear trees\ntype: tree\ntags: [fruit]\n---\nThey are watered from the [[well]].\n\nPrune in spring.\n"
)
ORCHARD = {
    "pear.md": PEAR,
    "well.md": "---\ntitle: Ice well\ntype: place\nvisibility: public\n---\nIt gives water. See [[pump]].\n",
}


class Viewer(NamedTuple):
    printed: str
    url: str
    api: httpx2.Client


@contextmanager
def viewing(server_command, log, *words):
    """It shows the working directory's memory, unless `words` name a store."""
    command = [*server_command, "view", "--no-open", *words]
    with log.open("wb") as errors, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process:
        try:
            printed = process.stdout.readline().decode().strip()
            url, _, key = printed.partition("/#token=")
            headers = {"Authorization": f"Bearer {key}"}
            with httpx2.Client(base_url=f"{url}/api/v1", headers=headers, timeout=120, trust_env=False) as api:
                yield Viewer(printed, url, api)
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(60)
    assert "Traceback" not in log.read_text()


def program(name):
    """Find a program that the viewer's tests need. `.ci/run` installs them all."""
    places = os.pathsep.join([os.environ["PATH"], "/usr/sbin", str(_CHECKOUT / ".cache/geckodriver/bin")])
    if not (found := shutil.which(name, path=places)):
        (pytest.fail if os.environ.get("CI_REQUIRE") else pytest.skip)(f"this test needs {name}")
    return found


def go(tab, route):
    tab.goto(f"{tab.url.partition('#')[0]}#/{route}")


def press(place, name, role="button"):
    place.get_by_role(role, name=name, exact=True).click()


def accept(tab, name):
    """Press a dialog's main button once its preview is there, and wait for the dialog to close."""
    press(tab.get_by_role("dialog"), name)
    tab.get_by_role("dialog").wait_for(state="detached")


def fact(name, text, **fields):
    """A note as Claude Code writes it."""
    more = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return f"---\nname: {name}\ndescription: {text}\ntype: reference\n{more}---\n{text}\n"


def facts(**texts):
    index = "".join(f"- [{name}]({name}.md) — {text}\n" for name, text in texts.items())
    return {"MEMORY.md": index, **{f"{name}.md": fact(name, text) for name, text in texts.items()}}
