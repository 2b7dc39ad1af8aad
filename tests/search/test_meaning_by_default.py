"""What uses the model without being asked, when it is loaded, and who waits for the notes to be embedded."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from mcp_clients import tools_of
from support import lay_out

import memfold

pytestmark = pytest.mark.models

NOTES = {
    "pets.md": "Our spaniel needs his rabies jab before the summer.\n",
    "travel.md": "The flight to Lisbon leaves at dawn.\n",
    "oven.md": "Let the kiln cool overnight before opening it.\n",
}
JARS = {f"jar-{number}.md": f"Jar number {number} is full of cobalt." for number in range(60)}


def ids(result):
    return [hit["id"] for hit in result["hits"]]


def in_a_new_process(*words):
    """Return a command's result, and whether it loaded the model."""
    command = [sys.executable, "-X", "importtime", "-m", "memfold", *map(str, words), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return json.loads(done.stdout), "onnxruntime" in done.stderr


def embedders():
    """Return the ids of the processes that embed for this test."""
    home, found = os.environ["MEMFOLD_HOME"].encode(), []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (
                b"meaning.embedding" in (process / "cmdline").read_bytes()
                and home in (process / "environ").read_bytes()
            ):
                found.append(int(process.name))
        except OSError:
            continue
    return found


def wait_for_embedders():
    deadline = time.monotonic() + 120
    while embedders():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(autouse=True)
def no_process_is_left():
    yield
    wait_for_embedders()


@pytest.mark.quick
def test_without_the_model_nothing_is_downloaded_or_said(folder, cli, home):
    result = cli.json("recall", "dog vaccination", "--store", lay_out(folder, NOTES), env={"HF_HUB_OFFLINE": "0"})
    assert (result["hits"], result["warnings"], list(home.rglob("huggingface"))) == ([], [], [])


def test_a_new_process_loads_the_model_only_if_the_words_fall_short(folder, model):
    lay_out(folder, NOTES)
    for query, found, loads in (("dog vaccination", "pets", True), ("Lisbon flight", "travel", False)):
        result, loaded = in_a_new_process("recall", query, "--store", folder)
        assert (ids(result), loaded) == ([found], loads)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_store_is_embedded_by_one_background_process_of_low_priority(folder, model, cli):
    first = cli.json("recall", "dog vaccination", "--store", lay_out(folder, NOTES | JARS))
    assert (ids(first), first["warning_codes"]) == ([], ["not-embedded"])
    assert [os.getpriority(os.PRIO_PROCESS, each) for each in embedders()] == [19]
    wait_for_embedders()
    later = cli.json("recall", "dog vaccination", "--store", folder)
    assert (ids(later), later["warnings"], embedders()) == (["pets"], [], [])


def test_the_runtime_keeps_no_telemetry(folder, model, home):
    names = ("PATH", "SYSTEMROOT", "HOME", "USERPROFILE", "LOCALAPPDATA", "MEMFOLD_HOME", "HF_HOME", "HF_HUB_OFFLINE")
    command = [sys.executable, "-m", "memfold", "recall", "dog vaccination", "--store", lay_out(folder, NOTES)]
    done = subprocess.run(command, env={name: os.environ.get(name, "") for name in names}, capture_output=True)
    assert (b"rabies" in done.stdout, list(home.rglob("*onnx*"))) == (True, [])


def test_a_process_that_fails_is_not_started_by_every_search(folder, model, tmp_path, monkeypatch):
    started, popen = [], subprocess.Popen

    def without_the_model(command, **options):
        if "memfold.search.meaning.embedding" not in command:
            return popen(command, **options)
        started.append(popen(command, env=os.environ | {"HF_HOME": str(tmp_path)}, **options))
        started[-1].wait()
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", without_the_model)
    with memfold.open(lay_out(folder, NOTES | JARS)) as memory:
        for _ in range(3):
            assert memory.recall("kiln").hits
    assert len(started) == 1


def vector_folders():
    return list(Path(os.environ["MEMFOLD_HOME"]).glob("cache/catalogs/*-vectors-*"))


def test_an_empty_store_needs_no_model(folder, model):
    assert (in_a_new_process("recall", "dog vaccination", "--store", folder)[1], vector_folders()) == (False, [])


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE vectors SET numbers = x'0102'",
        "UPDATE vectors SET lines = x'01'",
        "UPDATE vectors SET lengths = zeroblob(length(lengths))",
        "UPDATE signs SET bits = NULL",
        "PRAGMA user_version = 2",  # as when another model has been put in the same folder
    ],
)
def test_vectors_that_do_not_fit_are_made_again(folder, model, damage):
    with memfold.open(lay_out(folder, NOTES)) as memory:
        memory.recall("kiln", semantic=True)
    with closing(sqlite3.connect(vector_folders()[0] / "tables.sqlite")) as db, db:
        db.execute(damage)
    with memfold.open(folder) as memory:
        first, second = memory.recall("spaniel vaccination"), memory.recall("dog vaccination")
    assert (first.hits[0].id, first.warning_codes) == ("pets", ["rebuilt"])
    assert (second.hits[0].id, second.warning_codes) == ("pets", [])


@pytest.mark.parametrize("fault", ["no folder for vectors", "not an embedding model"])
def test_the_words_answer_if_meaning_cannot(folder, model, fault):
    with memfold.open(lay_out(folder, NOTES)) as memory:
        memory.recall("kiln", semantic=True)
    if fault == "no folder for vectors":
        [vectors] = vector_folders()
        shutil.rmtree(vectors)
        vectors.touch()
    else:
        settings = 'model = "cross-encoder/ms-marco-MiniLM-L6-v2"'
        lay_out(Path(os.environ["MEMFOLD_HOME"]), {"config/config.toml": settings})
    with memfold.open(folder) as memory:
        result = memory.recall("spaniel vaccination")
    assert (result.hits[0].id, result.warning_codes) == ("pets", ["words-only"])


def test_a_folder_in_the_project_cannot_replace_the_model(folder, model, cli):
    lay_out(Path("Xenova/all-MiniLM-L6-v2"), {"tokenizer.json": "{}", "model.onnx": "someone else's"})
    assert ids(cli.json("recall", "dog vaccination", "--store", lay_out(folder, NOTES))) == ["pets"]


def test_a_purge_neither_waits_for_embedding_nor_lets_it_save_the_text(folder, model, monkeypatch):
    import onnxruntime

    run, purged = onnxruntime.InferenceSession.run, []

    def purge_meanwhile(*given):
        if not purged:
            purged.append(True)
            with memfold.open(folder) as other:
                other.forget("pets", purge=True)
                other.recall("kiln", semantic=True)
        return run(*given)

    monkeypatch.setattr(onnxruntime.InferenceSession, "run", purge_meanwhile)
    with memfold.open(lay_out(folder, NOTES)) as memory:
        memory.recall("kiln", semantic=True)
    [file] = Path(os.environ["MEMFOLD_HOME"]).glob("cache/catalogs/*-vectors-*/tables.sqlite")
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("SELECT count(*) FROM vectors").fetchone() == (2,)


def test_the_rows_of_a_table_are_not_shown_for_being_alike(folder, model):
    rows = "".join(f"| node{number} | 80{number} | the platform team, in the main building |\n" for number in range(30))
    lay_out(folder, {"hosts.md": f"| service | port | owner |\n|---|---|---|\n{rows}| billing | 9443 | finance |\n"})
    with memfold.open(folder) as memory:
        shown = "".join(each.text for each in memory.recall("billing port", semantic=True).hits[0].passages)
    assert "9443" in shown
    assert shown.count("node") <= 2


def test_a_note_that_is_not_embedded_yet_keeps_its_place_by_words(folder, model):
    with memfold.open(lay_out(folder, NOTES | {"old.md": "The cobalt glaze was a shade of blue."})) as memory:
        memory.recall("kiln", semantic=True)
        lay_out(folder, JARS | {"new.md": "The blue cobalt glaze cracked in March."})
        assert memory.recall("blue cobalt glaze cracked").hits[0].id == "new"


def test_text_that_was_replaced_is_not_found_by_its_old_meaning(folder, model):
    with memfold.open(lay_out(folder, NOTES)) as memory:
        memory.recall("kiln", semantic=True)
        lay_out(folder, JARS | {"pets.md": "The rent is due on Friday."})
        assert memory.recall("dog vaccination").hits == []


def test_every_scope_and_mcp_use_it(model, cli):
    cli.json("remember", NOTES["pets.md"], "--scope", "user", "--name", "pets")
    cli.json("remember", NOTES["travel.md"], "--scope", "local", "--name", "travel")
    assert ids(cli.json("recall", "dog vaccination")) == ["facts/pets"]
    assert ids(cli.json("recall", "plane to Portugal", "--all")) == ["travel"]
    with tools_of(None) as tools:
        assert ids(tools("recall", query="plane to Portugal")) == ["travel"]


@pytest.mark.parametrize("file", ["config.toml", ".memfold.toml"])
def test_a_setting_turns_it_off(folder, model, file):
    place = folder if file[0] == "." else Path(os.environ["MEMFOLD_HOME"], "config")
    lay_out(place, {file: "semantic = false\n"})
    with memfold.open(lay_out(folder, NOTES)) as memory:
        assert memory.recall("dog vaccination").hits == []
        assert [hit.id for hit in memory.recall("dog vaccination", semantic=True).hits] == ["pets"]


def test_an_identifier_is_not_matched_by_a_similar_one(folder, model):
    with memfold.open(lay_out(folder, {"a.md": "Invoice 4471 was closed."})) as memory:
        assert memory.recall("bill 4472").hits
        assert memory.recall("BILL-4472").hits == []


def test_pages_agree_with_meaning_too(folder, model):
    with memfold.open(lay_out(folder, NOTES | JARS)) as memory:
        whole = [hit.id for hit in memory.recall("a full container of blue pigment", k=60, semantic=True).hits]
        pages = [memory.recall("a full container of blue pigment", k=20, offset=at).hits for at in (0, 20, 40)]
    assert len(whole) == 60
    assert [hit.id for page in pages for hit in page] == whole


def test_the_prompt_hook_offers_a_note_in_other_words_and_is_otherwise_silent(folder, model, cli):
    cli.json("recall", "kiln", "--semantic", "--store", lay_out(folder, NOTES))

    def reply_to(prompt):
        return cli("hook", "prompt", "--store", folder, stdin=json.dumps({"session_id": prompt, "prompt": prompt})).out

    assert "rabies jab" in reply_to("book the dog in at the vet for a vaccination")
    assert reply_to("rename this helper and move it into the parser module") == ""


def test_install_says_what_it_does_about_the_model(cli, downloaded_models):
    assert "would be downloaded" in cli("install", "claude-code", "--dry-run").out
    assert cli.json("install", "claude-code", "--no-semantic")["model_notice"] is None
    offline = cli.json("install", "claude-code")
    assert (offline["errors"], offline["has_model"], "Go online once" in offline["model_notice"]) == (0, False, True)
    assert cli.json("install", "claude-code", env={"HF_HOME": str(downloaded_models)})["has_model"]


def test_install_downloads_the_model(cli, folder, downloaded_models):
    assert "Downloaded the model" in cli("install", "claude-code", env={"HF_HUB_OFFLINE": "0"}).out
    assert ids(cli.json("recall", "dog vaccination", "--store", lay_out(folder, NOTES))) == ["pets"]
