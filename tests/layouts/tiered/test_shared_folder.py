"""Where the shared folder is, and several agents using it."""

import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest
from support import contents, ids, lay_out, refused, said

import memfold

DAY = {"memory/60-daily/2031-03-03.md": "- Swept.\n"}


@pytest.fixture
def beside(folder):
    path = folder.parent / "_shared/knowledge"
    path.mkdir(parents=True)
    return path


def test_init_uses_the_one_beside(beside, memory, folder):
    assert memory.remember("Opens at nine.", title="Hours", scope="both").id == "../_shared/knowledge/hours"
    assert list(contents(beside)) == ["hours.md"]
    assert not (folder / "_shared").exists()
    assert ids(memory.links("MEMORY").outgoing) == ["../_shared/knowledge/hours"]
    assert memory.lint().diagnostics == []


def test_the_one_inside_comes_first(beside, memory_of):
    memory = memory_of(DAY | {"_shared/knowledge/fuel.md": "Gas.\n"})
    assert memory.remember("Opens at nine.", title="hours", scope="shared").id == "_shared/knowledge/hours"
    assert contents(beside) == {}


def test_the_configured_one_comes_before_both(beside, memory_of):
    files = {"_shared/knowledge/a.md": "A.\n", "team/fuel.md": "Gas.\n", ".memfold.toml": '[options]\nshared="team"\n'}
    memory = memory_of(DAY | files)
    assert memory.remember("Opens at nine.", title="hours", scope="shared").id == "team/hours"
    assert [(hit.id, hit.tier) for hit in memory.recall("nine").hits] == [("team/hours", "shared")]


def test_init_makes_the_configured_one(folder):
    memfold.init(lay_out(folder, {".memfold.toml": '[options]\nshared = "team"\n'}), layout="tiered")
    assert sorted(path.name for path in folder.iterdir() if path.is_dir()) == ["memory", "team"]


def test_one_configured_elsewhere_must_be_allowed(folder):
    team = lay_out(folder.parent / "team", {"fuel.md": "Gas.\n"})
    lay_out(folder, DAY | {".memfold.toml": '[options]\nshared = "../team"\n'})
    with refused(folder.parent, "bad-config", "allow"), memfold.open(folder) as memory:
        memory.remember("Opens at nine.", title="hours", scope="shared")
    lay_out(Path(os.environ["MEMFOLD_HOME"]), {"config/config.toml": f"[allow]\n'{folder}' = ['{team}']\n"})
    with memfold.open(folder) as memory:
        assert memory.remember("Opens at nine.", title="hours", scope="shared").id == "../team/hours"


def test_without_one_the_whole_checkpoint_is_refused(memory_of, folder):
    memory = memory_of(DAY)
    with refused(folder.parent, "no-shared-folder", "_shared/knowledge"):
        memory.checkpoint(trigger="directive", daily="Met Odile.", fact="Bin 4.", shared="Opens at nine.")


def test_one_agent_reads_and_changes_what_another_wrote(beside, memory, folder):
    memory.remember("Opens at nine.", title="Hours", scope="shared")
    memfold.init(folder.parent / "bram", layout="tiered")
    with memfold.open(folder.parent / "bram") as other:
        assert [(hit.id, hit.tier) for hit in other.recall("nine").hits] == [("../_shared/knowledge/hours", "shared")]
        other.edit("../_shared/knowledge/hours", append="Shut on Sunday.")
    assert "Shut on Sunday." in memory.show("Hours").body
    with refused(folder.parent, "changed-since"):
        memory.undo()


def test_undo_reaches_the_one_beside(beside, memory, folder):
    before = contents(folder.parent)
    memory.checkpoint(trigger="directive", shared="Opens at nine.")
    memory.undo()
    assert contents(folder.parent) == before
    assert memory.remember("Opens at ten.", title="Hours", scope="shared").action == "created"


def test_agents_writing_at_once_lose_nothing(beside, cli):
    lay_out(beside, {"rota.md": "# Rota\n"})
    names = ["ansa", "bram", "cleo", "dov"]
    homes = {name: beside.parents[1] / name for name in names}
    for path in homes.values():
        memfold.init(path, layout="tiered")

    def work(name):
        cli.json("edit", "../_shared/knowledge/rota", "--append", f"- {name}", cwd=homes[name])
        return cli("remember", f"Held by {name}.", "--title", "key", "--scope", "shared", cwd=homes[name]).status

    with ThreadPoolExecutor(len(names)) as pool:
        statuses = dict(zip(names, pool.map(work, names), strict=True))
    assert sorted(contents(beside)) == ["key.md", "rota.md"]
    assert sorted((beside / "rota.md").read_text().splitlines()[1:]) == [f"- {name}" for name in names]
    (winner,) = (name for name, status in statuses.items() if status == 0)
    assert (beside / "key.md").read_text().endswith(f"Held by {winner}.\n")


def test_a_purge_reaches_the_history_of_the_agent_that_wrote_the_note(beside, memory, folder):
    saved = memory.remember("The gate code is zqx4417.", title="Gate", scope="shared")
    memory.recall("gate")
    memfold.init(folder.parent / "bram", layout="tiered")
    with memfold.open(folder.parent / "bram") as other:
        other.forget(saved.id, purge=True)
    assert [change.operation for change in memory.history().changes] == ["init"]
    assert [name for name, data in contents(Path(os.environ["MEMFOLD_HOME"])).items() if b"zqx4417" in data] == []


OLD, NEW = "Service kilnd listens on port 8443.", "Service kilnd listens on port 9443."


@pytest.mark.parametrize("type", ["fact", "domain"])
def test_a_local_fact_cannot_take_the_place_of_a_shared_one(beside, memory, folder, type):
    shared = memory.remember(OLD, scope="shared").id
    with refused(folder.parent, "bad-usage", 'scope="shared"'):
        memory.remember(NEW, type=type, supersedes=shared)
    own = memory.remember(NEW, type=type).id
    with refused(folder.parent, "bad-usage", 'scope="shared"'):
        memory.edit(own, supersedes=shared)
    with refused(folder.parent, "bad-merge", f"share `{shared}`.* give its id as `into`"):
        memory.merge(own, shared)


@pytest.mark.parametrize("type", ["fact", "domain"])
def test_the_offered_commands_update_a_shared_fact_for_everyone(beside, memory, folder, cli, type):
    memory.remember(OLD, scope="shared")
    [similar] = memory.remember(NEW, type=type).similar
    later = datetime(2031, 3, 5, tzinfo=UTC).timestamp()  # an entry is dated by its file, not the stopped clock
    os.utime(folder / "MEMORY.md", (later, later))
    for code in ("contradiction", "duplicate"):
        [found] = memory.review(code=code).diagnostics
        assert code == "duplicate" or found.command == similar.command
        cli.json(*shlex.split(found.command)[1:], cwd=folder)
    assert memory.review().diagnostics == []
    memfold.init(folder.parent / "bram", layout="tiered")
    with memfold.open(folder.parent / "bram") as other:
        assert [other.show(hit.id).body.strip() for hit in other.recall("kilnd").hits] == [NEW]


@pytest.mark.parametrize("type", ["fact", "domain"])
@pytest.mark.parametrize("text", [OLD, NEW])
@pytest.mark.parametrize("step", [1, -1])
def test_no_offered_command_shares_private_text(beside, memory, type, text, step):
    facts = [(OLD, {"scope": "shared"}), (f"{text} <private>Odile is leaving.</private>", {"type": type})]
    results = [memory.remember(fact, **options) for fact, options in facts[::step]]
    found = [*results[1].similar, *memory.review(code=["contradiction", "duplicate"]).diagnostics]
    assert [each.command.split()[1] for each in found] == ["show", "show"]


def test_a_shared_fact_can_supersede_an_entry(beside, memory):
    own = memory.remember(OLD).id
    shared = memory.remember(NEW, scope="shared", supersedes=own).id
    assert ids(memory.recall("kilnd").hits) == [shared]


@pytest.mark.parametrize("scope", ["shared", "both"])
@pytest.mark.parametrize("at_once", [True, False])
def test_a_pointer_follows_a_supersession(beside, memory, read, scope, at_once):
    memory.remember(OLD, title="Port", scope="both")
    new = memory.remember(NEW, title="New port", scope=scope, supersedes="Port" if at_once else None)
    if not at_once:
        memory.edit(new.id, supersedes="Port")
    pointers = [line for line in read("MEMORY.md").splitlines() if "[[" in line]
    assert pointers == ["- Uphold [[_shared/knowledge/new-port|New port]]."]


def test_moving_a_shared_note_says_what_it_does_to_others(beside, memory):
    memory.remember(OLD, title="Port", scope="shared")
    assert "`_shared/knowledge/gate`" in said(memory.move("Port", "../_shared/knowledge/gate"))
    assert "lose it" in said(memory.move("Port", "memory/20-domains/"))
