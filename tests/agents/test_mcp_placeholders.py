"""A model's placeholder for an optional argument counts as no argument."""

import pytest
from mcp_clients import tools_of
from support import contents, lay_out

import memfold

PLACEHOLDERS = ["", "  ", "null", "None", "undefined", " NULL ", [], [""], ["null"], [None], '["null"]', "[]", {}, '""']


@pytest.mark.parametrize("nothing", PLACEHOLDERS, ids=repr)
def test_it_counts_as_absent(folder, nothing):
    memfold.init(folder, layout="claude")
    optional = dict.fromkeys(("title", "name", "type", "tag", "why", "supersedes", "expires", "overwrite"), nothing)
    with tools_of(folder) as call:
        first, second = (call("remember", text=text, **optional) for text in ("The kiln is hot.", "Ann likes tea."))
        assert (first["id"], second["id"]) == ("the-kiln-is-hot", "ann-likes-tea")
        shown = call("show", id=first["id"], section=nothing, start=nothing)
        assert (shown["tags"], shown["body"].strip()) == ([], "The kiln is hot.")
        filters = dict.fromkeys(("k", "type", "tag", "since", "as_of", "all"), nothing)
        assert len(call("recall", query="kiln", **filters)["hits"]) == 1
        unused = dict.fromkeys(("replace", "set", "section", "supersedes", "if_hash"), nothing)
        assert call("edit", id=first["id"], append="Vent it.", **unused)["action"] == "updated"


def test_null_is_still_a_word(folder):
    lay_out(folder, {"null.md": "A null here. None there.\n"})
    with tools_of(folder) as call:
        assert call("recall", query="null")["hits"][0]["id"] == "null"
        call("edit", id="null", replace=["null", ""])
        call("edit", id="null", replace='["None", "null"]')
        assert contents(folder) == {"null.md": b"A  here. null there.\n"}
        assert call("edit", id="null", replace=["", ""], append="More.")["action"] == "updated"
        id = call("remember", text="Compare with IS.", tag=["sql", "null", ""])["id"]
        assert call("show", id=id)["tags"] == ["sql", "null"]


def test_a_verb_ignores_the_placeholders_for_the_other_verbs_arguments(folder):
    memfold.init(folder, layout="memorb")
    with tools_of(folder) as call:
        assert call("orb", verb="triage", id="", to="null", plan=None, term="")["orbs"] == []
