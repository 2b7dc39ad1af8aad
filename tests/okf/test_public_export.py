"""`export-okf --visibility public`: nothing private gets out."""

import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import contents, lay_out, refused, said

import memfold

SECRET = (
    "---\ntitle: Harbour takeover\naliases: [Pierhead]\nid: HT7\n"
    "description: We bid for the north pier in May.\n---\nThe offer is nine.\n"
)


def public(body, header=""):
    return f"---\nvisibility: public\n{header}---\n{body}\n"


def export(memory, **options):
    memory.export_okf(visibility="public", output="out", **options)
    return {path: data.decode(errors="replace") for path, data in contents(Path("out")).items()}


def notes_in(files):
    return sorted(path for path in files if path.rpartition("/")[2] not in ("index.md", "log.md"))


class TestChoosing:
    @pytest.mark.parametrize(
        "header",
        [
            "visibility: public",
            "Visibility: PUBLIC",
            "metadata:\n  visibility: public",
            "opensymphony: {visibility: public}",
        ],
    )
    def test_only_a_marked_note_is_public(self, memory_of, header):
        assert notes_in(export(memory_of({"open.md": f"---\n{header}\n---\nHello.\n", "bid.md": SECRET}))) == [
            "open.md"
        ]

    def test_a_field_or_a_path_chooses_more(self, memory_of):
        files = {"one.md": "---\npublish: true\n---\nOne.\n", "blog/two.md": "Two.\n", "three.md": "#Share\n"}
        found = export(
            memory_of(files | {"bid.md": SECRET}), public_if=["publish=true", "tags=share"], public_path="blog/"
        )
        assert notes_in(found) == sorted(files)
        with memfold.open("out") as bundle:
            assert bundle.lint(okf=True).errors == 0

    @pytest.mark.parametrize(
        "header",
        [
            "visibility: private",
            "visibility: internal",
            "private: true",
            "visibility: private\nvisibility: public",
            "visibility: public\nopensymphony:\n  visibility: private",
            "title: Not: YAML\nvisibility: private",
            "visibility: internal\nvisibility: public",
            "visibility: [[Private]]",
            "visibility:\n  level: team",
            "visibility:private",
            "visibility\uff1aprivate",
            "private: 1",
        ],
    )
    def test_a_private_mark_wins(self, memory_of, header):
        memory = memory_of({"open.md": "Hello.\n", "bid.md": f"---\n{header}\n---\nThe offer.\n"})
        assert notes_in(export(memory, public_path="*")) == ["open.md"]

    @pytest.mark.parametrize(
        "content",
        [
            "---\nvisibility: private\n---\nNine.".encode("utf-16"),
            "---\rvisibility: private\r---\rNine.",
            "---\nvisibility: internal\nNine.",
            "<!-- draft -->\n---\nvisibility: private\n---\nNine.",
            '+++\nvisibility = "private"\n+++\nNine.',
        ],
    )
    def test_so_does_one_in_a_header_that_cannot_be_read(self, memory_of, content):
        assert notes_in(export(memory_of({"open.md": "Hello.\n", "bid.md": content}), public_path="*")) == ["open.md"]

    @pytest.mark.parametrize("text", ["---\nvisibility:\nprivate: false\n---\nHi.", "```css\nvisibility: hidden\n```"])
    def test_what_is_no_mark(self, memory_of, text):
        assert notes_in(export(memory_of({"open.md": text}), public_path="*")) == ["open.md"]

    def test_choosing_nothing_is_refused(self, memory_of):
        with refused(Path.cwd(), "nothing-public"):
            export(memory_of({"bid.md": SECRET}), public_if="publish=true")


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ("See [[bid]].", "See (private)."),
        ("See ![[bid#Price|our offer]].", "See (private)."),
        ("See [Harbour takeover](bid.md).", "See (private)."),
        ("See [this][1].\n\n[1]: bid.md", "See (private).\n\n"),
        ('See <a href="bid.md">this</a>.', "See (private)."),
        ("See [[Pierhead|our plan]].", "See (private)."),
        ("See [[diary]] and [my week](.trash/diary.md).", "See (private) and (private)."),
        ("Hi.\n\n[//]: # (the offer)\nBye.", "Hi.\n\nBye."),
        ("- Hi.\n- Nine <!--PRIVATE--> ^a1\n  million\n- Bye.", "- Hi.\n- Bye."),
        ("Type `<!-- private -->` to hide a line.", "Type `<!-- private -->` to hide a line."),
        ("Read:\n- [[bid]]\n- a book", "Read:\n- a book"),
        ("After [ENG-6: Pier survey](/issues/ENG-6.md).", "After ENG-6."),
        ("See [[Not yet]] and [notes](../elsewhere/n.md).", "See Not yet and notes."),
        ("Hi.<!-- Harbour takeover -->\n%% [[bid]] ![[plan.png]] %%\nBye.", "Hi.\nBye."),
    ],
)
def test_what_leads_to_a_private_note_is_removed(memory_of, written, left):
    capsule = "---\nissue: ENG-6\ntitle: 'ENG-6: Pier survey'\n---\n"
    others = {"bid.md": SECRET, "issues/ENG-6.md": capsule, "plan.png": b"x", ".trash/diary.md": "Tired."}
    files = export(memory_of({"open.md": public(written)} | others))
    assert notes_in(files) == ["open.md"]
    assert files["open.md"].endswith(f"---\n{left}\n")


def test_a_header_loses_what_is_private_and_keeps_the_rest(memory_of):
    header = (
        '# about the Harbour takeover\nsee: ["[[bid]]", a book]\nsupersedes: /bid.md\nsource: /home/kim/notes.txt\n'
        "parent: {issue: ENG-6, title: Harbour takeover}\nworkpad: linear:comment:77\n"
        "source_refs: [{kind: linear_comment, id: c77}, {kind: github_pr, id: '31'}]\n"
    )
    export(memory_of({"open.md": public("Hello.", header), "bid.md": SECRET}))
    with memfold.open("out") as bundle:
        assert bundle.show("open").frontmatter == {
            "type": "note",
            "title": "open",
            "description": "Hello.",
            "visibility": "public",
            "see": ["a book"],
            "parent": {"issue": "ENG-6"},
            "source_refs": [{"kind": "github_pr", "id": "31"}],
        }
    assert "Harbour" not in Path("out/open.md").read_text()


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ('title: "About [[bid|the offer]]"\ntype: "[[bid|offer]]"\n', "Hello."),
        ("", "# About [[bid|the offer]]"),
        ("", "# [Harbour takeover](bid.md)"),
        ("", "# The offer <!-- private -->"),
        ('description: "Hi <!-- offer --> %% offer %%"\nsum: offer # <!-- private -->\n', "Hello."),
        ("sources: [{title: The offer, resource: /bid.md}]\n", "Hello."),
        ("scope_refs: [{kind: work_item, id: ENG-6, label: Harbour takeover}]\n", "Hello."),
        ("issue: ENG-7\n", "## Decisions and actions\n\n- kim: the offer\n\n## Outcome\n\nDone."),
        ("# ![[plan.png]]\n", "![[plan.png]] <!-- private -->"),
        ('source_refs: [{kind: snapshot, id: s1, url: "[[plan.png]]"}]\n', "Hello."),
        ("", "[Earlier](old.markdown)"),
    ],
)
def test_nothing_that_was_removed_comes_back_as_a_field_or_an_attachment(memory_of, header, body):
    others = {"bid.md": SECRET, "plan.png": "offer", "old.markdown": "---\nvisibility: private\n---\noffer"}
    files = export(memory_of({"open.md": public(body, header)} | others))
    assert notes_in(files) == ["open.md"]
    assert not any(word in str(files).lower() for word in ("offer", "harbour"))


def test_only_the_attachments_of_public_notes_are_carried(memory_of):
    files = {
        "open.md": public("![[view.png]]", "# a comment\ncover: [[top.png]]\n"),
        "bid.md": SECRET + "![[plan.png]]\n",
    }
    found = export(memory_of(files | dict.fromkeys(["view.png", "top.png", "plan.png", "loose.pdf"], b"\x00")))
    assert notes_in(found) == ["open.md", "top.png", "view.png"]


def test_the_index_and_log_are_new(folder):
    memfold.init(folder, layout="agent-vault")
    with memfold.open(folder) as memory:
        memory.remember("The ferry leaves at nine.", title="Ferry times", visibility="public", reason="told by the spy")
        memory.remember("We bid in May.", title="Harbour takeover")
        files = export(memory)
    assert "[Ferry times]" in files["log.md"]
    assert not any(word in text for word in ("arbour", "spy", "bid") for text in files.values())


@pytest.mark.parametrize(
    "leak",
    [
        "The Harbour takeover is on.",
        "```\nopen harbour-takeover\n```",
        "the HARBOUR\ntakeover",
        "`cat deals/bid.md`",
        "[web](https://example.org/?q=Harbour%20takeover)",
        "We bid for the north pier in May.",
        "`linear:comment:77`",
        "Pierhead is on.",
        "Ticket HT7.",
        "/mnt/c/Users/kim",
        "<!-- never closed",
        "Save 50%% now. %% a comment %%",
        r"`.opensymphony\memory\issues\X.md`",
        "    /Users/kim/notes",
        r"`C:\Users\kim`",
    ],
)
def test_the_last_scan_fails_the_export_with_file_and_line(memory_of, leak):
    memory = memory_of({"open.md": public(f"Hello.\n\n{leak}"), "deals/bid.md": SECRET})
    with refused(Path.cwd(), "private-leak", f"open.md:{6 + leak.startswith('```')} "):
        export(memory)
    assert os.listdir() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_attachments_are_scanned_too(memory_of, encoding):
    drawing = "<svg>\nHarbour takeover</svg>".encode(encoding)
    memory = memory_of({"open.md": public("![[a.svg]]"), "a.svg": drawing, "bid.md": SECRET})
    with refused(Path.cwd(), "private-leak", "a.svg:2"):
        export(memory)


def test_each_of_many_finds_has_its_line(memory_of):
    names = [f"Lot{number}" for number in range(7)]
    memory = memory_of({"open.md": public("\n".join(names))} | {f"{name}.md": "" for name in names})
    with refused(Path.cwd(), "private-leak", "`Lot6` .open.md:10"):
        export(memory)


def test_a_name_can_be_allowed(memory_of, cli, folder):
    memory = memory_of({"open.md": public("Kiln day."), "Kiln.md": "Cone six is the usual firing.\n"})
    with refused(Path.cwd(), "private-leak", "export again with: `allow`=Kiln$"):
        export(memory)
    assert "with: --allow=Kiln\n" in cli("export-okf", "--visibility", "public", "--store", folder).err
    assert "Kiln day." in export(memory, allow="kiln")["open.md"]


def test_an_ordinary_word_that_names_a_private_note_only_warns(memory_of):
    memory = memory_of({"open.md": public("Send us ideas."), "ideas.md": "A glass roof for the shed.\n"})
    assert "`ideas` (open.md:4)" in said(memory.export_okf(visibility="public", output="out"))


@pytest.mark.parametrize("text", ["Books are heavy.", "## Books", "# My Best Books", "Shelves hold Books."])
def test_so_does_an_everyday_word_with_a_capital(memory_of, text):
    memory = memory_of({"open.md": public(text), "Books.md": "To read: the glaze atlas.\n"})
    assert "`Books` (open.md:4)" in said(memory.export_okf(visibility="public", output="out"))


@pytest.mark.parametrize(
    "text", ["- Books", "See `Books` for more.", "Open Books.md now.", "[Books](https://a.example)"]
)
def test_an_everyday_word_fails_where_it_stands_as_a_name(memory_of, text):
    memory = memory_of({"open.md": public(f"Hello.\n\n{text}"), "Books.md": "To read: the glaze atlas.\n"})
    with refused(Path.cwd(), "private-leak", "open.md:6 .*`allow`=Books"):
        export(memory)


DENIAL = {"memory.yaml": "redaction: {deny_patterns: [Project Ember, acme_corp]}\n"}


def test_denied_text_is_redacted_in_any_spelling(memory_of):
    body = "# Project Ember\n\nFor project\n**ember**, acme\\_corp and <https://a.example/project-ember>."
    files = export(memory_of({"open.md": public(body, "tags: [project-ember]\nweight: 7\n")} | DENIAL))
    assert "weight: 7\n" in files["open.md"]
    assert "For [redacted]" in files["open.md"]
    assert not any(word in str(files).lower() for word in ("ember", "acme"))


@pytest.mark.parametrize(
    "files",
    [
        {"project-ember.md": public("Hello.")},
        {"open.md": public("![[a.svg]]"), "a.svg": "<svg>Project Ember</svg>"},
        {"open.md": public("Project&#32;Ember")},
    ],
)
def test_denied_text_that_cannot_be_redacted_fails_the_export(memory_of, files):
    with refused(Path.cwd(), "private-leak", "deny list of memory.yaml"):
        export(memory_of(files | DENIAL), allow="Project Ember")


SPELLINGS = {"memory.yaml": "redaction: {deny_patterns: [Acme Corp, O'Neil, 客戶甲, Zoë Straße, R&D, C++, act]}\n"}


@pytest.mark.parametrize(
    "spelling",
    [
        *("O\u2019Neil", "ONeil", "Acme\n> Corp", "Acme.Corp", "AcmeCorp", "\uff21cme Corp", "Ac\u00adme Corp"),
        *("客户甲", "客\n> 戶甲", "Zoe Strasse", "Zoe\u0308 Straße", "R & D", "C\\+\\+"),
    ],
)
def test_punctuation_accents_and_script_hide_no_denied_text(memory_of, spelling):
    memory = memory_of({"open.md": public(f"Hello.\n\n> Grüße… {spelling}, twice: {spelling}")} | SPELLINGS)
    assert "`[redacted]` in 2 places" in said(memory.export_okf(visibility="public", output="out"))
    assert Path("out/open.md").read_text(encoding="utf-8").endswith("> Grüße… [redacted], twice: [redacted]\n")


def test_the_last_scan_knows_those_spellings_too(memory_of):
    memory = memory_of({"open.md": public("![[a.svg]]"), "a.svg": "<svg>\n客户甲</svg>"} | SPELLINGS)
    with refused(Path.cwd(), "private-leak", "a.svg:2 .*deny list of memory.yaml"):
        export(memory)


def test_words_that_only_share_letters_with_denied_text_stay(memory_of):
    body = "A word for your dog, in C. Acme [redacted] Corp."
    result = memory_of({"open.md": public(body)} | SPELLINGS).export_okf(visibility="public", output="out")
    assert (body in Path("out/open.md").read_text(), result.warnings) == (True, [])


@pytest.mark.parametrize("settings", ["a: 1\n---\nb: 2\n", "areas: [a]\n", "areas: [a]\nredaction: {}\n", b"\xff"])
def test_another_programs_memory_yaml_stops_nothing(memory_of, settings):
    assert notes_in(export(memory_of({"open.md": public("Hello."), "memory.yaml": settings}))) == ["open.md"]


@pytest.mark.parametrize(
    "settings", ["redaction: {deny_patterns: [Ember", "redaction: [Ember]", DENIAL["memory.yaml"].encode("utf-16")]
)
def test_a_denial_that_cannot_be_read_stops_the_export(memory_of, settings):
    memory = memory_of({"open.md": public("Hello."), "memory.yaml": settings})
    with refused(Path.cwd(), "bad-config", "the file may list text to redact"):
        export(memory)


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "tiered", "memorb"])
def test_the_folder_that_a_converted_note_left_is_not_named(memory_of, layout):
    moved = memory_of({"Clients/Pierhead-Merger/tip.md": public("Oil the hinge.")}).migrate(to=layout, output="new")
    with memfold.open(moved.path) as memory:
        files = export(memory)
    assert "Oil the hinge." in str(files)
    assert "migrated_from" not in str(files)


MARKERS = {place: f"zq{number}x{place}" for number, place in enumerate(["id", "title", "about", "body", "file", "tag"])}
MENTIONS = st.sampled_from(
    ["[[{id}]]", "[[{id}|{title}]]", "![[{id}#{body}]]", "[{title}](vault/{id}.md)", "{title}", "{about}", "vault/{id}"]
)
PLACES = st.sampled_from(
    ["{}", "- {}", "`{}`", "```\n{}\n```", "<!-- {} -->", "%% {} %%", "# {}", "| {} |\n|---|", "> {}", "<b>{}</b>"]
)


@pytest.mark.slow
@given(
    layout=st.sampled_from(["plain", "okf", "claude"]),
    body=st.lists(st.tuples(PLACES, MENTIONS), max_size=3),
    header=st.lists(
        st.tuples(st.sampled_from(['see: "{}"', 'description: "{}"', "# {}", 'a: {{b: ["{}"]}}']), MENTIONS), max_size=2
    ),
)
def test_no_marker_planted_in_a_private_place_gets_out(layout, body, header):
    def written(pairs):
        return "".join(place.format(mention.format(**MARKERS)) + "\n\n" for place, mention in pairs)

    private = (
        "---\ntitle: {title}\ndescription: {about}\ntags: [{tag}]\ndate: 2031-03-04\n---\n{body} ![[{file}.png]]\n"
    )
    files = {
        "vault/{id}.md": private,
        "vault/{file}.png": "{body}",
        "MEMORY.md" if layout == "claude" else "index.md": "{body}\n- [{title}](vault/{id}.md) - {about}\n",
        "log.md": "## 2031-03-04\n* **Create** [{title}](vault/{id}.md) {body}\n",
    }
    with tempfile.TemporaryDirectory() as scratch:
        store = lay_out(Path(scratch, "store"), {k.format(**MARKERS): v.format(**MARKERS) for k, v in files.items()})
        lay_out(store, {"open.md": public("Hello.\n\n" + written(body), written(header))})
        with memfold.open(store, layout=layout) as memory:
            try:
                memory.export_okf(visibility="public", output=Path(scratch, "out"))
                outcome = "exported"
            except memfold.MemfoldError as error:
                outcome = error.code
        out = contents(Path(scratch, "out"))
    # Comments go, and so do links, unless they are shown as code. Any other mention is the author's to reword.
    shown = [(place, mention) for place, mention in body if not place.startswith(("%%", "<!"))]
    stays = any("`" in place or "[" not in mention for place, mention in shown)
    assert (outcome, bool(out)) == (("private-leak", False) if stays else ("exported", True))
    assert "zq" not in repr(out)
