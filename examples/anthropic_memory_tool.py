"""Claude's memory tool on a memfold store. Needs the `anthropic` extra, but no key or network.

The commands below stand in for the model's. With a key, the library's tool runner makes the same calls:

    anthropic.Anthropic().beta.messages.tool_runner(model=..., max_tokens=1024, messages=..., tools=[tool]).until_done()
"""

import os
import tempfile
from pathlib import Path

from anthropic.lib.tools import ToolError

import memfold
from memfold.adapters.anthropic import MemoryTool

COMMANDS = [
    {"command": "create", "path": "/memories/kiln.md", "file_text": "# Kiln\n\nThe kiln fires at 1,200 degrees.\n"},
    {"command": "create", "path": "/memories/glaze.md", "file_text": "# Glaze\n\nCeladon needs the [[kiln]].\n"},
    {"command": "str_replace", "path": "/memories/kiln.md", "old_str": "1,200", "new_str": "1,260"},
    {"command": "rename", "old_path": "/memories/kiln.md", "new_path": "/memories/workshop/furnace.md"},
    {"command": "view", "path": "/memories/glaze.md"},
    {"command": "view", "path": "/memories"},
    {"command": "view", "path": "/memories/../home"},
]

with tempfile.TemporaryDirectory() as scratch:
    os.environ["MEMFOLD_HOME"] = f"{scratch}/home"  # keeps this tour's catalog and history out of your own
    folder = Path(scratch, "teapot-shop")
    memfold.init(folder, layout="plain")

    with memfold.open(folder) as memory:
        tool = MemoryTool(memory)
        for command in COMMANDS:
            try:
                print(tool.call(command), end="\n\n")
            except ToolError as error:
                print(f"Refused: {error}", end="\n\n")

        hit = memory.recall("how many degrees?").hits[0]
        print(f"recalled {hit.id}: {hit.snippet}")
