"""`--semantic` and `--rerank`, with the real models."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import contents, lay_out

import memfold

pytestmark = pytest.mark.models

NOTES = {
    "pets.md": "# Home\n\nThe rent is due on the first of each month, and goes by transfer to the agency that manages"
    " the whole of this building for its owner.\n\nOur spaniel needs his rabies jab before the summer.\n",
    "travel.md": "The flight to Lisbon leaves at dawn.\n",
    "oven.md": "---\ntype: rule\n---\nLet the kiln cool overnight before opening it.\n",
}


def configure(text):
    lay_out(Path(os.environ["MEMFOLD_HOME"]), {"config/config.toml": text})


@pytest.fixture
def memory(folder, model):
    with memfold.open(lay_out(folder, NOTES)) as opened:
        opened.recall("kiln", semantic=True)
        yield opened


@pytest.fixture
def embedded(monkeypatch):
    """How many texts the runtime was given, the question included."""
    import onnxruntime

    runs, run = [], onnxruntime.InferenceSession.run
    monkeypatch.setattr(onnxruntime.InferenceSession, "run", lambda *given: runs.append(1) or run(*given))
    return runs


def found(memory, query, **options):
    return [hit.id for hit in memory.recall(query, semantic=True, **options).hits]


@pytest.mark.quick
def test_meaning_finds_a_note_with_no_word_in_common(memory, folder):
    assert memory.recall("dog vaccination", semantic=False).hits == []
    [hit] = memory.recall("dog vaccination", explain=True).hits
    assert (hit.id, hit.line, hit.snippet) == ("pets", 5, "Our spaniel needs his rabies jab before the summer.")
    assert list(hit.explanation) == ["meaning"]
    assert contents(folder) == {name: text.encode() for name, text in NOTES.items()}


@pytest.mark.parametrize(
    "query", ["xqzvk wplorth", "asdfghjkl", "zzzz qqqq", "blorptastic frumious", "tax law in Peru"]
)
def test_nonsense_and_other_subjects_find_nothing(memory, query):
    assert found(memory, query) == []


def test_filters_and_retirement_apply_to_meaning_too(memory):
    assert found(memory, "dog vaccination", type="rule") == []
    memory.edit("pets", set={"status": "archived"})
    assert found(memory, "dog vaccination") == []
    assert found(memory, "dog vaccination", archived=True) == ["pets"]


def test_only_what_changed_is_embedded_again(memory, folder, embedded):
    memory.edit("pets", replace=("spaniel", "terrier"))
    assert found(memory, "dog vaccination") == ["pets"]
    assert len(embedded) == 2
    (folder / "home").mkdir()
    (folder / "pets.md").rename(folder / "home/pets.md")
    memory.reindex()
    assert found(memory, "dog vaccination") == ["home/pets"]
    assert len(embedded) == 3


def test_an_interrupted_run_resumes(memory, folder, monkeypatch, embedded):
    import onnxruntime

    lay_out(folder, {f"{n}.md": f"Jar number {n} is full." for n in range(100)})
    counted = onnxruntime.InferenceSession.run

    def interrupted(*given):
        if len(embedded) >= 70:
            raise KeyboardInterrupt
        return counted(*given)

    with monkeypatch.context() as patch:
        patch.setattr(onnxruntime.InferenceSession, "run", interrupted)
        with pytest.raises(KeyboardInterrupt):
            found(memory, "jar")
    embedded.clear()
    assert found(memory, "dog vaccination") == ["pets"]
    assert len(embedded) == 100 - 64 + 1


def test_damaged_vectors_are_made_again_and_a_purge_erases_them(memory, cli, folder):
    [vectors] = Path(os.environ["MEMFOLD_HOME"]).glob("cache/catalogs/*-vectors-*/tables.sqlite")
    vectors.write_bytes(b"junk" * 1000)
    result = cli.json("recall", "dog vaccination", "--semantic", "--store", folder)
    assert [hit["id"] for hit in result["hits"]] == ["pets"]
    assert "damaged" in result["warnings"][0]
    memory.forget("pets", purge=True)
    assert not vectors.exists()


def test_a_store_can_make_it_the_default(memory, cli, folder):
    lay_out(folder, {".memfold.toml": "semantic = true\n"})
    assert [hit.id for hit in memory.recall("dog vaccination").hits] == ["pets"]
    assert cli.json("recall", "dog vaccination", "--no-semantic", "--store", folder)["hits"] == []


def test_a_script_that_the_model_cannot_read_is_searched_by_words(memory, folder):
    lay_out(folder, {"backup.md": "每週五晚上備份資料庫。"})
    result = memory.recall("資料庫備份", semantic=True)
    assert [hit.id for hit in result.hits] == ["backup"]
    assert "multilingual" in result.warnings[0]


@pytest.mark.quick
def test_the_reranker_reads_question_and_passage_together(memory, folder):
    lay_out(
        folder,
        {
            "a.md": "Nobody here gets to use the kiln.",
            "b.md": "At its hottest, late on day two, the kiln will almost certainly get up to 1,280 degrees Celsius.",
        },
    )
    question = "what temperature does the kiln get to?"
    assert memory.recall(question, semantic=False).hits[0].id == "a"
    assert memory.recall(question, semantic=False, rerank=True).hits[0].id == "b"


def test_the_model_may_be_a_folder(memory, embedded):
    [snapshot] = Path(os.environ["HF_HOME"]).glob("hub/models--Xenova--all-MiniLM-L6-v2/snapshots/*")
    configure(f"model = '{snapshot}'\n")
    assert found(memory, "dog vaccination") == ["pets"]
    assert len(embedded) > 3  # one model's vectors are never mixed with another's


@pytest.mark.quick
def test_a_missing_model_says_how_to_get_it(cli, folder, tmp_path):
    offline = {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    run = cli("recall", "kiln", "--semantic", "--json", "--store", lay_out(folder, NOTES), env=offline)
    assert (run.status, run.json["error"]["code"]) == (1, "no-model")
    assert "Go online once" in run.err
    lay_out(folder, {".memfold.toml": "semantic = true\n"})
    result = cli.json("recall", "kiln", "--store", folder, env=offline)
    assert [hit["id"] for hit in result["hits"]] == ["oven"]
    assert "searched by words alone" in result["warnings"][0]


@pytest.mark.quick
def test_a_missing_extra_is_named(folder):
    without_numpy = "import sys; sys.modules['numpy'] = None; from memfold.cli.entry import run; run()"
    command = [sys.executable, "-c", without_numpy, "recall", "kiln", "--semantic", "--store", folder]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 1
    assert 'pip install ".[semantic]"' in run.stderr


def test_a_name_that_most_notes_share_does_not_decide_what_is_near(memory, folder):
    lay_out(folder, {f"chat-{number}.md": f"Odile Marchetti said hello, {number} times.\n" for number in range(6)})

    def lead_of_the_answer(name):
        hits = memory.recall(f"when is the puppy of {name} vaccinated?", semantic=True, explain=True).hits
        meanings = {hit.id: hit.explanation["meaning"] for hit in hits}
        return meanings.get("pets", 0) / meanings["chat-0"]

    # The model ignores letter case, and only a capital marks a name.
    assert lead_of_the_answer("Odile Marchetti") > 1.2 * lead_of_the_answer("odile marchetti")
