import os
from pathlib import Path

import pytest
from support import ids, lay_out, said

import memfold


def note(header):
    return f"---\n{header}\n---\nText.\n"


def test_notes_are_listed_by_id_and_can_be_paged(memory_of):
    memory = memory_of({"c.md": "", "a.md": "", "b/z.md": "", "photo.png": b"\x89PNG", "todo.txt": ""})
    assert ids(memory.list().notes) == ["a", "b/z", "c"]
    page = memory.list(k=1, offset=1)
    assert (ids(page.notes), page.total) == (["b/z"], 3)


def test_names_that_nearly_match_stay_distinct(memory_of):
    names = ["Q 1", "q-1", "q_1", "§"]
    memory = memory_of({f"{name}.md": name for name in names})
    assert {found.id: Path(found.path).read_text() for found in memory.list().notes} == {name: name for name in names}
    assert [memory.show(name).body for name in names] == names


def test_titles_are_text_whatever_yaml_makes_of_them(cli, folder):
    lay_out(folder, {"a.md": note("title: 2031"), "b.md": note("title: 2031-04-02"), "c.md": note("type:")})
    notes = cli.json("list", "--store", folder)["notes"]
    assert [(each["title"], each["type"]) for each in notes] == [("2031", None), ("2031-04-02", None), ("c", None)]


def test_people_get_a_page_and_the_total_and_json_gets_all(cli, folder):
    lay_out(folder, {f"n{number:03}.md": "" for number in range(230)})
    assert cli("list", "--store", folder).out.splitlines()[200:] == ["230 notes; 200 shown, more with --offset 200"]
    assert len(cli.json("list", "--store", folder)["notes"]) == 230


class TestFilters:
    def test_type_ignores_case(self, memory_of):
        memory = memory_of({"a.md": note("type: Rule"), "b.md": note("Type: rule"), "c.md": note("type: rules")})
        assert ids(memory.list(type="RULE").notes) == ["a", "b"]

    def test_tags_are_read_however_they_are_written(self, memory_of):
        spellings = ["tags: [clay, kiln]", "tags:\n  - Kiln", "tags: kiln", "tags: clay, kiln", 'Tags: "#kiln"']
        files = {f"{number}.md": note(header) for number, header in enumerate(spellings)}
        memory = memory_of(files | {"other.md": note("tags: [kilns]")})
        assert ids(memory.list(tag="kiln").notes) == ["0", "1", "2", "3", "4"]
        assert ids(memory.list(tag=["#kiln", "Clay"]).notes) == ["0", "3"]

    def test_a_day_includes_all_its_times_whatever_the_mtimes(self, memory_of, folder, timezone):
        timezone("UTC")
        dates = {"a": "2031-03-04", "b": "2031-03-04T15:00", "c": "2031-03-04T12:00:00+01:00"}
        dates |= {"before": "2031-03-03T23:59", "after": "2031-03-04T23:30:00-02:00"}
        memory = memory_of({f"{name}.md": note(f"date: {date}") for name, date in dates.items()})
        os.utime(folder / "a.md", (0, 0))
        day = {"since": "2031-03-04", "until": "2031-03-04"}
        assert ids(memory.list(**day).notes) == sorted(ids(memory.recall("text", **day).hits)) == ["a", "b", "c"]

    def test_dates_are_read_however_they_are_spelled(self, memory_of):
        spellings = ["2021/3/24", "24 March 2021", "March 24th, 2021", "24.03.2021", "2021年3月24日", "20210324"]
        spellings += ['"[[2021-03-24]]"', "2021-03-24 08:00"]
        memory = memory_of({f"{number}.md": note(f"Date: {date}") for number, date in enumerate(spellings)})
        assert [found.date for found in memory.list().notes] == ["2021-03-24"] * 8

    def test_a_note_without_a_date_goes_by_its_name_then_its_mtime(self, memory_of, folder, timezone):
        timezone("UTC")
        memory = memory_of({"2021-03-04 standup.md": "", "undated.md": "", "vague.md": note("date: 03/04/2021")})
        for file in folder.iterdir():
            os.utime(file, (1_600_000_000, 1_600_000_000))
        assert [found.date for found in memory.list().notes] == ["2021-03-04", "2020-09-13", "2020-09-13"]

    def test_retired_notes_are_left_out_and_counted(self, memory_of):
        retired = {"a.md": "status: archived", "b.md": "expires: 2021-03-04", "c.md": "superseded_by: d"}
        memory = memory_of({name: note(header) for name, header in retired.items()} | {"d.md": ""})
        current = memory.list()
        assert ids(current.notes) == ["d"]
        assert "left out 3" in said(current)
        assert ids(memory.list(archived=True).notes) == ["a", "b", "c", "d"]


class TestFolders:
    def test_a_hidden_store_with_brackets_is_read_through_a_symlink(self, folder):
        store = lay_out(folder / ".hidden" / "[old] notes", {"a.md": "", "sub/b.md": ""})
        (folder / "shortcut").symlink_to(store)
        assert ids(memfold.open(folder / "shortcut").list().notes) == ["a", "sub/b"]

    def test_clutter_is_neither_listed_nor_recalled(self, memory_of):
        clutter = [".trash/a.md", ".git/b.md", "node_modules/c/d.md", "app/node_modules/e.md", "._kept.md"]
        memory = memory_of(dict.fromkeys([*clutter, "kept.md"], "Walnut.\n"))
        assert ids(memory.list().notes) == ids(memory.recall("walnut").hits) == ["kept"]

    def test_odd_entries_are_skipped_and_named(self, memory_of, folder):
        memory = memory_of({"kept.md": "Walnut.\n"})
        (folder / "loop").symlink_to(folder)
        (folder / "self.md").symlink_to("self.md")
        (folder / "dangling.md").symlink_to("gone.md")
        (folder / "x.md").mkdir()
        os.mkfifo(folder / "pipe.md")
        found = memory.recall("walnut")
        assert ids(found.hits) == ["kept"]
        assert [name for name in ("loop", "self.md", "dangling.md", "x.md", "pipe.md") if name not in said(found)] == []

    def test_a_link_out_of_the_store_is_not_followed(self, memory_of, folder):
        (folder / "out").symlink_to(lay_out(folder.parent / "private", {"diary.md": "Walnut.\n"}))
        found = memory_of({}).recall("walnut")
        assert found.hits == []
        assert "skipped out" in said(found)

    def test_what_cannot_be_read_is_named_and_the_rest_is_listed(self, folder, unprivileged_cli):
        lay_out(folder, {"kept.md": "", "shut.md": "", "locked/a.md": ""})
        for name in ("shut.md", "locked"):
            (folder / name).chmod(0)
        run = unprivileged_cli("list", "--store", folder, "--json")
        (folder / "locked").chmod(0o700)
        assert [each["id"] for each in run.json["notes"]] == ["kept"]
        assert "shut.md" in run.err
        assert "locked" in run.err

    def test_a_sync_tools_leftovers_are_kept(self, memory_of, folder):
        conflict = "<<<<<<< ours\nAna\n=======\nBo\n>>>>>>> theirs\n"
        memory = memory_of({"rota.md": "Ana\n", "rota (conflicted copy).md": conflict})
        memory.forget("rota")
        assert memory.show("rota (conflicted copy)").body == conflict

    @pytest.mark.parametrize(
        ("settings", "expected"),
        [
            ("", ["a", "drafts/b", "drafts/keep", "sub/c.tmp"]),
            ('ignore = ["drafts/", "*.tmp.md"]', ["a"]),
            ('ignore = ["drafts/*", "!drafts/keep.md"]', ["a", "drafts/keep", "sub/c.tmp"]),
            ('\ufeffignore = "/drafts"\r\n', ["a", "sub/c.tmp"]),
            ('ignore = ["drafts", "sub"]\ninclude = [".inbox/"]', [".inbox/d", "a"]),
            ('ignore = ["drafts", "sub"]\ninclude = ["../outside.md"]', ["a"]),
        ],
    )
    def test_ignore_and_include_take_effect_at_once(self, memory_of, folder, settings, expected):
        names = ["a.md", "drafts/b.md", "drafts/keep.md", "sub/c.tmp.md", ".inbox/d.md", "../outside.md"]
        memory = memory_of(dict.fromkeys(names, "Walnut.\n"))
        assert memory.list().total == 4
        lay_out(folder, {".memfold.toml": settings})
        assert ids(memory.list().notes) == sorted(ids(memory.recall("walnut").hits)) == expected
