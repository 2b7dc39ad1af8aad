"""`recall` and `show` over past conversations."""

import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path

import pytest
from mcp_clients import tools_of
from servers import serving
from support import ids, lay_out, refused

import memfold
from memfold.conversations import settings
from memfold.conversations.readers import readers
from memfold.storage import homes
from memfold.storage.disk import locked
from memfold.storage.homes import key_of

WHY = "why did we drop the message queue?"
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


def found(memory, query=WHY, **options):
    return memory.recall(query, conversations=True, **options).conversations


@pytest.mark.parametrize("harness", readers())
def test_a_turn_is_found_shown_and_gone_with_its_log(memory, log, shop, home, kept, harness):
    written = log(harness=harness)
    before = written.path.read_bytes()
    [hit] = found(memory)
    assert (hit.harness, hit.project, hit.role, hit.path) == (harness, str(shop), "user", str(written.path))
    assert ("because polling" in hit.snippet, found(memory, "zqnoise")) == (True, [])
    shown = memory.show(hit.id)
    assert ("keeps stalling" in shown.body, "compose file" in shown.body, "zqnoise" in shown.body) == (
        True,
        True,
        False,
    )
    assert shown.resume.startswith(f"cd {shop} && ")
    assert written.path.read_bytes() == before
    written.append([("user", "The walrus service owns invoices.")])
    assert (len(found(memory, "walrus")), ids(found(memory))) == (1, [hit.id])
    written.delete()
    assert found(memory) == []
    assert not any(word in kept() for word in (b"walrus", b"polling"))


def test_the_best_turn_of_each_conversation_is_given_and_filters_apply(memory, log):
    for day in (1, 2, 3):
        log(
            [("user", f"Is the walrus {day} ready?"), ("assistant", f"The walrus {day} is ready.")],
            day=f"2026-03-0{day}",
        )
    assert {(hit.date, hit.role) for hit in found(memory, "walrus ready")} == {
        (f"2026-03-0{day}", "assistant") for day in (1, 2, 3)
    }
    assert [hit.date for hit in found(memory, "walrus", since="2026-03-02", until="2026-03-02")] == ["2026-03-02"]
    first = memory.recall("walrus", conversations=True, k=2)
    assert (len(first.conversations), first.more, first.hits) == (2, True, [])
    assert len({*ids(first.conversations), *ids(found(memory, "walrus", k=2, offset=2))}) == 3


def test_a_long_conversation_is_shown_around_the_hit_and_paged(memory, log):
    log(
        [
            (role, f"Step{number} of the {role}. " + "Filler words. " * 60)
            for number in range(60)
            for role in ("user", "assistant")
        ]
    )
    [hit] = found(memory, "step30")
    shown = memory.show(hit.id)
    assert [f"Step{number} " in shown.body for number in (28, 29, 30, 31, 32)] == [False, True, True, True, False]
    assert (shown.warning_codes, "Step0 " in memory.show(hit.id, lines="1:4").body) == (["part-of-conversation"], True)
    assert memory.show(hit.id, lines=f"{shown.line}:{shown.line}").body == shown.body.splitlines(keepends=True)[0]


def test_a_fork_is_found_once_and_outlives_its_original(memory, log):
    original = log(id="first")
    fork = original.path.with_name("second.jsonl")
    fork.write_text(original.path.read_text().replace('"first"', '"second"'))
    [hit] = found(memory)
    Path(hit.path).unlink()
    assert ids(found(memory)) == [hit.id]


def test_a_log_that_is_rewritten_is_read_again(memory, log, kept):
    written = log()
    found(memory)
    written.path.write_text(written.path.read_text().replace("polling the table was simpler", "narwhals"))
    assert ("narwhals" in found(memory)[0].snippet, b"simpler" in kept()) == (True, False)


def test_damage_is_skipped_and_counted(memory, log, home):
    written = log()
    with written.path.open("ab") as file:
        file.write(b'\xff\x00 not json\n{"type":"user","message":{"content":"half')
    assert len(found(memory)) == 1
    [item] = [each for each in memory.doctor().diagnostics if each.code == "conversation-records-skipped"]
    assert "skipped 2 records" in item.message
    for file in (home.parent / "memfold/cache").rglob("*-index.sqlite"):
        file.write_bytes(b"not a database" * 99)
    assert len(found(memory)) == 1


def test_a_search_waits_for_another_that_is_making_the_list_of_logs(memory, log):
    log()
    folder = settings.index_folder()
    with ThreadPoolExecutor() as pool:
        with locked(folder / "logs.lock", 0), closing(sqlite3.connect(folder / "logs.sqlite")) as other:
            other.execute("BEGIN IMMEDIATE")
            search = pool.submit(memory.recall, WHY, conversations=True)
            wait([search], 0.5)
        assert (len(search.result().conversations), "rebuilt" in search.result().warning_codes) == (1, False)


class TestPrivacy:
    def test_secrets_and_private_text_are_never_indexed(self, memory, log, kept):
        log(f"Deploy the walrus with {TOKEN}. <private>My salary is zyzzyva.</private> Then wait. <PRIVATE>And quokka")
        [hit] = found(memory, "walrus")
        assert hit.snippet == "Deploy the walrus with [redacted GitHub token]. Then wait."
        assert not any(word in kept() for word in (TOKEN.lower().encode()[4:], b"zyzzyva", b"quokka"))

    def test_nor_is_a_reply_that_repeats_private_text(self, memory, log, kept):
        written = log("Plan the walrus menu. I have <private>zyzzyva</private> now.")
        assert found(memory, "walrus")[0].snippet == "Plan the walrus menu. I have […] now."
        written.append([("assistant", "Given your zyzzyva, fish."), ("user", "And later?"), ("assistant", "Narwhal.")])
        assert (len(found(memory, "narwhal")), b"zyzzyva" in kept()) == (1, False)

    def test_the_setting_also_works_at_the_end_of_a_file(self, memory, log, cli):
        log()
        lay_out(homes.home("config"), {"config.toml": "[allow]\nconversations = false\n"})
        assert "turns conversations off" in cli("recall", "queue", "--conversations").err

    def test_a_private_passage_may_last_several_turns(self, memory, log, kept):
        written = log([("user", "The walrus. <private>Okapi"), ("assistant", "Quokka"), ("user", "Zyzzyva")])
        found(memory, "walrus")
        written.append([("user", "Axolotl</Private> The narwhal."), ("user", "Logs say <private>"), ("user", "Why?")])
        body = memory.show(found(memory, "narwhal")[0].id, lines="1:99").body
        said = [line for line in body.splitlines() if line and not line.startswith("## ")]
        assert said == ["The walrus.", "The narwhal.", "Logs say", "Why?"]
        assert not any(word in kept() for word in (b"okapi", b"quokka", b"zyzzyva", b"axolotl"))

    def test_a_conversation_stays_in_its_project(self, memory, log, project, shop, announced):
        log("The narwhal is in the shop.", folder=lay_out(shop, {"src/a.py": ""}) / "src")
        log("The narwhal is in the blog.", folder=project("blog"))
        assert [hit.project for hit in found(memory, "narwhal")] == [str(shop)]
        [other] = [hit for hit in found(memory, "narwhal", all=True) if hit.project != str(shop)]
        assert "in the blog" in memory.show(other.id).body
        assert len(memory.recall("narwhal", all=True).conversations) == 1
        with tools_of(None, all_tools=True) as call:
            assert len(call("recall", query="narwhal", conversations=True, all=True)["conversations"]) == 1
            assert call("show", id=other.id)["error"]["code"] == "not-found"

    def test_it_follows_its_project_and_not_the_path(self, memory, log, shop, project, monkeypatch):
        log()
        memory.where()
        market = shop.rename(shop.with_name("market"))
        assert [hit.project for hit in found(memfold.open())] == [str(market)]
        monkeypatch.chdir(project("shop"))
        assert found(memfold.open()) == []

    def test_no_server_for_one_store_gives_it(self, memory, log, folder, announced, server_command, tmp_path):
        log()
        [hit] = found(memory)
        with tools_of(folder, all_tools=True) as call:
            assert call("recall", query=WHY)["conversations"] == []
            answers = [call("recall", query=WHY, conversations=True), call("show", id=hit.id), call("suggest")]
            assert [each["error"]["code"] for each in answers] == ["forbidden", "forbidden", "unknown-tool"]
        with serving(server_command, folder, tmp_path / "log", "serve") as server:
            api = server.client("admin")
            assert api.get("/recall", params={"query": WHY}).json()["conversations"] == []
            paths = (f"/notes/{hit.id}", "/recall?query=queue&conversations=true", "/suggest")
            assert [api.get(path).status_code for path in paths] == [403, 400, 404]

    def test_disable_covers_it(self, memory, log, project, kept, monkeypatch):
        log()
        [hit] = found(memory)
        memory.disable()
        monkeypatch.chdir(project("blog"))
        blog = memfold.open()
        assert (found(blog, all=True), b"polling" in kept()) == ([], False)
        with pytest.raises(memfold.MemfoldError, match="no conversation here"):
            blog.show(hit.id)

    def test_outside_a_repository_disable_covers_the_folders_below(self, log, tmp_path, kept, monkeypatch):
        monkeypatch.chdir(top := lay_out(tmp_path.resolve() / "papers", {"tax/a.txt": ""}))
        log(folder=top / "tax")
        with memfold.open() as memory:
            assert len(found(memory, all=True)) == 1
            memory.disable()
        assert b"polling" not in kept()

    @pytest.mark.parametrize("command", ["uninstall", "disable"])
    def test_a_background_job_that_outlives_the_permission_leaves_nothing(
        self, memory, log, shop, kept, announced, command
    ):
        log()
        getattr(memory, command)()
        job = [sys.executable, "-m", "memfold.agents.hooks.job", "conversations", shop]
        subprocess.run(job, check=True)
        assert b"polling" not in kept()

    def test_a_setting_turns_it_off_everywhere(self, memory, log, home, kept, announced):
        log()
        found(memory)
        lay_out(home.parent, {"memfold/config/config.toml": "conversations = false\n"})
        assert (memory.recall(WHY).conversations, b"polling" in kept()) == ([], False)
        for command in (lambda: found(memory), memory.suggest):
            with refused(home, "conversations-off"):
                command()

    def test_a_deleted_log_of_another_project_leaves_its_index(self, memory, log, project, kept):
        written = log(folder=project("blog"))
        found(memory, all=True)
        written.delete()
        found(memory)
        assert b"polling" not in kept()

    def test_it_does_so_later_if_that_index_is_busy(self, memory, log, project, kept, announced):
        written = log(folder=project("blog"))
        found(memory, all=True)
        written.delete()
        with locked(settings.existing_index_files()[0].with_suffix(".lock"), 0):
            memory.recall(WHY)
        memory.recall(WHY)
        assert b"polling" not in kept()


class TestForgetting:
    @pytest.mark.parametrize("purge", [False, True])
    def test_a_forgotten_sentence_is_left_out_also_after_a_rebuild(self, memory, log, home, kept, purge):
        written = log([("user", "ok so, the gate code word is Zyzzyva!"), ("assistant", "The narwhal opens the gate.")])
        assert "Zyzzyva" in found(memory, "gate code")[0].snippet
        memory.remember("The gate code word is zyzzyva.", name="gate")
        forgotten = memory.forget("gate", purge=purge)
        if purge:
            assert (b"zyzzyva" in kept(), str(written.path) in " ".join(forgotten.warnings)) == (False, True)
        for _ in range(2):
            [hit] = found(memory, "gate code")
            assert ("narwhal" in hit.snippet, "Zyzzyva" in memory.show(hit.id).body) == (True, False)
            memory.close()
            shutil.rmtree(home.parent / "memfold/cache")

    @pytest.mark.parametrize("is_indexed", [False, True])
    def test_so_is_a_reply_that_repeats_it(self, memory, log, is_indexed):
        said = "Remember that our customer Zyzzyva gets a 37% discount."
        log([("user", said), ("assistant", "Noted: a 37% discount for Zyzzyva."), ("assistant", "Now the walrus.")])
        assert not is_indexed or found(memory, "zyzzyva")
        memory.forget(memory.remember(said).id)
        assert (found(memory, "zyzzyva"), len(found(memory, "walrus"))) == ([], 1)

    def test_a_purge_erases_another_wording_that_was_said_just_now(self, memory, log, announced, kept):
        said = "The alarm code for the warehouse is 7391-zyzzyva."
        written = log([("user", said), ("assistant", "I saved 7391-zyzzyva."), ("user", "Is the alarm loud?")])
        purged = memory.forget(memory.remember("Warehouse alarm code: 7391-zyzzyva", name="alarm").id, purge=True)
        assert [hit.snippet for hit in found(memory, "alarm")] == ["Is the alarm loud?"]
        assert (b"zyzzyva" in kept(), str(written.path) in " ".join(purged.warnings)) == (False, True)

    def test_a_turn_is_forgotten_by_its_id_with_its_replies(self, memory, log, kept):
        log([("user", "Hide the zyzzyva."), ("assistant", "Behind the quokka."), ("user", "Feed the walrus.")])
        [hit] = found(memory, "zyzzyva")
        memory.forget(hit.id, dry_run=True)
        assert found(memory, "zyzzyva") == [hit]
        assert memory.forget(hit.id).path == hit.path
        assert (b"zyzzyva" in kept(), b"quokka" in kept(), len(found(memory, "walrus"))) == (False, False, 1)

    def test_so_is_the_turn_that_it_came_from(self, memory, log):
        log()
        [hit] = found(memory)
        memory.forget(memory.remember("Orders are polled.", source=hit.id).id)
        assert hit.id not in ids(found(memory))

    @pytest.mark.parametrize(("note", "said"), [("Alarm word: zyzzyva.", "an alarm word zyzzyva"), ("Zyzzyva up", "")])
    def test_a_note_of_a_few_words_is_purged_too(self, memory, log, kept, note, said):
        log(said or note)
        written = log(note)
        found(memory, "zyzzyva")
        purged = memory.forget(memory.remember(note, name="alarm").id, purge=True)
        assert (b"zyzzyva" in kept(), str(written.path) in " ".join(purged.warnings)) == (False, True)

    def test_a_short_sentence_of_a_longer_note_hides_no_other_turn(self, memory, log):
        log("Run the tests. Then feed the walrus.")
        memory.forget(memory.remember("Releases are cut on Fridays. Run the tests.").id)
        assert len(found(memory, "walrus")) == 1

    def test_a_purge_names_a_log_that_has_the_secret_in_other_words(self, memory, log):
        written = log(f"try {TOKEN}")
        memory.remember(f"Deploys use {TOKEN}.", name="deploys", allow_secret=True)
        assert str(written.path) in " ".join(memory.forget("deploys", purge=True).warnings)


class TestUnasked:
    def test_nothing_is_read_before_install_has_said_so(self, memory, log, kept, hook):
        log()
        assert (memory.recall(WHY).conversations, hook(WHY), b"polling" in kept()) == ([], "", False)

    def test_a_few_are_added_when_no_note_answers(self, memory, log, announced, folder):
        for number in range(5):
            log(f"We dropped the message queue because of outage {number}.")
        assert len(memory.recall(WHY).conversations) == 3
        with tools_of(None) as call:
            assert len(call("recall", query=WHY)["conversations"]) == 3
        assert memory.recall("which queue does the bakery have on Sundays?").conversations == []
        assert memory.recall(WHY, conversations=False).conversations == []
        assert memfold.open(folder).recall(WHY).conversations == []
        memory.remember("We dropped the message queue to save money.")
        assert memory.recall(WHY).conversations == []

    @pytest.mark.parametrize("is_deleted", [False, True])
    def test_a_busy_index_gives_nothing_that_is_deleted_or_forgotten(self, memory, log, announced, is_deleted):
        written = log(said := "We dropped the message queue because of an outage.")
        found(memory)
        if is_deleted:
            written.delete()
        else:
            memory.forget(memory.remember(said).id)
        with locked(settings.existing_index_files()[0].with_suffix(".lock"), 0):
            assert memory.recall(WHY).conversations == []

    def test_a_note_outranks_what_it_replaced(self, memory, log, announced, hook):
        log("The staging database listens on port 5544.")
        question = "is the staging database on 5544?"
        assert len(memory.recall("5544").conversations) == 1
        memory.remember("The staging database listens on port 6000.")
        assert (memory.recall("5544").conversations, "5544" in hook(question)) == ([], False)
        assert len(found(memory, "5544")) == 1


class TestThePromptHook:
    @pytest.fixture
    def written(self, memory, log, announced):
        written = log()
        found(memory)
        return written

    def test_it_offers_the_persons_words_once_with_their_date(self, written, hook):
        given = hook(WHY, conversation="now")
        assert ("said on 2026-03-04" in given, "because polling" in given) == (True, True)
        assert hook(WHY, conversation="now") == ""

    @pytest.mark.parametrize(
        "prompt", ["is the broker still in the compose file?", "the order feed keeps stalling", "add a queue"]
    )
    def test_it_offers_no_reply_no_repeat_and_no_weak_match(self, written, hook, prompt):
        assert hook(prompt) == ""

    def test_it_offers_nothing_to_the_same_conversation_or_a_group(self, written, hook):
        assert hook(WHY, conversation=written.id) == hook(WHY, harness="openclaw", chat_type="group") == ""

    def test_it_offers_nothing_to_a_fork_that_is_not_indexed_yet(self, written, hook):
        fork = shutil.copy(written.path, written.path.with_name("fork.jsonl"))
        assert hook(WHY, conversation="fork", transcript_path=str(fork)) == ""

    def test_it_offers_nothing_while_a_note_is_not_indexed_yet(self, written, memory, hook, home):
        root = Path(memory.show(memory.remember("Tea is at four.").id).path).parent
        lay_out(root, {"queue.md": "We dropped the message queue to save money.\n"})
        [catalog] = (home.parent / "memfold/cache/catalogs").glob(f"{key_of(root)}*/")
        with locked(Path(f"{catalog}.lock"), 0):
            assert hook(WHY) == ""

    def test_it_offers_nothing_that_has_been_deleted_or_forgotten(self, written, memory, hook, log):
        saved = memory.remember("We dropped the message queue because polling the table was simpler to run.")
        memory.forget(saved.id)
        assert hook(WHY) == ""
        other = log("The narwhal invoices are archived in Oslo.")
        found(memory)
        assert "Oslo" in hook("where are the narwhal invoices archived?")
        other.delete()
        assert hook("where are the narwhal invoices archived?") == ""

    def test_the_first_index_is_left_to_another_process(self, log, announced, hook):
        log()
        assert hook(WHY) == ""
        hook("", event="session-start")
        deadline = time.monotonic() + 30
        while "polling" not in hook(WHY):
            assert time.monotonic() < deadline


@pytest.mark.parametrize("secret", ["plum-otter-tango", "k7Qv9x", "4471"])
def test_forgetting_a_turn_erases_the_later_turns_that_repeat_it(memory, log, kept, secret):
    said = f"The workshop door opens with {secret}."
    turns = [said, "Noted.", "Now write the rota.", f"Done. It tells the cleaner to type `{secret}`."]
    log(list(zip(["user", "assistant"] * 3, [*turns, "Thanks, add the kiln.", "The kiln is added."], strict=True)))
    other = log(
        [("user", "How do I get in?"), ("assistant", f"With {secret}, the workshop door opens.")], day="2026-03-05"
    )
    found = memory.recall("workshop door opens", conversations=True).conversations
    [turn] = [each for each in found if each.role == "user"]
    memory.forget(turn.id, dry_run=True)
    assert secret.lower().encode() in kept()
    assert str(other.path) in memory.forget(turn.id).warnings[0]
    log([("user", "Remind me."), ("assistant", said)], day="2026-03-06")
    assert memory.recall(secret, conversations=True).conversations == []
    assert f" {secret}".lower().encode() not in kept()
    assert memory.recall("kiln", conversations=True).conversations


def test_before_install_an_empty_recall_says_how_to_search_conversations(memory, log, cli):
    assert "--conversations" not in cli("recall", "queue").err
    log()
    assert "Pass --conversations, or run `memfold install`" in cli("recall", "queue").err
    assert "--conversations" not in cli("recall", "queue", "--no-conversations").err
    memory.remember("The queue is gone.")
    assert memory.recall("queue").warnings == []
