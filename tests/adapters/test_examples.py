import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
from support import contents

import memfold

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


@pytest.mark.slow
def test_the_web_application_keeps_a_memory_for_each_user(folder):
    pytest.importorskip("uvicorn")
    drinks = {"ada": "oolong", "Ada": "coffee", "../zoë": "cocoa"}

    def ask(user, method, **request):
        headers = {"X-Forwarded-User": user.encode()}
        return httpx2.request(method, f"{url}/memories", headers=headers, timeout=120, trust_env=False, **request)

    def recalled(user):
        return [hit["text"] for hit in ask(user, "GET", params={"q": "what do I drink?"}).json()]

    command = [sys.executable, EXAMPLES / "web_app.py", folder, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process, ThreadPoolExecutor() as pool:
        try:
            url = process.stdout.readline().strip()
            saved = pool.map(lambda user: ask(user, "POST", content=f"I drink {drinks[user]}."), drinks)
            assert [answer.status_code for answer in saved] == [201] * 3
            assert list(map(recalled, drinks)) == [[f"I drink {drink}."] for drink in drinks.values()]
            assert [ask("", "GET").status_code, ask("ada", "POST").json()] == [401, {"error": "empty-text"}]
            assert [ask("ada", "DELETE").status_code for _ in range(2)] == [204, 204]
            assert (recalled("ada"), recalled("Ada")) == ([], ["I drink coffee."])
            assert [user.id for user in memfold.open(folder).users().users] == ["../zoë", "Ada"]
        finally:
            process.terminate()


@pytest.mark.parametrize("library", ["anthropic", "langgraph"])
def test_an_adapter_without_its_library_names_the_extra(library):
    code = f"import sys; sys.modules['{library}'] = None; import memfold.adapters.{library}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert f"MemfoldError: this needs the `{library}` extra" in done.stderr
