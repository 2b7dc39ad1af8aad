"""`review`: one ranked list of what needs a second look."""

import shlex
from pathlib import Path

import pytest
from support import contents, lay_out, said

from memfold import MemfoldError


def fact(name, text, type="reference", more=""):
    return f"---\nname: {name}\ndescription: {text.splitlines()[0]}\ntype: {type}\n{more}---\n{text}\n"


FACTS = {
    "port-a": fact("port-a", "Staging runs on port 8443.", more="date: 2021-01-01\n"),
    "port-b": fact("port-b", "Staging runs on port 9443."),
    "tabs-a": fact("tabs-a", "The user prefers tabs for indentation. See [[house-style]]."),
    "tabs-b": fact("tabs-b", "The user prefers tabs for indentation. See [[house-style]]"),
    "coupon": fact("coupon", "The clay coupon is valid.", more="expires: 2021-01-01\n"),
    "launch": fact("launch", "The launch waits on legal.", "project", "date: 2021-01-01\n"),
    "freeze": fact("freeze", "The freeze starts next Tuesday."),
    "mixed": fact("mixed", "Odds and ends.\n\n## Glaze\nAsh.\n## Rent\nHigh.\n## Van\nOld."),
    "commits": fact("commits", "Always sign commits before pushing."),
    "advice": fact("advice", "Ask before deleting branches.", "feedback"),
}


@pytest.fixture
def untidy(memory_of):
    lay_out(Path.cwd(), {"CLAUDE.md": "# Rules\n\n- Always sign your commits before pushing them.\n- Ask questions.\n"})
    index = "".join(f"- [{name}]({name}.md)\n" for name in FACTS) + "-\n" * 160
    return memory_of({"MEMORY.md": index} | {f"{name}.md": text for name, text in FACTS.items()}, "claude")


def items(result):
    return [(each.code, Path(each.path).stem) for each in result.diagnostics]


def test_each_kind_is_found_in_order_of_harm_and_nothing_is_written(untidy, folder):
    before = contents(folder)
    result = untidy.review(against=Path.cwd())
    assert items(result) == [
        *[("contradiction", "port-b"), ("index-near-cap", "MEMORY"), ("stale", "launch"), ("relative-date", "freeze")],
        *[("duplicate", "tabs-b"), ("expired", "coupon"), ("in-instructions", "commits"), ("several-facts", "mixed")],
        *[("missing-why", "advice"), ("wanted-note", "tabs-a")],
    ]
    assert all(port in result.diagnostics[0].message for port in ("8443", "9443"))
    assert all(each.command.startswith("memfold ") for each in result.diagnostics)
    assert contents(folder) == before


@pytest.mark.parametrize(
    "code", ["contradiction", "stale", "relative-date", "duplicate", "expired", "in-instructions", "wanted-note"]
)
def test_an_items_command_settles_it(untidy, cli, code):
    [item] = untidy.review(against=".", code=code).diagnostics
    assert cli(*shlex.split(item.command)[1:], stdin="Tabs, always.").status == 0
    assert untidy.review(against=".", code=code).diagnostics == []


def test_items_are_grouped_and_dismissed_as_in_lint(untidy, folder, cli):
    lay_out(folder, {".memfold.toml": 'dismiss = ["stale", "duplicate tabs-b"]\n'})
    run = cli("review", "--store", folder)
    assert (run.status, "2 findings dismissed" in run.err) == (0, True)
    assert "warning contradiction (1)\n  port-b.md:" in run.out
    assert "memfold edit port-b --supersedes port-a" in run.out
    assert "duplicate" not in run.out


def test_a_contradiction_carries_its_two_sentences(untidy, folder):
    [item] = untidy.review(code="contradiction").diagnostics
    assert [(each.id, each.path, each.line, each.text) for each in item.claims] == [
        ("port-b", str(folder / "port-b.md"), 6, "Staging runs on port 9443."),
        ("port-a", str(folder / "port-a.md"), 7, "Staging runs on port 8443."),
    ]


def test_a_project_past_about_25_facts(memory_of):
    memory = memory_of({f"n{n}.md": fact(f"n{n}", f"w{n}") for n in range(26)}, "claude")
    assert "26 facts" in memory.review(code="many-facts").diagnostics[0].message


def test_a_tidy_store_has_nothing_to_review(memory):
    old = memory.remember("Standup is at 9.")
    memory.remember("Standup is at 10.", supersedes=old.id)
    assert [each.code for each in memory.review().diagnostics if "orbtrack" not in each.path.lower()] == []


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "tiered"])
def test_a_relative_date_gains_its_day_though_it_occurs_twice(memory, cli):
    memory.remember("The freeze is next Tuesday. Yes, next Tuesday.")
    for _ in range(2):
        assert cli(*shlex.split(memory.review(code="relative-date").diagnostics[0].command)[1:]).status == 0
    assert memory.review(code="relative-date").diagnostics == []
    assert memory.recall("freeze").hits[0].snippet.count("next Tuesday (as of 20") == 2


@pytest.mark.parametrize("layout", ["tiered"])
def test_a_wanted_note_is_written_as_a_note(memory, cli):
    for text in ("Ash", "Oak", "Elm"):
        memory.remember(f"{text}: [[woods]]", type="domain")
    [item] = memory.review(code="wanted-note").diagnostics
    assert cli(*shlex.split(item.command)[1:], stdin="They burn.").status == 0
    assert memory.review(code="wanted-note").diagnostics == []


def test_links_in_daily_notes_want_no_note(memory_of):
    days = {f"memory/2031-03-0{day}.md": "- Rang [[Odile]].\n" for day in (1, 2, 3)}
    assert memory_of({"MEMORY.md": "", **days}, "tiered").review(code="wanted-note").diagnostics == []


def test_a_check_that_cannot_run_says_so(memory_of):
    assert "needs `check_urls`" in said(memory_of({}).review(code="dead-url"))


@pytest.mark.parametrize("layout", ["agent-vault", "okf", "plain"])
def test_of_two_facts_with_one_date_the_later_written_supersedes(memory, stop_clock):
    stop_clock("2031-03-04T12:00:00")
    old, new = (memory.remember(f"Staging runs on port {port}.").id for port in (9443, 8443))
    assert f"edit {new} --supersedes {old}" in memory.review(code="contradiction").diagnostics[0].command


def test_a_promoted_fact_is_no_duplicate_of_its_week(memory_of):
    text = "- Deploys of the atlas need a valid certificate.\n"
    memory = memory_of({"MEMORY.md": text, "memory/70-weekly/2031-10.md": text}, "tiered")
    assert memory.review(code="duplicate").diagnostics == []


def test_lint_and_review_take_every_store_at_once(home, cli):
    for project in ("-shop", "-shed"):
        notes = {f"{name}.md": FACTS[name] for name in ("port-a", "port-b")}
        lay_out(home / ".claude/projects" / project / "memory", notes | {"MEMORY.md": "- [Gone](gone.md)\n"})
    assert "index-dead-line (2)" in cli("lint", "--all").out
    assert (cli.json("lint", "--all", "--fix")["fixed"], cli.json("lint", "--all")["diagnostics"]) == (6, [])
    commands = [each["command"] for each in cli.json("review", "--all", "--code", "contradiction")["diagnostics"]]
    assert sorted(command.split("/")[-2] for command in commands) == ["-shed", "-shop"]


def test_notes_named_for_two_issues_do_not_contradict(memory_of):
    memory = memory_of({f"{n}.md": f"---\ntitle: OPS-{n} fix\n---\nOPS-{n} was fixed by a restart.\n" for n in (7, 8)})
    assert memory.review().diagnostics == []


@pytest.mark.parametrize("command", ["lint", "review"])
def test_all_stores_cannot_be_narrowed_to_a_scope(untidy, command):
    with pytest.raises(MemfoldError, match="Leave out `scope`"):
        getattr(untidy, command)(all=True, scope="user")
