"""A log repeats no secret, and `recall` quotes none of its entries."""

import pytest
from support import contents

import memfold

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.mark.parametrize("layout", ["agent-vault", "okf", "memorb"])
def test_a_secret_that_was_let_in_reaches_no_log(folder, layout):
    memfold.init(folder, layout=layout)
    with memfold.open(folder) as memory:
        id = memory.remember("Hello.", name="deploy", title=f"Key {TOKEN}", reason=TOKEN, allow_secret=True).id
        memory.forget(id)
    [log] = [data for path, data in contents(folder).items() if path.endswith("log.md")]
    assert b"deploy" in log
    assert b"a1B2" not in log


@pytest.mark.parametrize("gap", [" ", "\n  "])
def test_a_hit_on_a_logs_prose_quotes_no_entry(memory_of, gap):
    entry = f"- **Delete** [Has asthma](facts/health.md) —{gap}asthma is private (09:00:00Z)"
    log = f"# Log\n\n## 2031-03-04\n\nWeekly cleanup:\n\n{entry}\n\nCleanup is over.\n"
    memory = memory_of({"agent/index.md": "# Agent memory\n", "agent/log.md": log}, "agent-vault")
    [hit] = memory.recall("weekly cleanup asthma").hits
    assert "asthma" not in hit.snippet
    assert memory.recall("asthma").hits == []
