"""The passages that `recall` returns, their budget, and its pages."""

import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp_clients import tools_of
from support import lay_out

import memfold
from memfold.markdown.blocks import Blocks

FILLER = "".join(f"- Shelf {number} holds the same plain mugs as it did last year.\n" for number in range(30))
PROSE = "The studio is swept every evening, and the floor is mopped once a week.\n\n" * 12


def passages(folder, text, query="heron", **options):
    with memfold.open(lay_out(folder, {"note.md": text})) as memory:
        return [(each.line, each.text) for hit in memory.recall(query, **options).hits for each in hit.passages]


@pytest.mark.parametrize(
    ("before", "line", "needed"),
    [
        (f"Out of scope:\n\n{FILLER}", "- The heron logo.", ["Out of scope:"]),
        (f"Out of scope:\n{FILLER}", "- The heron logo.", ["Out of scope:"]),
        (f"In scope:\n{FILLER}Out of scope:\n{FILLER}".replace("- ", ""), "The heron logo.", ["Out of scope:"]),
        (f"{'It is swept. ' * 30}Not these:{' ' * 700}\n{FILLER}", "- The heron logo.", ["Not these:"]),
        (f"**Rejected**\n{FILLER}", "- The heron logo.", ["**Rejected**"]),
        (f"不做：\n\n{FILLER}", "- The heron logo.", ["不做："]),
        (f"We will never\ndo any of these.\n\n{FILLER}", "7. The heron logo.", ["do any of these."]),
        (f"- Dropped\n{FILLER.replace('- ', '  - ')}", "  - The heron logo.", ["- Dropped"]),
        (f"> [!warning] Never\n{FILLER.replace('- ', '> - ')}", "> - Feed the heron.", ["> [!warning] Never"]),
        (f"## Dropped\n\n{PROSE}### Signs\n\n{PROSE}", "The heron logo.", ["## Dropped", "### Signs"]),
        (f"Dropped\n-------\n\n{PROSE}", "The heron logo.", ["Dropped"]),
        (
            "| bird | seen |\n|---|---|\n" + "| a sparrow on the roof | daily |\n" * 30,
            "| heron | never |",
            ["| bird | seen |"],
        ),
        (
            "Never run this:\n\n```sh\n" + "# count all the sparrows on the roof\n" * 40,
            "feed heron",
            ["Never run this:", "```sh"],
        ),
    ],
)
def test_a_passage_comes_with_what_gives_it_meaning(folder, before, line, needed):
    shown = "\n".join(text for _, text in passages(folder, f"{PROSE}{before}{line}\n", budget=60))
    assert {line, *needed} <= set(shown.split("\n"))
    assert "mugs" * 20 not in shown
    assert len(shown.encode()) <= 240


def test_an_item_is_left_out_if_its_lead_in_does_not_fit(folder):
    text = f"{PROSE}These are all out of scope for the spring sale, and must not be printed:\n\n{FILLER}- Heron.\n"
    assert passages(folder, text, budget=10, k=1) == []
    with memfold.open(folder) as memory:
        assert memory.recall("heron", budget=10).hits[0].snippet.endswith("must not be printed: … - Heron.")


def test_the_next_topic_is_not_started(folder):
    for following in ("Can we pay by cheque?\n\nNo.", f"We will do none of these.\n\n{FILLER}"):
        assert passages(folder, f"# Notes\n\nThe heron is fed.\n\n{following}\n\n{PROSE}")[-1][1].endswith("is fed.")


def test_a_heading_that_matches_brings_the_text_under_it(folder):
    [(line, text)] = passages(folder, f"{PROSE}## Heron\n\nIt comes at dawn.\n\n## Fox\n\nIt comes at dusk.\n")
    assert (line, text) == (25, "## Heron\n\nIt comes at dawn.")


def test_the_reply_comes_with_the_question_that_matches(folder):
    chat = "Ana: The glaze is nearly dry, so we can load the shelves tonight.\n" * 20
    shown = passages(folder, f"{chat}Ana: Where did the heron go?\nBo: Up the river, to the old mill.\n{chat}")
    assert "Bo: Up the river, to the old mill." in shown[0][1]


def test_a_short_note_comes_whole(folder):
    body = "Cover the pond.\n\n**Why:** a heron took the fish.\n\n**How to apply:** use the green net."
    assert passages(folder, f"---\ntype: feedback\n---\n\n{body}\n") == [(5, body)]


def test_a_field_is_a_passage(folder):
    assert passages(folder, f"---\nseen: 2\nbird:\n  - heron\n---\n{PROSE}") == [(3, "bird:\n  - heron")]


def test_a_very_long_line_gives_its_best_sentences(folder):
    long = PROSE.replace("\n\n", " ") * 3
    [speaker, (_, text)] = passages(folder, f"**Ana:** {long}A heron took the fish. {long}\n")
    assert speaker == (1, "**Ana:**")
    assert "A heron took the fish." in text
    assert (text[:4], text[-1], len(text) < 700) == ("The ", ".", True)


def test_comments_and_conflicts_are_not_shown(folder):
    text = "A heron came.\n<!-- hidden\nremark -->\nIt left.\n<<<<<<< a\nheron one\n=======\nheron two\n>>>>>>> b\n"
    assert passages(folder, text) == [(1, "A heron came."), (4, "It left.")]


@pytest.mark.parametrize(
    "text",
    [
        "The heron came <!-- zq --> to the pond %% zq %% at noon.",
        "The heron came to the pond. <!-- zq\nzq -->",
        "The heron came to the pond.\n<!-- zq\nzq\nzq --> It left.",
        "<!--\n" + "zq remark\n" * 600 + "zq:\n-->\n- The heron came to the pond.",
        f"<!--\n## zq\n\n-->\n\n{PROSE}The heron came to the pond.",
        f"## Birds %% zq %%\n\n{PROSE}The heron came to the pond.",
        "The heron came to the pond.\n\0\n<!-- zq -->\u3000<!-- zq -->\u3000",
    ],
    ids=range(7),
)
def test_no_form_of_comment_is_quoted(folder, cli, text):
    with memfold.open(lay_out(folder, {"heron.md": text})) as memory:
        [hit], [without_passages] = memory.recall("heron pond").hits, memory.recall("heron pond", budget=1).hits
    assert all(each.text in text.replace("\0", "\ufffd") for each in hit.passages)
    for shown in (str(hit.passages), hit.snippet, without_passages.snippet, offered(cli, folder)):
        assert ("The heron came" in shown, "zq" in shown) == (True, False)


def offered(cli, folder, *options):
    event = json.dumps({"session_id": "one", "prompt": "tell me about the heron pond"})
    return cli("hook", "prompt", "--store", folder, *options, stdin=event).out


def test_a_comment_in_code_is_text(folder, cli):
    text = "The heron pond page:\n\n```html\n<!-- keep -->\n```\n\nOpen one with `<!--` first."
    assert passages(folder, f"<!-- remark -->\n{text}") == [(2, text)]
    assert "` first." in offered(cli, folder)


def test_the_hook_stops_at_an_unclosed_comment(folder, cli):
    assert passages(folder, "The heron pond is full.\n\n<!-- zq\n\nzq heron")
    shown = offered(cli, folder)
    assert ("is full" in shown, "zq" in shown) == (True, False)


def test_an_entry_comes_with_its_lead_in_and_heading(folder, cli):
    lay_out(folder, {"MEMORY.md": "# Memory\n\n## Garden <!-- zq -->\n\nOut of scope:\n\n- Mugs\n- The heron pond\n"})
    with memfold.open(folder, layout="tiered") as memory:
        [hit], [without_passages] = memory.recall("heron").hits, memory.recall("heron", budget=1).hits
    assert [(each.line, each.text) for each in hit.passages] == [(5, "Out of scope:"), (8, "- The heron pond")]
    assert without_passages.snippet == "Out of scope: … - The heron pond"
    assert r"## Garden\n  Out of scope:\n  - The heron pond" in offered(cli, folder, "--layout", "tiered")


@pytest.mark.parametrize("line", ["- an item", "  - an item", "| a | row |", "A line.", ""])
def test_a_long_list_is_not_read_again_for_each_of_its_lines(line):
    class Counted(list):
        reads = 0

        def __getitem__(self, at):
            self.reads += 1
            return super().__getitem__(at)

    lines = Counted(["Out of scope:", *[line] * 2000, *[line or "- an item"] * 100])
    blocks = Blocks(lines)
    assert all(0 in blocks.context_of(range(at, at + 1)) for at in range(2100, 2000, -1))
    assert lines.reads < 20 * len(lines)


def test_a_file_from_windows_gives_the_same_passages(folder):
    text = f"---\ntype: fact\n---\n{PROSE}Out of scope:\n\n{FILLER}- The heron\n  logo.\n"
    assert passages(folder, "\ufeff" + text.replace("\n", "\r\n")) == passages(folder, text)


LINES = [
    "",
    "",
    "# Birds",
    "## heron",
    "- heron",
    "  - heron 鷺",
    "Seen:",
    "| heron | b |",
    "```",
    "---",
    "> heron",
    "<!-- x -->",
    "heron? " * 300,
    "plain words " * 9,
]


@pytest.mark.slow
@given(st.lists(st.sampled_from(LINES), max_size=40), st.integers(1, 400))
def test_passages_are_as_written_in_order_and_within_the_budget(folder, lines, budget):
    found, end = passages(folder, "\n".join(["Notes.", *lines]), budget=budget), 0
    for line, text in found:
        written = "\n".join(["Notes.", *lines][line - 1 :][: text.count("\n") + 1])
        assert text in written
        assert line > end
        end = line + text.count("\n")
    assert sum(len(text.encode()) for _, text in found) <= 4 * budget


@pytest.fixture
def many(folder):
    random, words = Random(1), ["heron", "pond", "net", "fish", "reed", "mud", "stone", "dawn"]
    notes = {f"{number}.md": " ".join(random.choices(words, k=random.randint(3, 60))) for number in range(150)}
    with memfold.open(lay_out(folder, notes)) as memory:
        yield memory


def test_pages_neither_overlap_nor_skip(many):
    whole = many.recall("heron pond net", k=200).hits
    paged = [hit for offset in range(0, 154, 7) for hit in many.recall("heron pond net", k=7, offset=offset).hits]
    assert [(hit.id, hit.score) for hit in paged] == [(hit.id, hit.score) for hit in whole]
    assert [hit.score for hit in whole] == sorted((hit.score for hit in whole), reverse=True)
    assert len({hit.id for hit in whole}) == len(whole) > 140


def test_a_budget_alone_decides_how_many_hits_there_are(many):
    order = [hit.id for hit in many.recall("heron pond", k=100).hits]
    small, large = many.recall("heron pond", budget=150), many.recall("heron pond", budget=2000)
    assert 1 <= len(small.hits) < 10 < len(large.hits)
    assert all(hit.passages for hit in small.hits + large.hits)
    following = many.recall("heron pond", budget=150, offset=len(small.hits)).hits
    assert small.more
    assert [hit.id for hit in small.hits + following] == order[: len(small.hits + following)]
    assert len(many.recall("heron pond", budget=150, k=12).hits) == 12
    with pytest.raises(memfold.MemfoldError, match="1 or more"):
        many.recall("heron", budget=0)


def test_the_command_line_prints_passages_and_mcp_sends_them_once(folder, cli):
    lay_out(folder, {"pond.md": f"# Pond\n\n{PROSE}## Visitors\n\nA heron came.\nIt left at noon.\n"})
    lines = cli("recall", "heron", "--store", folder).out.splitlines()
    assert lines[1:] == ["  27: ## Visitors", "      A heron came.", "      It left at noon."]
    with tools_of(folder) as tools:
        assert json.dumps(tools("recall", query="heron")).count("A heron came.") == 1


def test_a_secret_is_redacted_before_a_passage_is_cut_for_a_model(folder):
    key = (
        "-----BEGIN RSA PRIVATE KEY-----\n" + "MIIEowIBAAKCAQEAq7Zx9kPq2LmN8vRt4WbYc6HdJf3GsUa1TeXo5ViKn0BwQz7r\n" * 25
    )
    with tools_of(lay_out(folder, {"key.md": f"{key}-----END RSA PRIVATE KEY-----\nThe heron key.\n"})) as tools:
        sent = json.dumps(tools("recall", query="heron"))
    assert ("The heron key." in sent, "MIIEow" in sent) == (True, False)


def test_the_name_of_an_older_version_is_shown_only_for_words_that_the_text_lacks(tmp_path):
    text = '---\nsupersedes: "[[heron-logo-in-grey]]"\n---\nThe heron logo is blue.\n'
    assert passages(tmp_path, text, "heron logo") == [(4, "The heron logo is blue.")]
    assert "in-grey" in passages(tmp_path, text, "grey")[0][1]


def test_among_many_notes_that_tie_the_order_of_indexing_does_not_matter(memory_of, folder):
    memory = memory_of({f"n{number}.md": "The tile is amber.\n" for number in range(50, 90)})
    memory.recall("amber")
    lay_out(folder, {f"n{number}.md": "The tile is amber.\n" for number in range(10, 50)})
    assert [hit.id for hit in memory.recall("amber", k=3).hits] == ["n10", "n11", "n12"]
