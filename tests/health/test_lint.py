import os
import re

import pytest
from reliability.harness import new_store, tree
from support import LAYOUTS, ids, lay_out, said, text_of

import memfold


def found(result):
    return [(each.code, os.path.relpath(each.path, result.store), each.line) for each in result.diagnostics]


def note(header, body="Hot.\n"):
    return f"---\n{header}\n---\n{body}"


LINE = "- [Kiln](kiln.md) — hot\n"
SAME = "The kiln is fired on Fridays.\n"
# Each code, with a layout that has it, its level and line, and files of which the first is at fault.
FAULTS = {
    "unreadable": ("plain", "error", 1, {"a.md": note("a: " + "[" * 70 + "]" * 70)}),
    "secret": ("plain", "error", 2, {"a.md": "Top.\nDB_PASSWORD=" + "k9fLq2xW7z\n"}),
    "skipped": ("plain", "info", 1, {"x.md/a.md": ""}),
    "not-searched": ("plain", "info", 1, {"a.md": "Hot.\n", ".gitignore": "a.md\n"}),
    "not-utf8": ("plain", "error", 2, {"a.md": b"Fine.\nCaf\xe9\n"}),
    "merge-conflict": ("plain", "error", 2, {"a.md": "Top.\n<<<<<<< ours\nsix\n=======\nten\n>>>>>>> theirs\n"}),
    "sync-conflict": ("plain", "warning", 1, {"rota (conflicted copy).md": "Monday.\n"}),
    "bad-header": ("plain", "error", 3, {"a.md": note("type: plan\ntitle: Plan: phase two")}),
    "duplicate-key": ("plain", "warning", 3, {"a.md": note("type: a\ntag: b\ntag: c")}),
    "cut-value": ("plain", "warning", 3, {"a.md": note("type: a\ndescription: broke in #41 again")}),
    "bad-date": ("plain", "warning", 3, {"a.md": note("type: a\ncreated: 03/04/2031")}),
    "missing-field": ("okf", "error", 1, {"a.md": note("title: Kiln")}),
    "unknown-type": ("agent-vault", "warning", 4, {"a.md": note("name: a\nmetadata:\n  type: gossip")}),
    "broken-link": ("plain", "warning", 5, {"a.md": note("a: b", "Top.\n[it](gone.md)\n")}),
    "unwritten-note": ("claude", "info", 2, {"a.md": "Top.\n[[later]]\n"}),
    "ambiguous-link": ("plain", "warning", 2, {"c.md": "Top.\n[[setup]]\n", "a/setup.md": "", "b/setup.md": ""}),
    "duplicate": ("plain", "warning", 1, {"b.md": note("a: b", SAME.replace(" ", "  ")), "a.md": SAME}),
    "duplicate-name": ("claude", "warning", 1, {"b.md": note("name: Big kiln"), "a.md": note("name: big-kiln")}),
    "missing-why": ("claude", "info", 1, {"a.md": note("type: feedback")}),
    "unquoted-value": ("claude", "info", 3, {"a.md": note("type: user\ndescription: `make` first: always")}),
    "index-only-mentions": ("claude", "info", 1, {"clay.md": "", "MEMORY.md": "Ask first, as `clay.md` says.\n"}),
    "index-misspelled-line": ("claude", "warning", 1, {"MEMORY.md": "- [A](a-b.md)\n", "a_b.md": "A.\n"}),
    "index-dead-line": ("claude", "error", 2, {"MEMORY.md": "# Memory\n" + LINE}),
    "index-duplicate-line": ("claude", "warning", 2, {"MEMORY.md": LINE * 2, "kiln.md": ""}),
    "index-broken-link": ("claude", "warning", 2, {"MEMORY.md": LINE + "See [it](gone.md).\n", "kiln.md": ""}),
    "index-over-cap": ("claude", "error", 201, {"MEMORY.md": "A line.\n" * 230}),
    "index-missing-line": ("claude", "warning", 1, {"clay.md": "", "MEMORY.md": LINE, "kiln.md": ""}),
    "bad-name": ("agent-vault", "warning", 1, {"kiln.md": ""}),
    "index-not-a-listing": ("agent-vault", "warning", 3, {"index.md": "# Memory\n\nThe kiln is hot.\n"}),
    "log-bad-heading": ("okf", "error", 3, {"log.md": "# Log\n\n## March 4, 2031\n"}),
    "log-out-of-order": ("okf", "warning", 3, {"log.md": "## 2031-03-04\n\n## 2031-03-05\n"}),
    "log-undated-entry": ("okf", "warning", 2, {"log.md": "# Log\n* Fired.\n\n## 2031-03-04\n"}),
    "log-bad-entry": ("agent-vault", "warning", 2, {"log.md": "## 2031-03-04\n- Fired.\n"}),
}


@pytest.mark.parametrize("code", FAULTS)
def test_each_fault_is_given_with_its_level_path_line_and_fix_however_the_file_is_saved(memory_of, folder, code):
    layout, level, line, files = FAULTS[code]
    (folder / "facts").mkdir()
    memory = memory_of(files, layout)
    path = next(iter(files)).partition("/")[0]
    for _ in ("as written", "with a BOM, CRLF and no final newline"):
        before, result = tree(folder), memory.lint(code=code)
        assert found(result) == [(code, path, line)]
        [each] = result.diagnostics
        assert (each.level, result.errors) == (level, level == "error")
        assert re.fullmatch(rf".{{10,}}\. {re.escape(each.advice)}", each.message)
        assert tree(folder) == before
        saved = {name: (folder / name).read_bytes().rstrip().replace(b"\n", b"\r\n") for name in files}
        lay_out(folder, {name: b"\xef\xbb\xbf" + data for name, data in saved.items()})


@pytest.mark.parametrize("has_worker", [True, False])
def test_the_secrets_of_a_large_store_are_found_even_if_no_worker_starts(memory_of, monkeypatch, has_worker):
    leaks = dict.fromkeys(("000.md", "350.md", "699.md"), FAULTS["secret"][3]["a.md"])
    memory = memory_of({f"{number:03}.md": f"Shelf {number}.\n" for number in range(700)} | leaks, "plain")
    if not has_worker:
        monkeypatch.setattr("sys.executable", "no-such-python")
    assert found(memory.lint(code="secret")) == [("secret", path, 2) for path in leaks]


@pytest.mark.parametrize(
    "link",
    ["[it](<b c.md>)", '[it](gone.md "Title")', "[it](b.md(1))", "[it]: gone.md", '<img src="c.png">'],
)
def test_a_broken_link_is_found_in_any_form_beside_a_sound_one(memory_of, link):
    memory = memory_of(
        {"a.md": f"[b](b.md) `[example](gone.md)`\n\n{link}\n", "b.md": "", "c.md": f"[b](b.md)\n\n{link}\n"}, "plain"
    )
    assert found(memory.lint(code="broken-link")) == [("broken-link", "a.md", 3), ("broken-link", "c.md", 3)]


def test_every_code_is_stable_and_an_unknown_one_is_refused_with_the_list(tmp_path):
    codes = set()
    for layout in LAYOUTS:
        with memfold.open(new_store(tmp_path / layout, layout)) as memory, pytest.raises(memfold.UsageError) as caught:
            memory.lint(code="broken-links")
        codes.update(caught.value.message.partition(": ")[2].rstrip(".").split(", "))
    assert codes == {*FAULTS, "not-searched", "nested-bundle"}  # test_exclusions.py has those


@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_memfold_writes_has_no_findings(folder, layout):
    with memfold.open(new_store(folder, layout)) as memory:
        memory.remember("Cone six.", name="kiln", title="Rule: [hot] first", description="Broke in #41", tag="a")
        memory.remember("Sieve the [[kiln]] wash.", name="wash", type="feedback", why="Lumps.", expires="2999-01-01")
        memory.remember("Cone ten.", name="new-kiln", supersedes="kiln")
        memory.remember("Gone soon.", name="brief")
        memory.move("wash", "slip")
        memory.forget("brief")
        assert found(memory.lint()) == []


@pytest.mark.parametrize(
    "files",
    [
        {"a.md": "```\n<<<<<<< ours\n>>>>>>> theirs\n```\n", "b.md": "Title\n=======\n"},
        {"a.md": note("a: 'broke in #41'\nb: six # a remark\nc: |\n  d: broke in #42\ne: x#y")},
        {"a.md": note("created: 4 March 2031\nupdated: 2031-03-04T15:00\ndate: 2031")},
        {"Chapter 2.md": "Two.\n", "a.md": "Short.\n", "b.md": "Short.\n"},
        {"templates/day.md": note("created: {{date}}\ntitle: a: b", "[[{{yesterday}}]]\n")},
        {"a.md": "---\n\nProse between rules.\n\n---\n![a](pot.png) [b](mailto:a@example.org)\n", "pot.png": ""},
    ],
    ids=["markers-in-code", "hashes", "dates", "ordinary-names", "template", "rules-and-attachments"],
)
def test_what_only_resembles_a_fault_is_not_one(memory_of, files):
    assert found(memory_of(files, "plain").lint()) == []


def test_a_cut_value_is_quoted_and_no_edit_drops_its_tail(memory_of, folder):
    memory = memory_of({"a.md": note("description: broke in #41 again")}, "plain")
    assert "drops `#41 again`" in memory.lint().diagnostics[0].message
    memory.edit("a", set={"status": "done"})
    assert text_of(folder / "a.md") == note("description: broke in #41 again\nstatus: done")
    assert memory.lint(fix=True).diagnostics == []
    assert text_of(folder / "a.md") == note('description: "broke in #41 again"\nstatus: done')


def test_a_header_that_is_never_closed_is_a_bad_one(memory_of):
    assert found(memory_of({"a.md": "---\ntitle: Kiln\n\nHot.\n"}, "plain").lint()) == [("bad-header", "a.md", 1)]


@pytest.mark.parametrize(
    "name", ["rota (Ana's conflicted copy 2031-03-04)", "rota.sync-conflict-20310304-1-ABC", "rota (1)", "rota 2"]
)
def test_each_sync_tools_copy_is_named(memory_of, name):
    memory = memory_of({"rota.md": "Monday.\n", f"{name}.md": "Tuesday.\n"}, "plain")
    assert found(memory.lint()) == [("sync-conflict", f"{name}.md", 1)]


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf"])
def test_fix_mends_a_dead_line_and_a_missing_one_as_one_change_that_can_be_undone(folder, layout):
    root = new_store(folder, layout)
    with memfold.open(root) as memory:
        memory.remember("The wheel is fast.", name="wheel")
        kiln = memory.remember("Cone six.", name="kiln")
        unlisted = kiln.id.replace("kiln", "furnace")
        os.rename(kiln.path, root / f"{unlisted}.md")
        before, result = tree(folder), memory.lint()
        assert [(each.code, each.fixable) for each in result.diagnostics] == [
            ("index-dead-line", True),
            ("index-missing-line", True),
        ]
        assert ids(memory.recall("cone").hits) == [unlisted]
        preview = memory.lint(fix=True, dry_run=True)
        assert (found(preview), tree(folder)) == (found(result), before)
        fixed = memory.lint(fix=True)
        assert (fixed.fixed, fixed.diagnostics, fixed.changed) == (2, [], [result.diagnostics[0].path])
        assert re.findall(r"(\w+)\.md\)", text_of(fixed.changed[0])) == ["wheel", "furnace"]
        assert ids(memory.recall("cone").hits) == [unlisted]
        assert memory.history().changes[0].diff == preview.diff
        assert memory.lint(fix=True).changed == []
        assert memory.undo().operation == "lint"
    assert tree(folder) == before


def test_fix_removes_only_an_exact_duplicate_and_keeps_every_other_byte(memory_of, folder):
    others = "- [Oven](kiln.md) — an alias\r\n- [Kiln](kiln.md) — another hook\r\nProse."
    line = LINE.replace("\n", "\r\n")
    memory = memory_of({"MEMORY.md": f"\ufeff# Memory\r\n{line}{line}{others}", "kiln.md": ""}, "claude")
    result = memory.lint(fix=True, code="index-duplicate-line")
    assert (result.fixed, found(result)) == (1, [("index-duplicate-line", "MEMORY.md", 4)])
    assert text_of(folder / "MEMORY.md") == f"\ufeff# Memory\r\n{line}{others}"


def test_fix_respells_a_day_only_where_nothing_is_lost_or_guessed(memory_of, folder):
    others = "## 2031-03-03 glaze day\n## 02/03/2031\n## Older\n"
    result = memory_of({"log.md": f"## March 5th, 2031\n## 2031/03/04\n{others}"}, "okf").lint(fix=True)
    assert text_of(folder / "log.md") == f"## 2031-03-05\n## 2031-03-04\n{others}"
    assert found(result) == [("log-bad-heading", "log.md", line) for line in (3, 4, 5)]


@pytest.mark.parametrize(
    "files",
    [
        {"MEMORY.md": LINE, "kiln.md": "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n", "a (conflicted copy).md": ""},
        {"MEMORY.md": f"<<<<<<< ours\n{LINE}=======\n", "clay.md": ""},
        {"MEMORY.md": b"Caf\xe9\n" + LINE.encode(), "clay.md": ""},
        {"MEMORY.md": LINE, "kiln.md": note("tags: [a: b")},
        {"MEMORY.md": LINE, "kiln.md": "", ".memfold.toml": "ignore = ['kiln.md']\n"},
        {"MEMORY.md": "A line.\n" * 200, "clay.md": ""},
    ],
    ids=["conflicts", "index-with-unclosed-conflict", "index-not-utf8", "broken-header", "ignored-note", "full-index"],
)
def test_fix_leaves_what_needs_judgment(memory_of, folder, files):
    memory = memory_of(files, "claude")
    before, result = tree(folder), memory.lint(fix=True)
    assert (result.fixed, result.changed, tree(folder)) == (0, [], before)


@pytest.fixture
def untidy(memory_of):
    files = {"a.md": "![[x]]\n", "shed/b.md": "![[y]]\n", "shed/c.md": note("t: a: b"), "shed-2/d.md": "![[z]]\n"}
    return memory_of(files, "plain")


@pytest.mark.parametrize(
    ("options", "paths"),
    [
        ({}, ["shed/c.md", "a.md", "shed-2/d.md", "shed/b.md"]),
        ({"code": "bad-header"}, ["shed/c.md"]),
        ({"code": ["broken-link", "bad-header"], "path": "shed"}, ["shed/c.md", "shed/b.md"]),
        ({"code": "broken-link", "path": "shed/"}, ["shed/b.md"]),
        ({"path": ["a", "shed/b.md"]}, ["a.md", "shed/b.md"]),
        ({"path": "*/d.md"}, ["shed-2/d.md"]),
    ],
)
def test_code_and_path_narrow_the_findings_and_errors_come_first(untidy, options, paths):
    assert [path for _, path, _ in found(untidy.lint(**options))] == paths


def test_a_path_may_be_absolute_or_from_the_working_directory(untidy, folder, monkeypatch):
    monkeypatch.chdir(folder / "shed")
    for path in (str(folder / "shed/b.md"), "b.md"):
        assert found(untidy.lint(path=path)) == [("broken-link", "shed/b.md", 1)]


def test_a_path_that_names_nothing_does_not_pass_in_silence(untidy):
    try:
        answer = said(untidy.lint(path="shedd"))
    except memfold.MemfoldError as refusal:
        answer = refusal.message
    assert "shedd" in answer


@pytest.mark.parametrize(
    ("dismiss", "paths", "warning"),
    [
        ("['broken-link']", ["shed/c.md"], "3 findings"),
        ("['broken-link shed', 'bad-header a.md']", ["shed/c.md", "a.md", "shed-2/d.md"], "1 finding"),
        ("'bad-header shed/*.md'", ["a.md", "shed-2/d.md", "shed/b.md"], "1 finding"),
    ],
)
def test_the_stores_settings_dismiss_findings_and_the_result_counts_them(untidy, folder, dismiss, paths, warning):
    lay_out(folder, {".memfold.toml": f"dismiss = {dismiss}\n"})
    result = untidy.lint()
    assert [path for _, path, _ in found(result)] == paths
    assert said(result) == f"{warning} dismissed by .memfold.toml."


def test_fix_repairs_only_what_is_asked_for_and_not_dismissed(memory_of, folder):
    files = {"MEMORY.md": LINE, "clay.md": "Wet.\n", "wax.md": "Soft.\n", "slip.md": "Thin.\n"}
    memory = memory_of(files | {".memfold.toml": "dismiss = ['index-missing-line wax.md']\n"}, "claude")
    assert memory.lint(fix=True, path=["clay.md", "wax.md"]).fixed == 1
    assert re.findall(r"(\w+)\.md\)", text_of(folder / "MEMORY.md")) == ["kiln", "clay"]


def test_the_command_groups_by_code_with_counts_and_a_few_examples(folder, cli):
    lay_out(folder, {"a.md": "".join(f"![[gone-{number}]]\n" for number in range(1, 9)), "b.md": b"\xe9"})
    run = cli("lint", "--store", folder)
    assert run.status == 1
    assert run.out.splitlines() == [
        "error not-utf8 (1)",
        "  b.md:1  the file is not UTF-8",
        "  Save it as UTF-8. Until then, memfold will not edit it.",
        "warning broken-link (8)",
        *(f"  a.md:{number}  the link target `gone-{number}` does not exist" for number in range(1, 6)),
        "  and 3 more; use --code broken-link, or --json to see all",
        "  Correct the link, or write that note.",
        "9 findings, 1 error",
    ]
    warnings_only = cli.json("lint", "--code", "broken-link", "--store", folder)
    assert [each["line"] for each in warnings_only["diagnostics"]] == [*range(1, 9)]


def test_fix_respells_a_line_and_quotes_a_value(memory_of, folder):
    text = "---\r\nname: a_b\r\ndescription: Starts in: app.py\r\ntype: user\r\n---\r\nA.\r\n"
    memory = memory_of({"MEMORY.md": "- [Gone](gone.md)\n- [A](A-b.md) — mine\n", "a_b.md": text}, "claude")
    assert memory.lint(fix=True).diagnostics == []
    assert (folder / "MEMORY.md").read_text(encoding="utf-8") == "- [A](a_b.md) — mine\n"
    assert (folder / "a_b.md").read_bytes().decode() == text.replace("Starts in: app.py", '"Starts in: app.py"')
