"""`context --issue`, and `related` by area, issue and path."""

import pytest
from support import ids, said

import memfold


@pytest.fixture
def captured(memory, tracker, capture):
    """All but KILN-9, which is yet to be done."""
    planned = tracker["issues"].pop()
    capture(since="2031-01-01")
    tracker["issues"].append(planned)
    return memory


def test_an_issue_that_is_not_captured_is_briefed_in_order_and_with_reasons(captured, source_file):
    brief = captured.context(issue="kiln-9", source_file=source_file())
    assert brief.reasons == {
        "issues/KILN-2": "blocks this issue",
        "issues/KILN-7": "the parent of this issue",
        "issues/KILN-8": "shares the parent KILN-7",
        "issues/KILN-70": "similar text",
    }
    assert brief.included == list(brief.reasons)
    assert all(
        text in brief.text for text in ("Why: blocks this issue", "second kiln is untested", "docs/sensor-feed.md")
    )
    assert "KILN-404" in said(brief)
    assert "<!--" not in brief.text


def test_a_captured_issue_needs_no_source_and_is_not_in_its_own_brief(captured):
    brief = captured.context(issue="KILN-7", path="cards")
    assert brief.reasons == {
        "issues/KILN-2": "blocks this issue",
        "issues/KILN-8": "part of this issue",
        "issues/KILN-70": "changed cards/print.py",
    }


def test_an_issue_that_is_asked_for_comes_first(captured):
    brief = captured.context(issue="KILN-7", include=["kiln-70", "KILN-500"])
    assert (next(iter(brief.reasons.items())), "KILN-500" in said(brief)) == (("issues/KILN-70", "asked for"), True)


@pytest.mark.parametrize("budget", [1, 30, 100, 200, 400])
def test_the_budget_holds_and_what_is_left_out_is_named(captured, source_file, budget):
    brief = captured.context(issue="KILN-9", source_file=source_file(), budget=budget)
    assert len(brief.text.encode()) <= 4 * budget
    assert [*brief.included, *brief.omitted] == [f"issues/KILN-{number}" for number in (2, 7, 8, 70)]


def test_what_two_capsules_share_is_said_once(memory, tracker, capture):
    tracker["issues"][1]["linked_prs"] = [31]
    tracker["prs"][0]["changed_files"] = ["feed/__init__.py"]
    capture("KILN-7")
    brief = memory.context(path="feed")
    assert (len(brief.included), brief.text.count("never block"), brief.text.count("tests: success")) == (2, 1, 2)
    assert "1 file changed: feed/__init__.py" in brief.text


def test_each_kind_of_reason_has_its_cap(memory, tracker, capture):
    done = {"labels": ["area:shelves"], "completed_at": "2031-06-01"}
    tracker["issues"] += [{"identifier": f"S-{number}", "title": f"w{number}", **done} for number in range(12)]
    capture(since="2031-06-01")
    brief = memory.context(issue="S-0")
    assert (list(brief.reasons.values()).count("in the area shelves"), len(brief.included + brief.omitted)) == (8, 11)


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"area": "Sensor Feed"}, [7, 8]),
        ({"path": "feed/"}, [7]),
        ({"path": "feed/reader.py"}, [7]),
        ({"path": "fee"}, []),
        ({"issue": "KILN-8"}, [7]),
    ],
)
def test_related_tells_what_happened_before(captured, asked, expected):
    assert ids(captured.related(**asked).hits) == [f"issues/KILN-{number}" for number in expected]


def test_an_unknown_area_names_the_known_ones(captured):
    assert "sensor feed" in said(captured.related(area="sensors"))


def test_related_takes_a_note_or_some_work_but_not_both(captured):
    for arguments in ({}, {"id": "KILN-7", "area": "recipes"}):
        with pytest.raises(memfold.UsageError):
            captured.related(**arguments)
