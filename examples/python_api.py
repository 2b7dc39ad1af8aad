"""The Python API, on the notes of a made-up shop. Everything stays in a scratch folder."""

import os
import tempfile
from pathlib import Path

import memfold

with tempfile.TemporaryDirectory() as scratch:
    os.environ["MEMFOLD_HOME"] = f"{scratch}/home"  # keeps this tour's catalog and history out of your own
    folder = Path(scratch, "teapot-shop")
    memfold.init(folder, layout="claude")

    with memfold.open(folder) as memory:
        saved = memory.remember("Staging listens on port 8443, behind the VPN.", title="Staging port")
        memory.remember("The kiln is serviced every March.", title="Kiln service", type="reference")
        for hit in memory.recall("which port does staging use?").hits:
            print(f"recalled {hit.id}: {hit.snippet}")

        memory.edit(saved.id, replace=("8443", "9443"))
        print("edited:", memory.show(saved.id).body.strip())
        memory.undo()
        print("undone:", memory.show(saved.id).body.strip())

        try:
            memory.show("glaze-recipes")
        except memfold.MemfoldError as error:
            print(f"refused ({error.code}): {error}")

        print(memory.context().text)
