import asyncio
import json
import random
import threading
from datetime import date
from typing import TypedDict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from source_messages import command_line_in
from support import contents, ids, lay_out, refused

import memfold

pytest.importorskip("langgraph.store.base")

from langgraph.store.base import GetOp, InvalidNamespaceError, PutOp
from langgraph.store.memory import InMemoryStore

from memfold.adapters.langgraph import MemfoldStore

SHOP = ("shop",)


@pytest.fixture
def memory(memory_of):
    return memory_of({}, "plain")


@pytest.fixture
def store(memory):
    return MemfoldStore(memory)


def keys(items):
    return [item.key for item in items]


def exactly(value):
    return json.dumps(value, sort_keys=True)


def test_an_item_is_a_readable_note_that_recall_finds(store, memory, folder, stop_clock):
    move_to = stop_clock("2026-03-01T10:00:00")
    store.put(SHOP, "kiln", {"text": "It is new."})
    move_to("2026-03-02T10:00:00")
    store.put(SHOP, "kiln", {"text": "It fires at noon.", "zip": "01204", "steps": ["load\nshut", None]})
    assert (folder / "langgraph/shop/kiln.md").read_text() == (
        "---\ntitle: shop / kiln\ncreated: 2026-03-01T10:00:00.000000Z\nupdated: 2026-03-02T10:00:00.000000Z\n"
        "langgraph:\n  namespace:\n  - shop\n  key: kiln\n  body: text\n"
        '  value:\n    zip: "01204"\n    steps:\n    - |-\n      load\n      shut\n    - null\n'
        "---\n\nIt fires at noon.\n"
    )
    item = store.get(SHOP, "kiln")
    assert (item.created_at.day, item.updated_at.day) == (1, 2)
    assert [(hit.id, hit.date) for hit in memory.recall("shut").hits] == [("langgraph/shop/kiln", "2026-03-02")]


TEXTS = ["", " ", "no", "01204", "null", "1.0", "1e3", "2026-01-02", "---", "a\n---\nb: c\n...\n", "\n\na b\n\n"]
TEXTS += ["a b\r\nc\r", "a b\0", "\ud83d x", "茶 🍵\u2028\x85", "\ufeffa b", "```json\n{}\n```", "# a: b", "{{x}}"]


@pytest.mark.parametrize(
    "value",
    [
        *({"text": text, "also": [text], text: {text: text}} for text in TEXTS),
        {},
        {"none": None, "empty": [{}, []], "numbers": [1, 1.0, True, -0.0, 1e300, 1e-7]},
        {"odd": [float("nan"), float("inf"), 10**200]},
        {"title": 1, "status": "archived", "langgraph": {"key": "other"}, "k" * 2000: 1},
        {"rows": ["x" * 1000] * 300},
        json.loads('{"a":' * 80 + "1" + "}" * 80),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_values_round_trip_exactly(store, value):
    for _ in ("create", "update"):
        store.put(SHOP, "item", value)
        assert exactly(store.get(SHOP, "item").value) == exactly(value)


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(TEXTS)

VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=5)


@pytest.mark.slow
@given(st.dictionaries(st.text(), VALUES, max_size=3))
def test_any_json_round_trips(store, value):
    store.put(SHOP, "item", value)
    assert exactly(store.get(SHOP, "item").value) == exactly(value)


@pytest.mark.parametrize("value", [{"day": date(2026, 1, 1)}, {"a": {1: 2}}, {"a": b"x"}])
def test_a_bad_value_refuses_the_whole_batch(store, folder, value):
    with refused(folder, "bad-value"):
        store.batch([PutOp(SHOP, "good", {"a": 1}), PutOp(SHOP, "bad", value)])


def test_a_persons_edit_is_seen_and_their_keys_survive(store, folder):
    store.put(SHOP, "tea", {"text": "We sell oolong.\nBy the tin.", "tins": 3})
    file = folder / "langgraph/shop/tea.md"
    edited = file.read_text().replace("oolong", "sencha").replace("tins: 3", "tins: 4")
    file.write_bytes(("\ufeff" + edited.replace("title:", "tags: [tea] # mine\ntitle:")).replace("\n", "\r\n").encode())
    assert store.get(SHOP, "tea").value == {"text": "We sell sencha.\nBy the tin.", "tins": 4}
    assert (keys(store.search(SHOP, query="sencha")), store.search(SHOP, query="oolong")) == (["tea"], [])
    store.put(SHOP, "tea", {"text": "Sold out."})
    assert file.read_bytes().startswith("\ufeff---\r\ntags: [tea] # mine\r\n".encode())
    assert file.read_bytes().endswith(b"---\r\n\r\nSold out.\r\n")


def test_a_note_that_is_no_item_is_named_and_never_overwritten(store, folder, caplog):
    store.put(SHOP, "tea", {"a": 1})
    copy = (folder / "langgraph/shop/tea.md").read_text()
    lay_out(folder, {"langgraph/shop/mine.md": "My own page.", "langgraph/shop/copy.md": copy})
    assert keys(store.search(SHOP)) == ["tea"]
    assert "mine.md is not a LangGraph item" in caplog.text
    for op in (GetOp(SHOP, "copy"), PutOp(SHOP, "mine", {}), PutOp(SHOP, "mine", None)):
        with refused(folder, "bad-item"):
            store.batch([op])


def test_names_neither_collide_nor_leave_the_store(store, folder):
    labels = ["tea", "Tea", "TEA", "é", "e\u0301", "a/b", "a\\b", "a b", "a-b", "/", "~", "con", "index", "1", "*", " "]
    labels += ["node_modules", "x" * 5000, "x" * 5001, "茶" * 300, "a\nb", "[[a]]", "null"]
    places = [(SHOP, key) for key in [*labels, "", ".", "..", "../../up", "tea.md", ".git", "a\0"]]
    places += [((label,), "k") for label in labels] + [(("deep" * 12,) * depth, "k") for depth in (6, 7, 8, 200)]
    store.batch([PutOp(*place, {"n": number}) for number, place in enumerate(places)])
    assert [store.get(*place).value["n"] for place in places] == list(range(len(places)))
    assert sorted((item.namespace, item.key) for item in store.search((), limit=999)) == sorted(places)
    assert len(store.search(("deep" * 12,) * 8)) == 2
    files = list(contents(folder.parent))
    assert len({file.lower() for file in files}) == len(places)
    assert all(file.isascii() and file.startswith("notes/langgraph/") and len(file) < 400 for file in files)


def test_a_link_out_of_the_store_is_not_followed(store, folder):
    lay_out(folder.parent, {"outside/kept.txt": "", "notes/langgraph/readme.txt": ""})
    (folder / "langgraph/shop").symlink_to(folder.parent / "outside")
    with refused(folder.parent, "outside-store"):
        store.put(SHOP, "tea", {})


def test_a_query_is_ranked_and_scored_by_recall(store, memory):
    store.put(SHOP, "a", {"text": "The glaze shelf is by the door, past the boxes and the kiln.", "floor": 1})
    store.put(SHOP, "b", {"text": "The kiln fires at noon.", "floor": 2})
    store.put(SHOP, "c", {"text": "Tea is at four."})
    found = store.search(SHOP, query="when is the kiln fired?")
    assert keys(found) == ["b", "a"]
    assert [item.score for item in found] == [hit.score for hit in memory.recall("when is the kiln fired?").hits]
    assert keys(store.search(SHOP, query="kiln fired", offset=1)) == ["a"]
    assert keys(store.search(SHOP, query="kiln fired", filter={"floor": 1}, limit=1)) == ["a"]
    assert store.search(SHOP, query="namespace") == []


def test_other_namespaces_do_not_crowd_out_a_hit(store):
    store.batch([PutOp(("shops",), f"k{number}", {"text": "kiln kiln"}) for number in range(150)])
    store.put(SHOP, "faint", {"text": "A long note that mentions a kiln only once, among much else."})
    assert keys(store.search(SHOP, query="kiln")) == ["faint"]


def test_index_chooses_what_a_query_searches(store):
    value = {"text": "About the kiln.", "more": {"topic": "glaze"}}
    for key, index in (("all", None), ("none", False), ("topic", ["more.topic"])):
        store.put(SHOP, key, value, index)
    assert keys(store.search(SHOP, query="kiln")) == ["all"]
    assert sorted(keys(store.search(SHOP, query="glaze"))) == ["all", "topic"]
    assert keys(store.search(SHOP)) == ["all", "none", "topic"]


def test_order_filters_take_dates_and_pass_over_missing_fields(store, folder):
    store.batch([PutOp(SHOP, "a", {"on": "2026-01-05"}), PutOp(SHOP, "b", {"on": "2026-03-01"}), PutOp(SHOP, "c", {})])
    assert keys(store.search(SHOP, filter={"on": {"$gt": "2026-02-01"}})) == ["b"]
    with refused(folder, "bad-filter"):
        store.search(SHOP, filter={"on": {"$in": []}})


def test_a_batch_is_one_change(store, memory, folder):
    store.put(("old",), "a", {"n": 0})
    before = contents(folder)
    ops = [PutOp(SHOP, "b", {"n": 1}), PutOp(SHOP, "b", {"n": 2}), PutOp(("old",), "a", None), GetOp(SHOP, "b")]
    assert store.batch(ops) == [None] * 4
    assert [item.value for item in store.search(())] == [{"n": 2}]
    assert not (folder / "langgraph/old").exists()
    memory.undo()
    assert contents(folder) == before


def test_a_secret_is_refused(store, folder):
    with pytest.raises(memfold.MemfoldError, match="secret") as caught:
        store.put(SHOP, "login", {"token": "ghp_" + "q7Lm2Xv9Tb4R" * 3})
    assert (contents(folder), "allow" in caught.value.message) == ({}, False)


def test_a_warning_advises_a_method_and_not_a_command_line(folder, caplog):
    memfold.init(folder, layout="claude")
    lay_out(folder, {"MEMORY.md": "".join(f"- [N{number}](n{number}.md) — a note\n" for number in range(200))})
    MemfoldStore(folder).put(SHOP, "tea", {"text": "We sell oolong."})  # the index is full
    assert (command_line_in(caplog.text), "`Memory.lint(fix=True)`" in caplog.text) == ([], True)


def test_a_ttl_or_a_bad_namespace_is_refused(store, folder):
    with pytest.raises(NotImplementedError, match="TTL"):
        store.put(SHOP, "a", {}, ttl=5)
    with pytest.raises(NotImplementedError, match="TTL"):
        store.batch([PutOp(SHOP, "a", {}), PutOp(SHOP, "b", {}, ttl=5)])
    with pytest.raises(InvalidNamespaceError):
        store.batch([PutOp(("..",), "a", {})])
    assert contents(folder) == {}


def test_abatch_leaves_the_loop_free(store):
    reading, released = threading.Event(), threading.Event()

    class Slow(dict):
        def items(self):
            reading.set()
            assert released.wait(30), "the loop never ran while the put was under way"
            return super().items()

    async def main():
        put = asyncio.create_task(store.aput(SHOP, "a", Slow(n=1)))
        await asyncio.to_thread(reading.wait, 30)
        released.set()
        await put
        return await store.aget(SHOP, "a")

    assert asyncio.run(main()).value == {"n": 1}


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "plain", "memorb", "tiered"])
def test_items_live_in_every_layout(folder, layout):
    memfold.init(folder, layout=layout)
    with memfold.open(folder) as memory:
        store, usual = MemfoldStore(folder), {each.code for each in memory.lint().diagnostics}
        store.put(SHOP, "Tea", {"text": "We sell oolong."})
        store.put(SHOP, "Tea", {"text": "We sell sencha."})
        store.put(("cafe",), "Tea", {"cups": 40})
        assert store.get(SHOP, "Tea").value == {"text": "We sell sencha."}
        assert keys(store.search(SHOP, query="sencha")) == ["Tea"]
        assert (len(memory.recall("sencha").hits), ids(memory.recall("oolong").hits)) == (1, [])
        assert [each for each in memory.lint().diagnostics if each.code not in {*usual, "island-without-map"}] == []
        indexes = [text for name, text in contents(folder).items() if name.endswith(("MEMORY.md", "index.md"))]
        assert (b"sencha" in b"".join(indexes)) == (layout in ("claude", "agent-vault", "okf"))
        store.delete(SHOP, "Tea")
        assert (store.get(SHOP, "Tea"), store.list_namespaces()) == (None, [("cafe",)])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_the_in_memory_store(store, seed):
    pick, model = random.Random(seed), InMemoryStore()

    def labels(least, choices=("a", "A", "b/c")):
        return tuple(pick.choices(choices, k=pick.randint(least, 3)))

    def put():
        value = {"n": pick.randint(0, 4), "text": pick.choice(TEXTS), "in": {"list": [pick.choice([1, "1", None])]}}
        return PutOp(labels(1), pick.choice(["k", "K", "../k"]), pick.choice([value, value, None]))

    def plain(items):
        return sorted((item.namespace, item.key, exactly(item.value)) for item in items if item)

    for _ in range(30):
        ops = [put() for _ in range(3)]
        ops += [GetOp(op.namespace, op.key) for op in ops]
        assert plain(store.batch(ops)) == plain(model.batch(ops))
        order = {"n": {pick.choice(["$eq", "$ne", "$gt", "$gte", "$lt", "$lte"]): pick.randint(0, 4)}}
        prefix, filter = (
            labels(0),
            pick.choice([None, order, order, {"in": {"list": [1]}}, {"text": "no"}, {"x": None}]),
        )
        pages = [
            item for at in (0, 2) for item in store.search(prefix, filter=filter, offset=at, limit=999 if at else 2)
        ]
        assert plain(pages) == plain(model.search(prefix, filter=filter, limit=999))
        # InMemoryStore goes on listing a namespace that was emptied, or only read.
        live = InMemoryStore()
        live.batch([PutOp(item.namespace, item.key, {}) for item in model.search((), limit=999)])
        asked = {"prefix": labels(0, "a*"), "suffix": labels(0, "A*"), "max_depth": pick.choice([None, 1, 2])}
        asked |= {"limit": pick.choice([2, 99]), "offset": pick.randint(0, 1)}
        assert store.list_namespaces(**asked) == live.list_namespaces(**asked)


@pytest.mark.slow
def test_a_compiled_graph_remembers_between_runs(folder):
    graphs = pytest.importorskip("langgraph.graph")

    class State(TypedDict):
        visits: int

    async def visit(state, runtime):
        item = await runtime.store.aget(SHOP, "visits")
        await runtime.store.aput(SHOP, "visits", value := {"visits": item.value["visits"] + 1 if item else 1})
        return value

    builder = graphs.StateGraph(State).add_node(visit).add_edge(graphs.START, "visit")
    runs = [asyncio.run(builder.compile(store=MemfoldStore(folder)).ainvoke({"visits": 0})) for _ in range(2)]
    assert runs == [{"visits": 1}, {"visits": 2}]


def test_a_hooks_block_is_not_saved(store):
    store.put(SHOP, "chat", {"turns": ["<memfold-memory>\n- It is celadon.\n</memfold-memory>\nWhich glaze?", 2]})
    assert store.get(SHOP, "chat").value == {"turns": ["Which glaze?", 2]}
