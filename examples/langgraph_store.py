"""A LangGraph graph whose long-term memory is a folder of notes. Needs `langgraph`, but no key or network."""

import os
import tempfile
from pathlib import Path
from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

import memfold
from memfold.adapters.langgraph import MemfoldStore


class Turn(TypedDict, total=False):
    customer: str
    message: str
    reply: str


def answer(turn: Turn, runtime: Runtime) -> Turn:
    """Where a real graph would call a model, this keeps statements and looks up questions."""
    namespace = ("customers", turn["customer"])
    if not turn["message"].endswith("?"):
        runtime.store.put(namespace, "tea", {"text": turn["message"], "confirmed": True})
        return {"reply": "Noted."}
    found = runtime.store.search(namespace, query=turn["message"], limit=1)
    return {"reply": f"You told me: {found[0].value['text']}" if found else "I do not know."}


with tempfile.TemporaryDirectory() as scratch:
    os.environ["MEMFOLD_HOME"] = f"{scratch}/home"  # keeps this tour's catalog and history out of your own
    folder = Path(scratch, "teapot-shop")
    memfold.init(folder, layout="plain")

    with memfold.open(folder) as memory:
        graph = StateGraph(Turn).add_node(answer).add_edge(START, "answer").compile(store=MemfoldStore(memory))
        print(graph.invoke({"customer": "c-17", "message": "I drink oolong, without sugar."})["reply"])

        note = folder / "langgraph/customers/c-17/tea.md"
        print(note.read_text(encoding="utf-8"))
        memory.edit(note, replace=("oolong", "sencha"))  # any editor would do

        print(graph.invoke({"customer": "c-17", "message": "What do I drink?"})["reply"])
        print(graph.invoke({"customer": "c-18", "message": "What do I drink?"})["reply"])
