"""Use one extra, in an environment that has no other."""

import sys
from importlib import import_module
from pathlib import Path

import memfold

extra = sys.argv[1]
memfold.init(f"store-{extra}", layout="memorb" if extra == "pdf" else "plain")
with memfold.open(f"store-{extra}") as memory:
    saved = memory.remember("The kiln fires on Fridays.")
    if extra == "sql":
        assert memory.sql("SELECT count(*) FROM notes").rows == [[1]]
    elif extra == "semantic":
        assert memory.recall("which day is the oven lit?", semantic=True).hits
    elif extra == "pdf":
        import_module("pypdf").PdfWriter().write("empty.pdf")
        assert memory.orb_attach(saved.id, Path("empty.pdf")).changed
        assert not memory.recall("kiln").warnings
    elif extra == "anthropic":
        tool = import_module("memfold.adapters.anthropic").MemoryTool(memory)
        assert "kiln" in tool.call({"command": "view", "path": "/memories"})
    elif extra == "langgraph":
        store = import_module("memfold.adapters.langgraph").MemfoldStore(memory)
        store.put(("shed",), "kiln", {"cone": 6})
        assert store.get(("shed",), "kiln").value == {"cone": 6}
    elif extra == "web":
        assert import_module("memfold.server.openapi").description()["paths"]
        import_module("memfold.server.main")
    else:
        import_module("memfold.opensearch.engine")
