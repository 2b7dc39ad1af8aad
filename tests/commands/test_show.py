import pytest
from support import refused, said

GUIDE = (
    "---\ntitle: Kiln guide\ntype: guide\ndate: 2021-03-04\naliases: [Oven]\n---\n"
    "Read this first.\n\n## Firing\nGo slowly.\n### Cones\nSix.\n## Cooling\nWait.\n"
)


@pytest.fixture
def memory(memory_of):
    return memory_of({"studio/kiln.md": GUIDE})


def test_a_note_comes_with_its_header_body_and_hash(memory, folder):
    shown = memory.show("studio/kiln")
    assert (shown.title, shown.description, shown.type) == ("Kiln guide", "Read this first.", "guide")
    assert shown.frontmatter == {"title": "Kiln guide", "type": "guide", "date": "2021-03-04", "aliases": ["Oven"]}
    assert (shown.body, shown.line) == (GUIDE[GUIDE.index("Read") :], 7)
    (folder / "studio" / "kiln.md").write_text(GUIDE + "\n")
    assert memory.show("studio/kiln").hash != shown.hash


def test_an_id_path_title_name_or_alias_will_do(memory, folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    names = ["studio/kiln.md", str(folder / "studio/kiln.md"), "notes/studio/kiln.md", "KILN", "kiln-guide", "oven"]
    assert [memory.show(name).id for name in names] == ["studio/kiln"] * 6


def test_a_name_is_found_in_either_unicode_form(memory_of):
    assert memory_of({"Cre\u0300me.md": "Whip it.\n"}).show("Crème").body == "Whip it.\n"


@pytest.mark.parametrize(
    ("part", "body", "line"),
    [
        ({"section": "firing"}, "## Firing\nGo slowly.\n### Cones\nSix.\n", 9),
        ({"section": "## Cooling"}, "## Cooling\nWait.\n", 13),
        ({"lines": "10:11"}, "Go slowly.\n### Cones\n", 10),
        ({"lines": "14:99"}, "Wait.\n", 14),
    ],
)
def test_part_of_a_note_keeps_the_hash_of_the_whole(memory, part, body, line):
    shown = memory.show("kiln", **part)
    assert (shown.body, shown.line, shown.hash) == (body, line, memory.show("kiln").hash)


@pytest.mark.parametrize("lines", ["0:3", "5:2", "a:b", "99:100"])
def test_a_bad_range_is_refused(memory, folder, lines):
    with refused(folder, "bad-lines"):
        memory.show("kiln", lines=lines)


def test_an_unknown_id_gets_a_suggestion_and_an_ambiguous_one_the_candidates(memory_of, folder):
    memory = memory_of({"a/setup.md": "A.\n", "b/setup.md": "B.\n", "kiln.md": "K.\n"})
    with refused(folder, "not-found", "Did you mean `kiln`"):
        memory.show("klin")
    with refused(folder, "ambiguous", "a/setup, b/setup"):
        memory.show("setup")


def test_a_file_outside_the_store_is_not_shown(memory, folder):
    (folder.parent / "diary.md").write_text("Private.\n")
    for name in ("../diary", str(folder.parent / "diary.md")):
        with refused(folder, "outside-store"):
            memory.show(name)


def test_values_that_old_yaml_would_mangle_stay_as_written(memory_of):
    shown = memory_of({"a.md": "---\ncountry: no\nat: 11:45\ndue: 2031-04-02\ndone: true\nn: 3\n---\n"}).show("a")
    assert shown.frontmatter == {"country": "no", "at": "11:45", "due": "2031-04-02", "done": True, "n": 3}


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff---\r\ntitle: Kiln\r\ntype: guide\r\n---\r\nText.\r\n",
        "---\nTitle: Kiln\nTYPE: guide\n---\nText.",
        "--- \ntitle: 'Kiln'  # short\ntype: \"guide\"\n---\t\nText.\n",
        "---\ntitle: >\n  Kiln\ntype: guide\n...\nText.\n",
    ],
    ids=["windows", "key case", "trailing space", "folded"],
)
def test_headers_are_read_as_people_save_them(memory_of, saved):
    shown = memory_of({"a.md": saved}).show("a")
    assert (shown.title, shown.type, shown.body.strip()) == ("Kiln", "guide", "Text.")


@pytest.mark.parametrize(
    "text",
    [
        "One.\n\n---\n\nTwo: yes\n\n---\n\nThree.\n",
        "----\nkey: value\n----\nText.\n",
        "---\nNever closed.\n\nText.\n",
        "---\nJust a sentence between rules.\n---\nText.\n",
    ],
)
def test_rules_in_the_text_are_not_a_header(memory_of, text):
    shown = memory_of({"a.md": text}).show("a")
    assert (shown.frontmatter, shown.body) == ({}, text)


def test_an_invalid_header_is_read_as_far_as_it_can_be(memory_of):
    shown = memory_of({"plan.md": "---\ntype: plan\ntitle: Plan: phase two\n---\nText.\n"}).show("plan")
    assert (shown.title, shown.type, shown.body) == ("Plan: phase two", "plan", "Text.\n")
    assert "plan.md:3" in said(shown)


def test_a_file_that_is_not_utf8_is_shown_with_a_warning(memory_of):
    shown = memory_of({"cafe.md": "Café menu.\n".encode("cp1252")}).show("cafe")
    assert shown.body == "Caf\ufffd menu.\n"
    assert "not UTF-8" in said(shown)


@pytest.mark.parametrize("comment", ["<!--\n# Hidden\n\nAside.\n-->", "%%\n# Hidden\n\nAside.\n%%"])
@pytest.mark.parametrize("layout", ["plain", "okf"])
def test_a_comment_never_supplies_a_title_or_description(memory_of, layout, comment):
    shown = memory_of({"a.md": f"{comment}\n\n# Shown\n\nFirst <!-- x -->words.\n"}, layout).show("a")
    assert (shown.title, shown.description) == ("Shown", "First words.")


def test_a_title_in_the_other_chinese_script_is_suggested(memory_of, folder):
    memory = memory_of({"quote.md": "# 电窑报价\n\n三万二。\n"})
    with refused(folder, "not-found", "Did you mean `quote`"):
        memory.show("電窯報價")
