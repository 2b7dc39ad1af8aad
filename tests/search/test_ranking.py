"""The order of search hits."""

import random
import unicodedata
from datetime import datetime, timedelta

import pytest
from support import lay_out

import memfold

FILLER = "The workshop opens early and the shelves are swept before anyone arrives. " * 8


@pytest.fixture
def ranked(folder):
    def ask(notes, query, **options):
        with memfold.open(lay_out(folder, {f"{id}.md": text for id, text in notes.items()})) as memory:
            return [hit.id for hit in memory.recall(query, **options).hits]

    return ask


class TestAskingByName:
    @pytest.mark.parametrize("query", ["Glaze mixing", "glaze MIXING", "Émaillage", "emaillage", "n1"])
    def test_a_title_alias_or_file_name_beats_a_note_that_repeats_it(self, ranked, query):
        notes = {
            "n1": f"---\ntitle: Glaze mixing\naliases: [Émaillage]\n---\n{FILLER}",
            "chatter": "Glaze mixing, émaillage, n1. " * 30,
        }
        assert ranked(notes, query) == ["n1", "chatter"]

    def test_an_identifier_is_not_a_longer_one(self, ranked):
        notes = {
            "longer": "---\ntitle: POT-123\n---\nPOT-123 cracked 12 pots. POT-123 again, 12 more.",
            "meant": f"{FILLER} Fixed in POT-12. {FILLER}",
        }
        assert ranked(notes, "POT-12")[0] == "meant"
        assert ranked(notes, "pot-123")[0] == "longer"

    @pytest.mark.parametrize(("id", "header"), [("POT-12-lid", ""), ("n", "title: 'POT-12: Lid'"), ("n", "id: POT-12")])
    def test_the_note_named_by_an_identifier_beats_one_that_mentions_it(self, ranked, id, header):
        assert ranked({id: f"---\n{header}\n---\n{FILLER}", "mention": "POT-12, POT-12."}, "POT-12") == [id, "mention"]

    def test_a_title_of_stop_words_is_found(self, ranked):
        assert (
            ranked({"a": "---\ntitle: The Who\n---\nA band.", "b": "Who moved the cones? The cat."}, "the who")[0]
            == "a"
        )

    def test_a_question_that_holds_a_title_prefers_that_note(self, ranked):
        notes = {"Raku firing": "It takes an hour.", "diary": "The firing of the raku takes nerve."}
        assert ranked(notes, "how long does raku firing take?")[0] == "Raku firing"


class TestEvidence:
    def test_words_together_beat_words_apart(self, ranked):
        notes = {"apart": f"Cobalt. {FILLER} Supplier. {FILLER}", "together": f"{FILLER} Cobalt supplier. {FILLER}"}
        assert ranked(notes, "our cobalt supplier's address") == ["together", "apart"]

    def test_an_irregular_verb_is_its_base_form(self, ranked):
        assert ranked({"a": "We bought a wheel.", "b": "We sold a wheel."}, "what did we buy?") == ["a"]

    def test_a_shared_prefix_helps_but_is_no_match_by_itself(self, ranked):
        notes = {
            "a": "The mural needs a ladder.",
            "b": "The mural needs a painter.",
            "c": "A painter called.",
            "d": "Paint.",
        }
        found = ranked(notes, "paint the mural")
        assert found.index("b") < found.index("a")
        assert "c" not in found

    def test_a_passage_that_says_when_answers_when(self, ranked):
        notes = {"a": "The kiln was relined properly.", "b": "The kiln was relined yesterday."}
        assert ranked(notes, "when was the kiln relined?") == ["b", "a"]

    def test_chinese_question_words_do_not_count(self, ranked):
        notes = {"asks": "什么是什么？什么时候都可以问什么。", "tells": "窑在周五点火。"}
        assert ranked(notes, "窑什么时候开？") == ranked(notes, "窯什麼時候開？") == ["tells"]

    @pytest.mark.parametrize("query", ["电窑报价", "電窯報價", '"电窑报价"'])
    def test_either_chinese_script_finds_both(self, ranked, query):
        notes = {"traditional": "電窯報價三萬二。", "simplified": "电窑报价两万八。", "other": "釉料放在架上。"}
        assert sorted(ranked(notes, query)) == ["simplified", "traditional"]

    @pytest.mark.parametrize(
        ("query", "first"),
        [
            ("what cracked on 4 March 2031?", "march"),
            ("what cracked on June 20th, 2031?", "june"),
            ("what cracked in June?", "june"),
            ("what cracked in 2032?", "next-year"),
            ("what cracked between 2031-05-01 and 2031-08-01?", "june"),
            ("2031年6月20日 cracked", "june"),
        ],
    )
    def test_a_date_in_the_question_prefers_notes_of_that_time(self, ranked, query, first):
        days = {"march": "2031-03-04", "june": "2031-06-20", "next-year": "2032-01-09"}
        notes = {f"n{n}": f"---\ndate: {day}\n---\nA bowl cracked." for n, day in enumerate(days.values())}
        assert ranked(notes, query)[0] == f"n{list(days).index(first)}"

    def test_a_day_finds_its_notes_with_no_word_in_common(self, ranked):
        yesterday = (datetime.now().astimezone() - timedelta(days=1)).date()
        assert ranked({str(yesterday): "Swept up.", "2020-01-01": "Swept up."}, "what happened yesterday?") == [
            str(yesterday)
        ]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Die Größe der Öfen", "GROSSE ofen"),
        (unicodedata.normalize("NFD", "Crème brûlée"), "brulee"),
        ("Łódź i Kraków", "lodz"),
        ("Резервные копии серверов", "СЕРВЕР"),
        ("Ο ΚΕΡΑΜΙΚΟΣ φούρνος", "κεραμικός"),
        ("النَّسْخ الاحتياطي للخادم", "نسخ"),
        ("สำรองข้อมูลทุกวันศุกร์", "ข้อมูล"),
        ("हर शुक्रवार बैकअप", "शुक्रवार"),
        ("金曜日にデータベースを保存する", "ﾃﾞｰﾀﾍﾞｰｽ"),
        ("금요일마다 데이터베이스를 백업한다", "백업"),
    ],
)
def test_any_script_is_found_however_it_is_typed(ranked, text, query):
    assert ranked({"it": text, "other": "Nothing of the kind."}, query) == ["it"]


class TestNearMisses:
    @pytest.mark.parametrize(
        "query", ["thermoc", "thermocuople", "thermocople", "calibratoin", "calibrat", "hermocouple", "термопра"]
    )
    def test_a_typo_or_a_prefix_finds_the_note(self, ranked, query):
        assert ranked({"it": "Thermocouple calibration. Термопара.", "other": FILLER}, query) == ["it"]

    def test_a_correction_gives_a_warning(self, folder):
        with memfold.open(lay_out(folder, {"a.md": "Porcelain."})) as memory:
            assert memory.recall("porcelian").warnings == [
                "no note has “porcelian”, so similar words were searched for: “porcelain”."
            ]

    def test_an_exact_match_is_not_mixed_with_corrections(self, ranked):
        assert ranked({"a": "The glaze.", "b": "The glare.", "c": "The glazier."}, "glaze") == ["a"]

    @pytest.mark.parametrize(
        "query", ["xqzvk wplorth", "what is a zzyzx?", "9444", "龘靐", "xqzvk 2031", "xyzzy porth"]
    )
    def test_nonsense_finds_nothing(self, ranked, query):
        assert ranked({"a": f"---\ndate: 2031-03-04\n---\nWhat is a port? It is 9443. {FILLER}"}, query) == []


def test_filters_apply_before_the_limit(ranked):
    notes = {f"loud{n}": "---\ntype: log\n---\nKiln kiln kiln." for n in range(150)}
    assert ranked(notes | {"quiet": f"---\ntype: rule\n---\n{FILLER} kiln"}, "kiln", k=1, type="rule") == ["quiet"]


def test_a_phrase_is_found_behind_many_notes_with_its_words(ranked):
    notes = {f"n{n}": "Green and blue, blue and green." for n in range(150)}
    assert ranked(notes | {"it": f"{FILLER} A blue-green glaze."}, '"blue green"') == ["it"]


def test_explain_gives_parts_that_sum_to_the_score(cli, folder):
    lay_out(folder, {"kiln.md": "---\ndate: 2031-03-04\n---\nThe kiln door warped.", "other.md": FILLER})
    [hit] = cli.json("recall", "kiln door in March 2031", "--explain", "--store", folder)["hits"]
    assert set(hit["explanation"]) == {"words", "passage", "adjacent", "title", "date"}
    assert sum(hit["explanation"].values()) == pytest.approx(hit["score"], abs=0.001)
    assert "= words " in cli("recall", "kiln door", "--explain", "--store", folder).out


def test_ranking_holds_up_on_a_seeded_diary(folder):
    """Each question has one right day. Other days use the same words more often, but apart."""
    chance = random.Random(7)
    people = ["Ottilie", "Barnaby", "Marisol", "Thaddeus", "Yevgenia", "Kwabena"]
    deeds = {"buy": "bought", "sell": "sold", "break": "broke", "find": "found", "glaze": "glazed"}
    things = ["teapot", "tile", "jug", "vase", "platter", "urn", "mug", "lamp"]
    facts = chance.sample([(who, deed, what) for who in people for deed in deeds for what in things], 60)
    notes = {}
    for number, (who, deed, what) in enumerate(facts):
        asides = [f"{word} came up again." for word in chance.choices([*people, *things, *deeds.values()], k=12)]
        lines = [*asides, f"{who} {deeds[deed]} the {what}."]
        chance.shuffle(lines)
        notes[f"day{number}.md"] = f"\n\n{FILLER}\n\n".join(lines)
    with memfold.open(lay_out(folder, notes)) as memory:
        firsts = [memory.recall(f"why did {who} {deed} the {what}?").hits[0].id for who, deed, what in facts]
    assert sum(first == f"day{number}" for number, first in enumerate(firsts)) >= 54
