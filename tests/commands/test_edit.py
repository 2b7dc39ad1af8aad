"""An edit changes the bytes that were asked for, and no others."""

import stat
from datetime import date

import pytest
from support import contents, lay_out, needs_modes, refused, said, text_of

import memfold

HEADER = "---\n# kept by hand\ncountry: no\nzip: 01204\nat: 11:45  # local\ndue: 2031-04-02\ntags: [a, b]\n"
NOTE = HEADER + "---\n\nThe fee is (tbd) a day.\n"


@pytest.fixture
def edited(memory_of, folder):
    def edit(text, **change):
        memory_of({"note.md": text}).edit("note", **change)
        return text_of(folder / "note.md")

    return edit


class TestHeader:
    def test_a_new_key_adds_one_line(self, edited):
        assert edited(NOTE, set="status=done") == NOTE.replace(HEADER, HEADER + "status: done\n")

    def test_a_changed_value_keeps_its_comment(self, edited):
        assert edited(NOTE, set="at=noon") == NOTE.replace("11:45", "noon")

    def test_unset_removes_a_key_with_all_its_lines(self, edited):
        assert edited("---\na: 1\ntags:\n  - x\n  - y\nb: 2\n---\n", unset="tags") == "---\na: 1\nb: 2\n---\n"

    def test_a_key_in_another_case_is_not_doubled(self, edited):
        assert edited("---\nStatus: open\n---\n", set="status=done") == "---\nStatus: done\n---\n"

    def test_a_dotted_path_reaches_a_nested_key(self, edited):
        assert edited("---\nkiln:\n    cone: 6\n---\n", set="kiln.cone=10") == "---\nkiln:\n    cone: 10\n---\n"

    def test_a_note_without_a_header_gets_one(self, edited):
        assert edited("Text.", set="status=done").replace("\n\n", "\n") == "---\nstatus: done\n---\nText."

    def test_values_are_read_as_yaml_but_text_is_never_lost(self, memory_of):
        memory = memory_of({"note.md": "Text.\n"})
        memory.edit("note", set=["n=3", "ok=true", "tags=[a, b]", "why=see #41", "rule=a: b", "sum=a=b", "up=[[x]]"])
        expected = {"n": 3, "ok": True, "tags": ["a", "b"], "why": "see #41", "rule": "a: b", "sum": "a=b"}
        assert memory.show("note").frontmatter == expected | {"up": "[[x]]"}

    def test_the_tail_that_yaml_cuts_at_a_hash_is_never_dropped(self, edited):
        header = "---\ndescription: broke in #41 again\n"
        assert edited(header + "---\n", set="status=done") == header + "status: done\n---\n"

    def test_an_invalid_header_gets_the_one_key_or_is_left_alone(self, memory_of, folder):
        text = "---\ntitle: Plan: phase two\nstatus: open\n---\nText.\n"
        memory = memory_of({"plan.md": text})
        try:
            memory.edit("plan", set="status=done")
        except memfold.MemfoldError:
            assert text_of(folder / "plan.md") == text
        else:
            assert text_of(folder / "plan.md") == text.replace("open", "done")

    def test_a_bom_stays_and_new_lines_end_like_the_old(self, edited):
        assert edited("\ufeff---\r\na: 1\r\n---\r\nOne.\r\n", set="b=2", append="Two.\nThree.") == (
            "\ufeff---\r\na: 1\r\nb: 2\r\n---\r\nOne.\r\n\r\nTwo.\r\nThree.\r\n"
        )

    def test_an_edit_that_changes_nothing_says_so(self, memory_of):
        result = memory_of({"note.md": NOTE}).edit("note", set="country=no", unset="owner")
        assert (result.action, result.changed) == ("unchanged", [])
        assert "no key `owner`" in said(result)


class TestAppend:
    @pytest.mark.parametrize("section", ["Todo", "## Todo", "todo"])
    def test_an_item_gets_its_own_line_before_the_next_heading(self, edited, section):
        text = "# Studio\n## Todo\n- wedge\n## Done\n- sweep\n"
        assert edited(text, append="- glaze", section=section) == text.replace("- wedge\n", "- wedge\n- glaze\n")

    def test_a_last_line_without_a_newline_is_not_run_into(self, edited):
        assert edited("- wedge", append="- glaze").splitlines() == ["- wedge", "- glaze"]

    def test_a_heading_in_a_code_block_is_no_section(self, edited):
        text = "```\n## Todo\n```\n\n## Todo\n- wedge\n"
        assert edited(text, append="- glaze", section="Todo") == text + "- glaze\n"

    def test_a_heading_that_occurs_twice_is_refused_with_both_lines(self, memory_of, folder):
        memory = memory_of({"note.md": "## May\n### Notes\na\n## June\n### Notes\nb\n"})
        with refused(folder, "ambiguous-section", "lines 2, 5"):
            memory.edit("note", append="c", section="Notes")

    def test_the_text_may_start_with_a_dash_or_come_from_standard_input(self, cli, folder):
        lay_out(folder, {"note.md": "- wedge\n"})
        cli.json("edit", "note", "--append", "- glaze", "--store", folder)
        cli.json("edit", "note", "--append", "-", "--store", folder, stdin="- fire\r\n")
        assert text_of(folder / "note.md") == "- wedge\n- glaze\n- fire\n"


class TestReplace:
    def test_neither_text_is_a_pattern(self, edited):
        assert edited(NOTE, replace=("(tbd)", r"$5 \1 \g<0>")) == HEADER + "---\n\nThe fee is $5 \\1 \\g<0> a day.\n"

    def test_text_across_lines_matches_a_file_saved_on_windows(self, edited):
        assert edited("One\r\ntwo\r\n", replace=("One\ntwo", "1\n2")) == "1\r\n2\r\n"

    @pytest.mark.parametrize(("old", "cause"), [("", "empty"), ("zinc", "not "), ("tin", "more than once")])
    def test_old_text_must_occur_once(self, memory_of, folder, old, cause):
        memory = memory_of({"note.md": "tin and tin\n"})
        with pytest.raises(memfold.MemfoldError, match=cause):
            memory.edit("note", replace=(old, "lead"), set="status=done")
        assert contents(folder) == {"note.md": b"tin and tin\n"}

    def test_it_cannot_break_the_header(self, memory_of, folder):
        memory = memory_of({"note.md": NOTE})
        with refused(folder, "unsafe-edit"):
            memory.edit("note", replace=("[a, b]", "[a, b"))


def test_a_hash_guards_against_someone_elses_edit(memory_of, folder):
    memory = memory_of({"note.md": "One.\n"})
    seen = memory.show("note").hash
    lay_out(folder, {"note.md": "Uno.\n"})
    with refused(folder, "stale-hash", "show"):
        memory.edit("note", append="Two.", if_hash=seen)
    memory.edit("note", append="Two.", if_hash=memory.show("note").hash)
    assert text_of(folder / "note.md") == "Uno.\n\nTwo.\n"


@needs_modes
def test_a_notes_mode_is_kept(memory_of, folder):
    memory = memory_of({"note.md": "One.\n"})
    (folder / "note.md").chmod(0o664)
    memory.edit("note", append="Two.")
    assert stat.S_IMODE((folder / "note.md").stat().st_mode) == 0o664


def test_a_file_that_is_not_utf8_is_never_rewritten(memory_of, folder):
    memory = memory_of({"note.md": "Café.\n".encode("cp1252")})
    with pytest.raises(memfold.MemfoldError, match="UTF-8"):
        memory.edit("note", append="Two.")
    assert contents(folder) == {"note.md": b"Caf\xe9.\n"}


def test_a_near_miss_is_refused_with_a_suggestion(memory_of, folder):
    memory = memory_of({"kiln-2.md": "One.\n"})
    with refused(folder, "not-found", "Did you mean `kiln-2`"):
        memory.edit("kiln-3", append="Two.")


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({}, "bad-usage"),
        ({"set": "status"}, "bad-usage"),
        ({"set": "a=1", "section": "Todo"}, "bad-usage"),
        ({"append": " "}, "empty-text"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused(memory_of, folder, change, code):
    memory = memory_of({"note.md": NOTE})
    with refused(folder, code):
        memory.edit("note", **change)


def test_quotes_and_dates_are_read_as_meant(memory_of):
    memory = memory_of({"a.md": "A.\n"})
    memory.edit("a", set=['description="starts in: app.py"', 'title=The "big" one'])
    memory.edit("a", set={"due": date(2031, 3, 4)})
    assert memory.show("a").frontmatter == {
        "description": "starts in: app.py",
        "title": 'The "big" one',
        "due": "2031-03-04",
    }


@pytest.mark.parametrize("quote", ["`src/old.py`", "**src/old.py**"])
@pytest.mark.parametrize("verb", ["edit", "remember"])
def test_a_description_that_quotes_the_text_with_its_markup_follows_it(memory_of, folder, quote, verb):
    old = f"The retry settings live in {quote}."
    files = {
        "MEMORY.md": f"- [Retries](retries.md) — {old}\n",
        "retries.md": f"---\nname: retries\ndescription: {old}\ntype: reference\n---\n\n{old}\n",
    }
    memory = memory_of(files, "claude")
    if verb == "edit":
        memory.edit("retries", replace=("src/old.py", "src/new.py"))
    else:
        memory.remember(old.replace("old", "new"), name="retries")
    for path, text in files.items():
        assert (folder / path).read_text(encoding="utf-8").replace('"', "") == text.replace("old.py", "new.py")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("footer", ["\n---\n*Last updated: 2031-03-01*\n", "\n***\n\n## Done\n"])
def test_an_addition_to_a_section_goes_above_the_rule_that_closes_it(memory_of, folder, footer, end):
    page = "# Shop\n\n## Next\n1. Glaze\n{}" + footer
    memory_of({"shop.md": page.format("").replace("\n", end)}, "plain").edit("shop", append="2. Fire", section="Next")
    assert (folder / "shop.md").read_bytes() == page.format("2. Fire\n").replace("\n", end).encode()


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "plain"])
@pytest.mark.parametrize("title", [None, "Test database"])
@pytest.mark.parametrize("way", ["edit", "remember"])
def test_a_title_follows_the_text_only_if_it_was_taken_from_it(memory_of, folder, layout, title, way):
    memory = memory_of({}, layout)
    id = memory.remember("The test database is on port 5544.", name="test-db", title=title).id
    if way == "edit":
        done = memory.edit(id, replace=["5544", "6000"])
    else:
        done = memory.remember("The test database is on port 6000.", name="test-db", overwrite=True)
    assert "outdated-summary" not in done.warning_codes
    assert memory.show(id).title == (title or "The test database is on port 6000")
    assert not [file for file in folder.rglob("*.md") if file.name != "log.md" and "5544" in file.read_text()]
