import os
from datetime import UTC, datetime, timedelta

import pytest
from support import ids, lay_out, refused, said

import memfold

NOTES = {
    "deploys.md": "We use blue-green releases.\n",
    "paint.md": "The door is green. The gate is blue.\n",
    "pool.md": "Set max_idle_secs to thirty.\n",
    "runtime.md": "Pinned at 3.14.2 for now.\n",
    "pi.md": "Pi is about 3.14, and 2 is even.\n",
    "outage.md": "Tracked in OPS-207.\n",
    "other-outage.md": "Tracked in OPS-20 and OPS-2071, for 207 users of ops.\n",
    "lookup.md": "Call get_user_by_id from src/app.py.\n",
    "prose.md": "A user can get an id by asking the app, whose src is py.\n",
    "client.md": "It wraps parseRetryHeader.\n",
    "staging.md": "The staging host listens on port 8443.\n",
    "status.md": "The draft is not ready, and only half quoted.\n",
    "backup.md": "每週五晚上備份資料庫\n",
    "meeting.md": "会議は毎週火曜日にオンラインで行います。\n",
    "server.md": "서버는 매일 밤에 재시작됩니다.\n",
    "salsa.md": "Add one Jalapeño.\n",
    "dessert.md": "Cre\u0300me bru\u0302le\u0301e.\n",
    "russian.md": "СЕРВЕР работает.\n",
}


@pytest.fixture
def memory(memory_of):
    return memory_of(NOTES)


@pytest.mark.parametrize(
    "questions",
    [
        {"Which port does staging listen on?": "staging", "how do we release": "deploys"},
        {"blue-green": "deploys", "max_idle_secs": "pool", "3.14.2": "runtime", "OPS-207": "outage"},
        {"get_user_by_id": "lookup", "src/app.py": "lookup", "ops-207": "outage", "parseRetryHeader": "client"},
        {"idle secs": "pool", "retry header": "client"},
        {"what's the port?": "staging", "host:8443": "staging", "NOT ready": "status", "(draft": "status"},
        {'"half quoted': "status", "draft^2 AND -x~": "status", "ready*": "status"},
        {"備份": "backup", "資料庫備份時間": "backup", "会議はいつですか": "meeting", "서버 재시작": "server"},
        {"jalapeno": "salsa", "Jalapen\u0303o": "salsa", "creme": "dessert", "brûlée": "dessert", "сервер": "russian"},
        {"dessert": "dessert"},
    ],
    ids=["questions", "versions", "code", "parts", "punctuation", "operators", "cjk", "accents", "file name"],
)
def test_the_right_note_comes_first(memory, questions):
    assert {query: next(iter(ids(memory.recall(query).hits)), None) for query in questions} == questions


def test_a_query_that_matches_nothing_is_no_error(memory):
    assert [memory.recall(query).hits for query in ("zeppelin", "*", '""', "\\")] == [[], [], [], []]


def test_a_question_that_misquotes_is_still_answered_and_keywords_are_not(memory):
    asked = memory.recall('why is the draft "quoted by half"?')
    assert (ids(asked.hits)[0], "searched for separately" in said(asked)) == ("status", True)
    typed = memory.recall('draft "quoted by half"')
    assert (typed.hits, "Leave out the quotes" in said(typed)) == ([], True)


@pytest.mark.parametrize("query", ['compare "gate is blue" and "half quoted"', '"gate is blue"和"half quoted"是什麼'])
def test_a_question_about_two_quotations_finds_each(memory, query):
    assert {"paint", "status"} <= set(ids(memory.recall(query).hits))


def test_quoted_words_must_match_as_written(memory):
    assert ids(memory.recall('"gate is blue"').hits) == ["paint"]
    assert memory.recall('"blue gate"').hits == []


def test_a_rare_word_outweighs_a_repeated_common_one(memory_of):
    files = {f"log-{number}.md": "The kiln, the kiln, the kiln.\n" for number in range(8)}
    memory = memory_of(files | {"repair.md": "The kiln needs a thermocouple.\n"})
    assert memory.recall("kiln thermocouple").hits[0].id == "repair"


def test_a_title_outweighs_a_mention(memory_of):
    memory = memory_of({"a.md": "Buy glaze and clay.\n", "b.md": "---\ntitle: Glaze\n---\nMix it and sieve it.\n"})
    assert ids(memory.recall("glaze").hits) == ["b", "a"]


def test_a_date_in_the_question_favours_the_note_of_that_day(memory_of):
    memory = memory_of({f"{day}.md": "Fired the kiln.\n" for day in ("2021-03-04", "2021-05-09", "2021-07-01")})
    assert memory.recall("what was fired on 9 May 2021?").hits[0].id == "2021-05-09"


@pytest.mark.parametrize("comment", ["<!-- saggar saggar -->", "%% saggar saggar %%"])
def test_a_comment_is_found_but_ranks_below_visible_text(memory_of, comment):
    memory = memory_of({"a.md": f"{comment}\n\nShelf.\n", "b.md": "On the long shelf by the door stands a saggar.\n"})
    assert ids(memory.recall("saggar").hits) == ["b", "a"]


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["unix", "windows"])
def test_a_hit_has_the_best_passage_and_its_line(memory_of, folder, start, newline):
    lines = ["---", "title: Studio", "type: guide", "date: 2021-03-04", "---", "The kiln is old."]
    lines += ["", "Sweep the floor.", ""] * 10 + ["The kiln cools for nine hours."]
    (hit,) = memory_of({"studio.md": start + newline.join(lines)}).recall("how long does the kiln cool?").hits
    assert (hit.snippet, hit.line) == ("The kiln cools for nine hours.", 37)
    assert (hit.id, hit.title, hit.type, hit.date) == ("studio", "Studio", "guide", "2021-03-04")
    assert (hit.path, hit.store) == (str(folder / "studio.md"), str(folder))


def test_a_huge_line_gives_a_short_snippet_around_the_match(memory_of):
    filler = "lorem ipsum " * 85_000
    (hit,) = memory_of({"dump.md": f"{filler}the saggar cracked {filler}"}).recall("saggar").hits
    assert "the saggar cracked" in hit.snippet
    assert len(hit.snippet) < 500


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf"])
def test_indexes_and_logs_do_not_crowd_out_their_notes(folder, layout):
    memfold.init(folder, layout=layout)
    with memfold.open(folder) as memory:
        notes = [memory.remember(f"The kiln has {part}.", title=f"Kiln {part}").id for part in ("bricks", "vents")]
        assert sorted(ids(memory.recall("kiln").hits)) == notes


def test_words_in_an_index_line_find_its_note_and_its_prose_is_found_too(memory_of):
    index = "The studio shuts on Mondays.\n\n- [Oven](kiln.md) — firing schedule\n"
    memory = memory_of({"MEMORY.md": index, "kiln.md": "Cone six.\n"})
    assert ids(memory.recall("firing schedule").hits) == ids(memory.recall("oven").hits) == ["kiln"]
    assert ids(memory.recall("mondays").hits) == ["MEMORY"]


def test_pages_follow_on_without_a_gap(memory_of):
    memory = memory_of({f"n{number:02}.md": "Kiln.\n" for number in range(12)})
    first, second = memory.recall("kiln"), memory.recall("kiln", offset=10, k=5)
    assert (len(first.hits), first.more, len(second.hits), second.more) == (10, True, 2, False)
    assert sorted(ids(first.hits + second.hits)) == [f"n{number:02}" for number in range(12)]


def test_a_filter_applies_before_the_best_are_chosen(memory_of):
    files = {f"n{number}.md": "Kiln kiln kiln.\n" for number in range(300)}
    wanted = "---\ntype: rule\ntags: [safety]\ndate: 2021-03-04\n---\nNever leave the studio while the kiln is on.\n"
    memory = memory_of(files | {"rule.md": wanted})
    for only in ({"type": "rule"}, {"tag": "safety"}, {"until": "2021-12-31"}):
        assert ids(memory.recall("kiln", k=1, **only).hits) == ["rule"]


def test_explain_gives_parts_that_add_up_to_the_score(memory):
    hit = memory.recall("staging port", explain=True).hits[0]
    assert hit.score > 0
    assert sum(hit.explanation.values()) == pytest.approx(hit.score, abs=0.01)


def test_a_fact_holds_until_the_day_it_expires(memory_of):
    memory = memory_of({"offer.md": "---\ncreated: 2021-03-01\nexpires: 2021-03-04\n---\nClay is half price.\n"})
    days = ["2021-02-28", "2021-03-01", "2021-03-03", "2021-03-04", None]
    assert [len(memory.recall("clay", as_of=day).hits) for day in days] == [0, 1, 1, 0, 0]


def test_a_fact_that_has_yet_to_expire_is_offered(memory_of):
    memory = memory_of({})
    memory.remember("Clay is half price.", name="offer", expires=datetime.now(UTC).date() + timedelta(days=2))
    assert ids(memory.recall("clay").hits) == ["offer"]


def test_as_of_says_when_a_hit_has_no_start_date(memory):
    assert "may not have been known on 2021-03-04" in said(memory.recall("staging", as_of="2021-03-04"))


@pytest.mark.parametrize(
    ("flags", "code"),
    [({"k": 0}, "bad-number"), ({"offset": -1}, "bad-number"), ({"since": "03/04/2021"}, "bad-date")],
)
def test_bad_flags_are_refused(memory, folder, flags, code):
    with refused(folder, code):
        memory.recall("staging", **flags)


class TestFreshness:
    def test_a_save_by_rename_a_deletion_and_a_new_note_are_all_seen(self, memory_of, folder):
        memory = memory_of({"saved.md": "Walnut.\n", "deleted.md": "Hazel.\n"})
        assert sorted(ids(memory.recall("walnut hazel").hits)) == ["deleted", "saved"]
        lay_out(folder, {"saved.tmp": "Almond.\n", "new/added.md": "Pecan.\n"})
        (folder / "saved.tmp").replace(folder / "saved.md")
        (folder / "deleted.md").unlink()
        assert memory.recall("walnut hazel").hits == []
        assert sorted(ids(memory.recall("almond pecan").hits)) == ["new/added", "saved"]

    def test_an_edit_that_keeps_the_size_and_the_mtime_is_seen(self, memory_of, folder):
        memory, note = memory_of({"nut.md": "Walnut.\n"}), folder / "nut.md"
        before = note.stat()
        for nut in ("Almond", "Cashew", "Peanut"):
            note.write_text(f"{nut}.\n")
            os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))
            assert ids(memory.recall(nut).hits) == ["nut"]

    def test_a_label_changed_in_the_index_retitles_its_note(self, memory_of, folder):
        memory = memory_of({"MEMORY.md": "- [Oven](kiln.md) — hot\n", "kiln.md": "Cone six.\n"})
        assert memory.recall("cone").hits[0].title == "Oven"
        lay_out(folder, {"MEMORY.md": "- [Furnace](kiln.md) — hot\n"})
        assert memory.recall("cone").hits[0].title == "Furnace"
        assert memory.recall("oven").hits == []

    def test_an_open_store_sees_what_another_process_wrote(self, memory, folder, cli):
        assert memory.recall("walnut").hits == []
        cli.json("remember", "Walnut.", "--store", folder)
        assert ids(memory.recall("walnut").hits) == ["walnut"]
