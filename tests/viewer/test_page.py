"""`page`: one note, rendered."""

from contextlib import ExitStack, closing
from functools import partial
from html.parser import HTMLParser

import pytest
from support import contents, ids, lay_out, refused, said

import memfold
from memfold.server.viewer.page import page
from memfold.store.session import Call, Session


@pytest.fixture
def pages_of(folder):
    with ExitStack() as opened:
        yield lambda files, layout=None: partial(
            page, Call(opened.enter_context(closing(Session(lay_out(folder, files), layout))))
        )


def elements(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def hrefs(html):
    return [attributes.get("href") for tag, attributes in elements(html) if tag == "a"]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["clean", "bom-crlf"])
def test_a_note_has_its_text_fields_and_backlinks(pages_of, folder, saved):
    text = '---\ntype: tree\ntags: [fruit]\nrow: 007\nsoil:\n  kind: loam\ndome: "[[Dome|the dome]]"\n---\n'
    text += "# Pear\n\nA *pear*.\n"
    shown = pages_of({"pear.md": saved(text), "Dome.md": "Warm.\n\nIt holds the [[pear|**pears**]].\n"})("pear")
    assert (shown.title, shown.type, shown.tags, shown.status) == ("Pear", "tree", ["fruit"], "current")
    assert shown.html == "<p>A <em>pear</em>.</p>\n"
    assert shown.text == saved(text).removeprefix("\ufeff")
    assert [(each.name, each.values[0].text, each.values[0].href) for each in shown.fields[2:]] == [
        ("row", "007", None),
        ("soil.kind", "loam", None),
        ("dome", "the dome", "#/notes/Dome"),
    ]
    assert [(each.id, each.excerpt) for each in shown.backlinks] == [("Dome", "It holds the pears.")]
    with memfold.open(folder) as memory:
        assert shown.hash == memory.show("pear").hash


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("[[Ice well]]", ["#/notes/water%2FIce%20well"]),
        ("![[Ice well]]", ["#/notes/water%2FIce%20well"]),
        ("[[ice well#Daily yield|the well]]", ["#/notes/water%2FIce%20well?at=Daily+yield"]),
        ("[well](water/Ice%20well.md)", ["#/notes/water%2FIce%20well"]),
        ("| a |\n|---|\n| [[Ice well\\|well]] |", ["#/notes/water%2FIce%20well"]),
        ("[up](#top)", ["#/notes/pear?at=top"]),
        ("[[No such & note]]", ["#/search?q=No+such+%26+note"]),
        ("<https://example.com/a?b=1>", ["https://example.com/a?b=1"]),
        ("[out](../elsewhere.md)", [None]),
        ("`[[Ice well]]` %% [[Ice well]] %% <!-- [[Ice well]] -->", []),
    ],
)
def test_links_lead_into_the_viewer(pages_of, written, expected):
    assert hrefs(pages_of({"pear.md": written, "water/Ice well.md": "Cold.\n"})("pear").html) == expected


@pytest.mark.parametrize(("layout", "link"), [("serena", "mem:water/well"), ("basic-memory", "memory://water/well")])
@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("See {0}.", "{0}"),
        ("See `{0}`.", "<code>{0}</code>"),
        ("<{0}>", "{0}"),
        ("[it]({0})", "it"),
        ("[{0}]({0})", "{0}"),
        ("[it]\n\n[it]: {0}", "it"),
        ("[[{0}|it]] and `read {0}`\n\n```\n{0}\n```", "it"),
    ],
)
def test_a_layouts_own_links_lead_into_the_viewer(pages_of, layout, link, written, label):
    html = pages_of({"trees/pear.md": written.format(link), "water/well.md": "Cold.\n"}, layout)("trees/pear").html
    assert hrefs(html) == ["#/notes/water%2Fwell"]
    assert (f">{label.format(link)}</a>" in html, "wiki:" in html) == (True, False)


@pytest.mark.parametrize(
    "written",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        '<img alt="a>b" src="https://example.com/x.png">',
        "![x](https://example.com/x.png) ![x](//example.com/x.png)",
        '<a href="javascript:alert(1)" onclick="alert(1)">x</a> [x](JaVa&#x09;ScRiPt:alert(1))',
        "[x](data:text/html,hello) [x](/api/v1/notes) [x](//example.com)",
        '<svg onload="alert(1)"></svg><iframe src="https://example.com"></iframe><style>*{color:red}</style>',
        '<div id="main" class="toast" style="color:red">x</div><form action="/"><input autofocus></form>',
        '[[x|<img src=x onerror=alert(1)>]] [[x" onclick="alert(1)]]',
    ],
)
def test_nothing_in_a_note_runs_or_loads(pages_of, written):
    html = pages_of({"pear.md": f"Pears.\n\n{written}\n"})("pear").html
    assert "Pears." in html
    for tag, attributes in elements(html):
        assert tag in ("p", "a", "span", "div", "img")
        assert attributes.keys() <= {"href", "rel", "class", "id", "alt"}
        assert attributes.get("href", "#/").startswith(("#/", "https://example.com/x.png"))
        assert attributes.get("class") in (None, "", "unloaded")
        assert attributes.get("id") != "main"


def test_what_only_looks_like_html_stays_text(pages_of):
    assert "run &lt;path&gt; now" in pages_of({"pear.md": "Then run <path> now.\n"})("pear").html


def test_only_the_stores_own_pictures_are_shown(pages_of, folder):
    (folder.parent / "outside.png").write_bytes(b"outside")
    text = "![[leaf.png]] ![bud](pictures/leaf.png) ![away](../outside.png)\n"
    html = pages_of({"pear.md": text, "pictures/leaf.png": b"leaf"})("pear").html
    assert [each["src"] for tag, each in elements(html) if tag == "img"] == ["data:image/png;base64,bGVhZg=="] * 2
    assert '<span class="unloaded">away</span>' in html


@pytest.mark.parametrize("layout", ["plain", "claude", "okf", "tiered"])
def test_versions_are_listed_both_ways(pages_of, folder, cli, layout):
    cli.json("init", folder, "--layout", layout)
    with memfold.open(folder, layout=layout) as memory:
        chain = [memory.remember("Water the pears at noon.").id]
        for text in ("Water the pears at dawn.", "Water the pears by probe."):
            chain.append(memory.remember(text, supersedes=chain[-1]).id)
    pages = list(map(pages_of({}, layout), chain))
    first, middle, last = ids(pages)
    assert [(ids(each.earlier), each.status, ids(each.later)) for each in pages] == [
        ([], "superseded", [middle, last]),
        ([first], "superseded", [last]),
        ([first, middle], "current", []),
    ]


def test_an_entry_is_a_page_of_its_own(pages_of):
    files = {
        "MEMORY.md": "# Memory\n\n- Pears need **warmth**. ^pears\n- Plums do not. ^plums\n",
        "memory/2031-03-01.md": "- Read [[MEMORY#^pears]] again.\n",
    }
    pages = pages_of(files, "tiered")
    entry = pages("MEMORY#^pears")
    assert (entry.html, entry.text) == ("<p>Pears need <strong>warmth</strong>.</p>\n", "- Pears need **warmth**.")
    assert (ids(entry.backlinks), pages("MEMORY#^plums").backlinks) == (["memory/2031-03-01"], [])
    assert ids(pages("MEMORY").entries) == ["MEMORY#^pears", "MEMORY#^plums"]
    assert "^" not in pages("MEMORY").html
    assert hrefs(pages("memory/2031-03-01").html) == ["#/notes/MEMORY%23%5Epears"]


def test_an_old_id_follows_a_move(pages_of, folder):
    pages = pages_of({"pear.md": "A tree.\n"})
    with memfold.open(folder) as memory:
        memory.move("pear", "trees/conference")
    assert pages("pear").id == "trees/conference"
    assert "was moved" in said(pages("pear"))
    with refused(folder, "not-found"):
        pages("plum")


def test_a_reading_is_not_counted(pages_of, folder, cli):
    cli.json("init", folder, "--layout", "memorb")
    pages = pages_of({"memorbs/Long-Term/Projects/pear.md": "---\nrecall_count: 0\n---\nA tree.\n"})
    before = contents(folder)
    assert pages("pear").html == "<p>A tree.</p>\n"
    assert contents(folder) == before
    cli.json("show", "pear", "--store", folder)
    assert contents(folder) != before


def test_a_note_that_is_not_utf8_is_shown_but_not_editable(pages_of):
    shown = pages_of({"pear.md": b"Poire m\xfbre.\n"})("pear")
    assert (shown.html, shown.is_editable) == ("<p>Poire m\ufffdre.</p>\n", False)
    assert "not UTF-8" in said(shown)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("> [!TIP]\n> Prune.", '<blockquote class="callout good"><div class="callout-title">Tip</div><p>Prune.</p>'),
        (
            "> [!faq]+ *Why*\n>\n> Frost.",
            '<details open=""><summary class="callout-title"><em>Why</em></summary><p>Frost.',
        ),
        ("> [!info]- A\n> b\n\nAfter.", "</details></blockquote>\n<p>After.</p>"),
        ("==a *b*== but `==c==` and 1 == 2 == 3", "<mark>a <em>b</em></mark> but <code>==c==</code> and 1 == 2 == 3"),
        ("**注意：**这里", "<strong>注意：</strong>这里"),
        ("见**https://example.com/~a**，然后", ">https://example.com/~a</a></strong>，然后"),
        ("(See https://example.com/a_(b).)", ">https://example.com/a_(b)</a>.)"),
        ("From ~5 to 6~7, not ~~8~~.", "From ~5 to 6~7, not <del>8</del>."),
        ("Pears.[^a]\n\n[^a]: Ripe.", '<li id="at-fn-a">\n<p>Ripe.</p>'),
        ("- [x] Pruned", '<span class="task done">☑</span> Pruned'),
    ],
)
def test_obsidians_marks_are_rendered(pages_of, written, expected):
    assert expected in pages_of({"pear.md": written})("pear").html
