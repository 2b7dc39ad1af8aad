"""`install git`, the merge driver under real git, and the repair of markers where no driver ran."""

import subprocess
from functools import partial
from pathlib import Path

import pytest
from support import contents, lay_out
from traits import traits_of

import memfold


def git(*words, check=True):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
    done = subprocess.run(["git", *identity, *map(str, words)], capture_output=True, text=True)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def commit():
    git("add", "-A")
    git("commit", "-qm", "Change", "--allow-empty")


def branches(on_other, on_main):
    """Make a change on each of two branches, and stay on `main`."""
    commit()
    git("switch", "-qc", "other")
    on_other()
    commit()
    git("switch", "-q", "main")
    on_main()
    commit()


def run(store, command, *words, **options):
    with memfold.open(store) as memory:
        return getattr(memory, command)(*words, **options)


def two_facts(store, **options):
    branches(
        lambda: run(store, "remember", "Glazes are in the cellar.", title="Glazes", **options),
        lambda: run(store, "remember", "Clay comes on Mondays.", title="Clay", **options),
    )


def assert_has_both(store):
    assert [len(run(store, "recall", word).hits) for word in ("cellar", "Mondays")] == [1, 1]
    assert [each.message for each in run(store, "lint").diagnostics if each.level != "info"] == []


@pytest.fixture
def checkout():
    git("init", "-qb", "main")
    return Path.cwd().resolve()


@pytest.fixture
def store(checkout):
    memfold.init(checkout / ".agents/memory", layout="claude")
    run(checkout / ".agents/memory", "remember", "The kiln is electric.\n\nIt is in the shed.", title="Kiln")
    return checkout / ".agents/memory"


@pytest.mark.parametrize("place", [".", "team notes [1]"])
def test_two_branches_that_added_facts_merge(checkout, cli, layout, place):
    memfold.init(checkout / place, layout=layout)
    cli.json("install", "git")
    two_facts(checkout / place, **({} if layout == "tiered" else traits_of(layout).own_note))
    git("merge", "other")
    assert_has_both(checkout / place)
    assert git("status", "--porcelain").stdout == ""


@pytest.mark.parametrize("command", ["merge other", "rebase other", "cherry-pick other", "pull --no-rebase . other"])
def test_both_branches_may_create_the_store(checkout, cli, command):
    cli.json("install", "git")
    branches(
        lambda: cli.json("remember", "Glazes are in the cellar.", "--scope", "project"),
        lambda: cli.json("remember", "Clay comes on Mondays.", "--scope", "project"),
    )
    git(*command.split())
    assert_has_both(checkout / ".agents/memory")


def test_a_true_conflict_gets_markers_around_only_its_lines(store, cli):
    cli.json("install", "git")

    def edit(place, day):
        run(store, "edit", "kiln", replace=("shed", place), set={"modified": day})

    branches(lambda: edit("yard", "2031-03-05"), lambda: edit("barn", "2031-03-04"))
    assert git("merge", "other", check=False).returncode == 1
    assert git("status", "--porcelain").stdout == "UU .agents/memory/kiln.md\n"
    assert (
        (store / "kiln.md")
        .read_text()
        .endswith(
            "2031-03-05\n---\n\nThe kiln is electric.\n\n"
            "<<<<<<< ours\nIt is in the barn.\n=======\nIt is in the yard.\n>>>>>>> theirs\n"
        )
    )


def test_without_the_program_git_merges_as_usual(store, cli):
    cli.json("install", "git")
    command = git("config", "merge.memfold.driver").stdout.strip()
    git("config", "merge.memfold.driver", "./removed" + command[command.index(" merge-driver") :])
    two_facts(store)
    assert git("merge", "other", check=False).returncode == 1
    assert all(word in (store / "MEMORY.md").read_text() for word in ("<<<<<<<", "glazes.md", "clay.md"))


def test_a_file_outside_the_store_is_merged_as_git_would(checkout, cli):
    memfold.init(checkout, layout="tiered")
    lay_out(checkout, {"README.md": "Start.\n"})
    cli.json("install", "git")
    branches(*(lambda line=line: lay_out(checkout, {"README.md": f"Start.\n{line}\n"}) for line in "ab"))
    assert git("merge", "other", check=False).returncode == 1


def test_the_driver_keeps_the_cap_and_records_nothing(checkout, cli, home):
    def write(*more):
        lines = "".join(f"- [{name}]({name}.md)\n" for name in (*range(199), *more))
        lay_out(checkout, {".claude/memory/MEMORY.md": lines})

    write()
    cli.json("install", "git")
    branches(lambda: write("theirs"), lambda: write("ours"))
    before = contents(home.parent / "memfold")
    merged = git("merge", "other")
    assert "no line for theirs.md" in merged.stderr
    assert len((checkout / ".claude/memory/MEMORY.md").read_text().splitlines()) == 200
    assert contents(home.parent / "memfold") == before == {}


@pytest.mark.parametrize("own", [{}, {"info/attributes": "*.png binary"}])
def test_uninstall_restores_the_bytes(checkout, cli, own):
    before = contents(lay_out(checkout / ".git", own).parent)
    assert "merge=memfold" in cli.json("install", "git", "--dry-run")["diff"]
    assert contents(checkout) == before
    assert [cli.json("install", "git")["action"] for _ in range(2)] == ["installed", "unchanged"]
    assert git("status", "--porcelain").stdout == ""
    assert [cli.json("uninstall", "git")["action"] for _ in range(2)] == ["uninstalled", "unchanged"]
    assert contents(checkout) == before


def test_install_needs_a_repository(cli):
    assert cli("install", "git", "--json").json["error"]["code"] == "no-project"


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "memorb"])
def test_lint_repairs_the_markers_in_an_index_and_a_log(checkout, layout, style):
    memfold.init(checkout, layout=layout)
    two_facts(checkout)
    assert git("-c", f"merge.conflictStyle={style}", "merge", "other", check=False).returncode == 1
    assert all(each.fixable for each in run(checkout, "lint", code="merge-conflict").diagnostics)
    run(checkout, "lint", fix=True)
    assert_has_both(checkout)
    for path, data in contents(checkout).items():
        if Path(path).name in ("MEMORY.md", "index.md", "log.md"):
            assert [data.count(b"[" + name) + data.count(b"| " + name) for name in (b"Glazes", b"Clay")] == [1, 1]


def test_the_repair_drops_lines_that_one_branch_removed_or_reworded(store):
    run(store, "remember", "Wax is dear.", title="Wax")
    branches(lambda: run(store, "forget", "wax"), lambda: run(store, "edit", "kiln", replace=("electric", "old")))
    assert git("merge", "other", check=False).returncode == 1
    run(store, "lint", fix=True)
    assert (store / "MEMORY.md").read_text() == "- [Kiln](kiln.md) — The kiln is old.\n"


@pytest.mark.slow
@pytest.mark.parametrize(("side", "word"), [("--ours", "propane"), ("--theirs", "woodfired"), ("--ours", "hybrid")])
def test_lint_leaves_one_true_line_once_a_note_is_settled(store, cli, side, word):
    cli.json("install", "git")
    branches(*(partial(run, store, "edit", "kiln", replace=("electric", new)) for new in ("woodfired", "propane")))
    assert git("merge", "other", check=False).returncode == 1
    assert run(store, "lint", fix=True).changed == []
    git("checkout", side, store / "kiln.md")
    (store / "kiln.md").write_text((store / "kiln.md").read_text().replace("propane", word))
    assert run(store, "lint", fix=True).diagnostics == []
    assert (store / "MEMORY.md").read_text() == f"- [Kiln](kiln.md) — The kiln is {word}.\n"


@pytest.mark.slow
@pytest.mark.parametrize("has_driver", [True, False])
def test_lint_keeps_the_new_summary_after_an_edit_against_a_move(store, cli, has_driver):
    if has_driver:
        cli.json("install", "git")
    run(store, "edit", "kiln", append="\n\n".join(f"Shelf {number} holds the plates." for number in range(9)))
    branches(
        lambda: run(store, "move", "kiln", "oven"), lambda: run(store, "edit", "kiln", replace=("electric", "old"))
    )
    if git("merge", "other", check=has_driver).returncode:
        git("checkout", "--ours", store / "oven.md")
    run(store, "lint", fix=True)
    assert (store / "MEMORY.md").read_text() == "- [Kiln](oven.md) — The kiln is old.\n"


@pytest.mark.slow
def test_a_refused_write_names_the_repair(store, cli):
    two_facts(store)
    git("merge", "other", check=False)
    assert "Run `memfold lint --fix`, or keep the right side" in cli("forget", "clay", "--store", str(store)).err


@pytest.mark.slow
def test_a_dry_run_names_each_file_with_one_slash(checkout, cli):
    diff = cli.json("install", "git", "--dry-run")["diff"]
    assert f"+++ b/{checkout.as_posix().lstrip('/')}/.git/config\n" in diff
