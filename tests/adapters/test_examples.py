import subprocess
import sys
from pathlib import Path

import pytest
from support import contents

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


@pytest.mark.parametrize(
    ("name", "library", "expected"),
    [
        ("python_api", "memfold", ["recalled staging-port", "edited: Staging listens on port 9443", "(not-found)"]),
        pytest.param(
            "anthropic_memory_tool",
            "anthropic",
            ["needs the [[furnace]]", "Refused:", "recalled workshop/furnace"],
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "langgraph_store",
            "langgraph.graph",
            ["You told me: I drink sencha", "I do not know."],
            marks=pytest.mark.slow,
        ),
    ],
)
def test_an_example_runs_and_leaves_nothing_behind(name, library, expected, home):
    pytest.importorskip(library)
    done = subprocess.run([sys.executable, EXAMPLES / f"{name}.py"], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    assert [text for text in expected if text not in done.stdout] == []
    assert contents(home.parent) == {}


@pytest.mark.parametrize("library", ["anthropic", "langgraph"])
def test_an_adapter_without_its_library_names_the_extra(library):
    code = f"import sys; sys.modules['{library}'] = None; import memfold.adapters.{library}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert f"MemfoldError: this needs the `{library}` extra" in done.stderr
