"""A private passage of a public note shows through no exit, however it is marked."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import contents, refused, said

import memfold
from memfold.disclosure.public import PublicView
from memfold.markdown.note import Note

HEADER = "---\nvisibility: public\n---\n"

# In each, `zq` words are private and `open` words are not.
MARKED = [
    "open1\n\n<!-- private -->\nzq\n\n## zq\n\nzq",
    "open1\n\n<!-- private -->\n\nzq\n\n<!-- /private -->\n\nopen2",
    "open1\n<!-- private:start -->\nzq\n\nzq",
    "open1\n<!-- private:start -->\nzq\n<!-- private:end -->\nopen2",
    "open1 <!--BEGIN PRIVATE-->zq<!-- End Private --> open2",
    "open1\n\nzq <!-- private:start rates -->\n\nzq\n\n<!-- private:end rates -->\n\nopen2",
    "open1\n\n## zq <!-- private -->\n\nzq\n\n### zq\n\n```\n# zq\n```\n\nzq\n\n## open2\n\nopen3",
    "open1\n\n## <!-- private --> zq\n\nzq\n\n# open2",
    "open1\n\nzq <!-- private -->\n---\n\nzq\n\n## open2",
    "open1\n\n## zq\n<!-- private -->\n\nzq",
    "open1\n\n<h2>zq</h2> <!-- private -->\n\nzq\n\n### zq\n\n## open2",
    "open1\n\n**zq** <!-- private -->\n\nzq\n\n## open2",
    "open1\n\nzq and\nzq <!-- private -->\n\nopen2",
    "open1\n\nzq and\nzq\n<!-- private -->",
    "open1\n\n<!-- private --> zq\nzq\n\nopen2",
    "open1\n\nzq <!-- private: rates -->\n\nopen2",
    "open1\n\nzq <!-- private: end of year -->\n\nopen2",
    "open1\n\nzq <!-- private: a -> b,\nzq -->\n\nopen2",
    "open1\n\nzq: <!-- private -->\n\n- zq\n- zq\n\nopen2",
    "open1 <private>zq</private> open2",
    'open1\n\n<PRIVATE why="zq">\nzq\n\n<private>zq</private>\n\nzq\n</Private >\n\nopen2',
    "open1 <private>zq\n\nzq",
    "zq\n\nzq</private> open1",
    "zq\n\n<!-- private -->",
    "- open1\n- zq\n  zq <!-- private -->\n\n  zq\n  - zq\n- open2",
    "- open1\n  - zq <!-- private -->\n  - open2\n- open3",
    "1. open1\n2. zq\nzq <!-- private -->\n3. open2",
    "| open1 | b |\n|---|---|\n| zq | zq <!-- private --> |\n| open2 | d |",
    "| open1 | b |\n|---|---|\n| zq | zq | <!-- private -->\n| open2 | d |",
    "open1\n\n| a | zq <!-- private --> |\n|---|---|\n| zq | zq |\n\nopen2",
    "open1\n\n> zq\n>\n> zq <!-- private -->\n\nopen2",
    "open1\n\n> [!private] zq\n> zq\n\nopen2",
    "open1\n\n<details><summary>zq <!-- private --></summary>\n\nzq\n\n</details>\n\nopen2",
    "open1\n\nzq %% Private %%\n\nopen2",
    "open1\n\nzq #private\n\nopen2",
    "open1\n\nzq <!-- keep this private -->\n\nopen2",
    "open1\n\nzq <!— private —>\n\nopen2",
    "open1\n\nzq <!--\u00a0private>\n\nopen2",
    "open1\n\nzq \\<!-- private --\\>\n\nopen2",
    "open1\n\nzq <!-- private\n\nzq",
    "open1\n\n[//]: # (private)\n\nzq",
    "open1\n\n\tzq <!-- private -->\n\nopen2",
    "open1\n\nit`s zq <!-- private -->\nit`s zq\n\nopen2",
    "open1\n\n```sh\nopen2\nzq <!-- private -->\n```",
    "open1\n\n```sh <!-- private -->\nzq\n```\n\nopen2",
    "open1\n\n```\nnever closed\n\n<private>zq</private>",
    "open1[^a]\n\nzq[^b] [zq][c] <!-- private -->\n\n[^a]: open2\n\n[^b]: zq\n\n[c]: https://zq.example",
    "open1\n\nzq #confidential\n\nopen2",
    "open1\n\nzq <!-- this paragraph should be kept private -->\n\nopen2",
    "open1\n\nzq <!-- don't publish -->\n\nopen2",
    "zq\n\n#draft #private",
    "open1\n\n- zq\n- zq\n<!-- private -->",
    "open1\n\n<details>\n<summary>zq</summary>\n\nzq\n\n</details> <!-- private -->\n\nopen2",
    "open1\n\nit`s zq <!-- private --> isn`t it\n\nopen2",
    "```sh\nopen1=<private>zq</private>\n<!-- private:start -->\nzq\n<!-- private:end -->\nopen2\n```",
    "open1 %% zq\n\nzq %% open2",
    "open1 %% zq[^d] %% open2\n\n[^d]: zq",
    "open1\n\nzq[^e]: zq <!-- private -->\n\n[^e]: zq[^f]\n\n[^f]: zq[^e]\n\nopen2",
    "open1 `a[1]` [g](https://example.org)\n\n[1] [G] <!-- private -->\n\n[1]: /zq\n\n> [g]:\n> /zq\n\nopen2",
    "open1[^h]\n\nzq[^i] <!-- private -->\n\n[^h]: open2[^i]\n\n[^i]: open3",
    "猫 open1\n\n- 猫 zq <!-- private -->\n- open2",
    "- [zq](#zq-rates)\n- [[page#Zq rates]]\n- open1\n\n## Zq rates <!-- private -->\n\nzq",
]


def export(memory, **options):
    result = memory.export_okf(visibility="public", output="out", **options)
    files = contents(Path("out"))
    return result, "\n".join(f"{path}\n{data.decode(errors='replace')}" for path, data in files.items())


@pytest.mark.parametrize("body", MARKED)
def test_marked_text_is_left_out_and_the_rest_stays(memory_of, body):
    _, text = export(memory_of({"page.md": HEADER + body + "\n"}))
    assert "zq" not in text.lower()
    assert all(f"open{number}" in text for number in range(4) if f"open{number}" in body)


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_line_ends_and_a_byte_order_mark_make_no_difference(newline):
    for body in MARKED:
        saved = "\ufeff" + (HEADER + body).replace("\n", newline)
        clean = PublicView(Note("a.md", (HEADER + body).encode()))
        assert PublicView(Note("a.md", saved.encode())).shown.text == clean.shown.text


@given(st.lists(st.sampled_from([body for body in MARKED if "never closed" not in body][:-1]), min_size=2, max_size=4))
def test_no_mark_undoes_another(bodies):
    # What follows a mark with no end is private only until some later end.
    bounded = [body for body in bodies[:-1] if "open2" in body] + bodies[-1:]
    assert "zq" not in PublicView(Note("a.md", (HEADER + "\n\n# Next\n\n".join(bounded)).encode())).shown.text


@pytest.mark.parametrize(
    "body",
    [
        "Write `<!-- private -->` or `<private>`, or tag it `#private`.\n\nMore.",
        "```\n<!-- private:start -->\nAn example.\n```\n\nMore.",
        "- Like so:\n\n  ```md\n  An example. <!-- private -->\n  <private>\n  ```\n\nMore.",
        "Run ssh -i <private key> at <private-ip>, for private use.\n\nMore.",
    ],
)
def test_a_mark_that_is_only_shown_hides_nothing(memory_of, body):
    assert body in export(memory_of({"page.md": HEADER + body}))[1]


def test_a_mark_with_no_end_is_reported(memory_of):
    result, _ = export(memory_of({"page.md": HEADER + "Hello.\n\n<private>\n\nzq\n"}))
    assert "page.md:6" in said(result)


@pytest.mark.parametrize(
    "header",
    [
        "description: Zq costs nine.\n",
        "title: Zq costs…\n",
        "aliases: [Zq costs nine]\n",
        "rate: >\n  zq\n  zq <!-- private -->\n",
        "rates: # private\n- zq\n",
        "fee: zq\n# <!-- private -->\nrate: zq\n",
        "note: <private>zq</private>\n",
        "rate: zq #private\nfee: zq # private: ask Kim\ncost: zq # confidential\n",
        "a: zq # <!-- private:start -->\nb: zq\nc: zq # <!-- private:end -->\n",
        "a: zq # private:start\nb: zq\n",
        "rate: zq <!-- private -->\nrate: none\n",
        "summary: Kim earns zq a day\n",
    ],
)
def test_the_header_repeats_nothing_private(memory_of, header):
    page = f"---\nvisibility: public\nkept: open1\n{header}---\nZq costs **nine**. <!-- private -->\n\n"
    page += "Kim earns <private>zq</private> a day.\n"
    _, text = export(memory_of({"page.md": page}))
    assert "zq" not in text.lower()
    assert "open1" in text


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "plain"])
@pytest.mark.parametrize("fact", ["Zq pays nine a day. <!-- private -->", "<private>Zq pays nine a day.</private>"])
def test_what_remember_derived_from_a_private_passage_stays_behind(folder, layout, fact):
    memfold.init(folder, layout=layout)
    with memfold.open(folder) as memory:
        id = memory.remember(f"{fact}\n\nWe open at ten.", visibility="public").id
        if "zq" in id:
            with refused(Path.cwd(), "private-leak", "rename it with `move`"):
                export(memory)
            memory.move(id, "hours")
        _, text = export(memory)
    assert "zq" not in text.lower()
    assert "We open at ten." in text


def test_a_passages_tags_links_and_attachments_stay_behind(memory_of):
    files = {
        "page.md": HEADER + "[a](a.html) [b](b.csv)\n\n<private>#zq [[zq-unwritten]] ![](plan.png)</private>\n",
        "other.md": HEADER + "See [[rates#Zq fees]] and [[rates#Hours]].\n",
        "rates.md": HEADER + "## Hours\n\nTen.\n\n## Zq fees <!-- private -->\n",
        "plan.png": "zq",
        "a.html": "<p>zq <!-- private --></p>".encode("utf-16"),
        "b.csv": "open1",
    }
    result, text = export(memory_of(files))
    assert "zq" not in text.lower()
    assert (result.attachment_count, "rates.md#hours" in text) == (1, True)


def test_a_link_to_a_partly_private_heading_stays_behind(memory_of):
    page = HEADER + "[a](#fees-zq) [b](#hours)\n\n## Hours\n\n## Fees <private>Zq</private>\n"
    _, text = export(memory_of({"page.md": page}))
    assert ("zq" in text.lower(), "#hours" in text) == (False, True)


@pytest.mark.parametrize("start", ["- ", "> 1. "])
def test_an_unclosed_comment_in_a_list_or_a_quote_is_refused(memory_of, start):
    with refused(Path.cwd(), "private-leak", "page.md:4 opens a comment"):
        export(memory_of({"page.md": f"{HEADER}{start}<!-- zq\n"}))


def test_a_note_whose_marks_cannot_be_read_is_refused(memory_of):
    memory = memory_of({"page.md": "zq <!-- private -->".encode("utf-16-le")})
    with refused(Path.cwd(), "private-leak", "page.md is not UTF-8"):
        export(memory, public_path="*")


@pytest.mark.parametrize(
    ("path", "header", "encoding"),
    [
        ("page.md", HEADER, "utf-16"),
        ("page.markdown", HEADER, "utf-8"),
        ("page.md", '+++\nvisibility = "public"\nweight = 3\ndescription = "Zq nine"\n+++\n', "utf-8"),
    ],
)
def test_other_encodings_suffixes_and_headers_are_filtered_alike(memory_of, path, header, encoding):
    page = f"{header}Zq nine <!-- private -->\n\nHello 猫.\n".replace("\n", "\r\n")
    memory = memory_of({path: page.encode(encoding), "closed.markdown": "zq"})
    result, text = export(memory)
    assert ("zq" in text.lower(), "\nHello 猫.\n" in text, result.warnings) == (False, True, [])
    assert memory.export_okf(visibility="private", output="all").warnings == []
    assert "Zq nine <!-- private -->\n\nHello 猫.\n".encode() in b"".join(contents(Path("all")).values())
    assert memory.sql("SELECT visibility FROM notes WHERE id LIKE 'closed%'").rows == [["private"]]
