import pytest
from support import refused, said


def facts(count, hook="hook"):
    names = [f"fact-{number:03}" for number in range(count)]
    index = "".join(f"- [{name}]({name}.md) — {hook}\n" for name in names)
    return {"MEMORY.md": index} | {f"{name}.md": "Text.\n" for name in names}


def test_the_index_is_printed_as_the_harness_loads_it(memory_of, folder, cli):
    index = "# Memory\n\nBe brief.\n\n- [Kiln](kiln.md) — cone six\n"
    saved = "\ufeff---\nowner: ana\n---\n<!-- private -->\n" + index
    memory_of({"MEMORY.md": saved.replace("\n", "\r\n"), "kiln.md": "Details.\n"})
    run = cli("context", "--store", folder)
    assert (run.status, run.out, run.err) == (0, index, "")


def test_an_index_at_its_cap_is_whole(memory_of):
    context = memory_of(facts(200)).context()
    assert (context.text, context.omitted, context.warnings) == (facts(200)["MEMORY.md"], [], [])


@pytest.mark.parametrize("budget", [None, 100_000])
def test_an_index_past_its_cap_is_cut_and_the_rest_is_named(memory_of, budget):
    context = memory_of(facts(230)).context(budget=budget)
    assert context.text.splitlines()[198:] == [
        "- [fact-198](fact-198.md) — hook",
        "(31 more lines are not shown; search with `memfold recall`.)",
    ]
    assert context.included == [f"fact-{number:03}" for number in range(199)]
    assert context.omitted == [f"fact-{number}" for number in range(199, 230)]
    assert "left out 31 notes" in said(context)


def test_the_cap_counts_characters(memory_of):
    context = memory_of(facts(30, "字" * 990)).context()
    assert len(context.text) <= 25_000
    assert (len(context.included), len(context.omitted)) == (24, 6)


def test_a_budget_cuts_at_a_whole_line(memory_of):
    context = memory_of(facts(10)).context(budget=40)
    assert context.text == facts(2)["MEMORY.md"] + "(8 more lines are not shown; search with `memfold recall`.)\n"
    assert context.included == ["fact-000", "fact-001"]


def test_no_budget_is_ever_exceeded_and_every_note_is_accounted_for(memory_of):
    memory = memory_of(facts(20, "字"))
    for budget in (1, 5, 15, 16, 30, 50, 100, 170):
        context = memory.context(budget=budget)
        assert len(context.text.encode()) <= budget * 4
        assert sorted(context.included + context.omitted) == [f"fact-{number:03}" for number in range(20)]


def test_a_note_that_the_index_lacks_is_named(memory_of):
    context = memory_of(facts(1) | {"stray.md": "Text.\n"}).context()
    assert context.omitted == ["stray"]
    assert "not listed in MEMORY.md" in said(context)


def test_a_folder_without_an_index_gets_an_overview(memory_of):
    memory = memory_of(
        {
            "glazes/celadon.md": "---\ntype: recipe\ntags: [green, kiln]\ndate: 2021-03-04\n---\nPale green.\n",
            "glazes/tenmoku.md": "---\ntype: recipe\ntags: [kiln]\ndate: 2021-05-01\n---\nIron black.\n",
            "rent.md": "---\ndate: 2021-04-01\n---\nDue monthly.\n",
        }
    )
    assert memory.context().text.splitlines() == [
        "# notes: 3 notes",
        'Search with `memfold recall "QUESTION"`; read with `memfold show ID`.',
        "Folders: glazes/ (2)",
        "Types: recipe (2)",
        "Top tags: kiln (2), green (1)",
        "",
        "## Recently changed",
        "- glazes/tenmoku (2021-05-01): Iron black.",
        "- rent (2021-04-01): Due monthly.",
        "- glazes/celadon (2021-03-04): Pale green.",
    ]


def test_an_index_many_times_the_budget_gives_way_to_an_overview(memory_of):
    context = memory_of(facts(100)).context(budget=100)
    assert context.text.startswith("# notes: 100 notes\n")
    assert "overview" in said(context)


def test_a_vault_loads_its_index_and_not_its_log_or_facts(memory_of):
    listing = "# Agent memory\n\n- [Editor](facts/editor.md) — which one\n"
    files = {"index.md": f'---\nokf_version: "0.1"\n---\n\n{listing}', "log.md": "# Log\n", "facts/editor.md": "Zed.\n"}
    context = memory_of({f"agent/{name}": text for name, text in files.items()}).context()
    assert (context.text, context.included) == (listing, ["facts/editor"])


def test_an_empty_store_says_how_to_start(memory_of):
    assert memory_of({}).context().text == "# notes\n\nNo notes yet. Save one with `memfold remember`.\n"


def test_a_budget_of_nothing_is_refused(memory_of, folder):
    with refused(folder, "bad-number"):
        memory_of({}).context(budget=0)
