"""A fictional pottery's tracker, as an offline file, and a checkout with project memory in it."""

import copy
import json
from pathlib import Path

import pytest

import memfold

TRACKER = {
    "issues": [
        {
            "identifier": "KILN-7",
            "title": "Reconnect the thermocouple feed",
            "url": "https://tracker.example/issue/KILN-7",
            "description": "The feed drops when the kiln door opens. Reconnect without losing readings.",
            "state": "Done",
            "project": "Studio",
            "milestone": "Spring firing",
            "labels": ["area:sensor-feed", "bug"],
            "completed_at": "2031-03-04T17:00:00Z",
            "children": [{"identifier": "KILN-8", "title": "Buffer readings on disk", "state": "Done"}],
            "blocked_by": [{"identifier": "KILN-2", "title": "Choose a serial library", "state": "Done"}],
            "comments": [
                {"id": "c1", "author": "potter", "body": "We chose a capped backoff over polling."},
                {"id": "c2", "author": "glazer", "body": "Looks fine. Follow-up: the second kiln is untested."},
            ],
        },
        {
            "identifier": "KILN-8",
            "title": "Buffer readings on disk",
            "state": "Done",
            "labels": ["area:sensor-feed"],
            "completed_at": "2031-03-03",
            "parent": {"identifier": "KILN-7", "title": "Reconnect the thermocouple feed"},
        },
        {"identifier": "KILN-2", "title": "Choose a serial library", "state": "Done", "completed_at": "2031-02-01"},
        {
            "identifier": "KILN-70",
            "title": "Print glaze recipe cards",
            "description": "Each recipe prints on one card.",
            "state": "Done",
            "labels": ["Recipes"],
            "completed_at": "2031-03-09",
        },
        {
            "identifier": "KILN-9",
            "title": "Alarm when the feed is silent",
            "description": "Ring the bell, and print a recipe card for the glaze at risk.",
            "state": "Todo",
            "parent": {"identifier": "KILN-7"},
            "blocked_by": [{"identifier": "KILN-2"}, {"identifier": "KILN-404"}],
        },
    ],
    "prs": [
        {
            "number": 31,
            "title": "KILN-7: reconnect with backoff",
            "url": "https://code.example/studio/kiln/pull/31",
            "body": "## Summary\nThe reader must never block the control loop.",
            "merge_sha": "9f2c41d7a0b35e8c6d1f4a7b2e5c8d0f3a6b9c12",
            "merged_at": "2031-03-04T16:00:00Z",
            "changed_files": [{"path": "feed/reader.py", "change_kind": "modified"}],
            "checks": [{"name": "tests", "conclusion": "success"}],
            "reviews": [{"reviewer": "glazer", "state": "CHANGES_REQUESTED", "disposition": "Cap the delay."}],
        },
        {"number": 40, "title": "KILN-70 cards", "changed_files": [{"path": "cards/print.py", "change_kind": "added"}]},
    ],
}


@pytest.fixture
def tracker():
    """The offline file's content, to be changed at will."""
    return copy.deepcopy(TRACKER)


@pytest.fixture
def checkout(folder):
    (folder / ".git").mkdir()
    return folder


@pytest.fixture
def store(checkout):
    return checkout / ".opensymphony" / "memory"


@pytest.fixture
def memory(store):
    store.mkdir(parents=True)
    with memfold.open(store.parent.parent) as opened:
        yield opened


@pytest.fixture
def source_file(tracker):
    """Write the tracker out as it now is."""

    def write():
        Path("issues.json").write_text(json.dumps(tracker))
        return Path("issues.json").resolve()

    return write


@pytest.fixture
def capture(memory, source_file):
    return lambda *keys, **options: memory.capture(keys, source_file=source_file(), **options)
