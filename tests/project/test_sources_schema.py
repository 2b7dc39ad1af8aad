"""The queries that are really sent, against the types that Linear publishes. See docs/contributing.md."""

import os
import re
from datetime import date
from pathlib import Path

import pytest
from project.services import selection, serving

from memfold.project.sources.collector import open_sources

pytestmark = pytest.mark.skipif(not os.environ.get("LINEAR_SDK"), reason="LINEAR_SDK names no unpacked @linear/sdk")


@pytest.fixture(scope="module")
def types():
    """`{type: {field: its TypeScript type}}`."""
    text = "".join(file.read_text("utf-8") for file in Path(os.environ["LINEAR_SDK"]).rglob("index*.d.*ts"))
    declared = re.findall(r"^type (\w+) = (?:\w+ & )*\{\n(.*?)^\};", text, re.MULTILINE | re.DOTALL)
    return {name: dict(re.findall(r"^  (\w+)\??: (.*);$", body, re.MULTILINE)) for name, body in declared}


@pytest.fixture
def sent(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path / "bin") as (linear, _):
        linear.page_size = 1
        other = linear.add("ENG-1")
        rows = {
            "labels": {"name": "a"},
            "children": other,
            "inverseRelations": {"type": "blocks", "issue": other},
            "comments": {"id": "c", "body": "", "createdAt": ""},
            "attachments": {"url": ""},
        }
        linear.add("ENG-7", **{name: [row, row] for name, row in rows.items()})
        with open_sources(None, {"linear_team": "ENG"}, source_file=None, tracker=None) as sources:
            sources.evidence("ENG-7")
            sources.finished_since(date(2026, 1, 1))
        return {request.body["query"]: request.body["variables"] for request in linear.requests}


def named(typescript):
    return re.findall(r"\w+", typescript)[-1]


def cost(types, owner, fields, declared):
    """Check every field and argument, and give the complexity in Linear's points."""
    points = 0
    for name, arguments, inner in fields:
        kind = named(types[owner][name])
        assert bool(inner) == (kind in types), f"{owner}.{name}"
        allowed = types.get(f"{owner}{name[0].upper()}{name[1:]}Args", {})
        assert {argument for argument in allowed if "InputMaybe" not in allowed[argument]} <= set(arguments)
        for argument, value in arguments.items():
            given = declared.get(value) or ("Int" if value.isdigit() else {"true": "Boolean"}[value])
            assert given.rstrip("!") == named(allowed[argument])
            assert given.endswith("!") or "InputMaybe" in allowed[argument]
        points += int(arguments.get("first", 1)) * (1 + cost(types, kind, inner, declared)) if inner else 0.1
    return points


def check_input(types, kind, value):
    assert isinstance(value, dict) == (kind in types), kind
    for name, inner in value.items() if kind in types else ():
        check_input(types, named(types[kind][name]), inner)


def test_every_query_fits_the_published_schema(types, sent):
    assert len(sent) == 7
    for query, variables in sent.items():
        declared = dict(re.findall(r"(\$\w+): ([\w!]+)", query.partition("{")[0]))
        assert set(declared) == set(re.findall(r"\$\w+", query.partition("{")[2]))
        assert cost(types, "Query", selection(query), declared) < 10_000
        for name, value in variables.items():
            check_input(types, declared[f"${name}"].rstrip("!"), value)


def test_a_wrong_field_would_be_caught(types):
    with pytest.raises(KeyError, match="milestone"):
        cost(types, "Query", selection("{ issue(id: $id) { milestone { name } } }"), {"$id": "String!"})
