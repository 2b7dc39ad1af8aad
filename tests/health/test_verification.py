"""Notes are held against a checkout and the web, and only what is really gone is reported."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import lay_out, said

import memfold

CODES = ["missing-path", "missing-symbol"]
SHOP = {
    ".gitignore": "cache/\n*.gen.py\n",
    "CHANGELOG.md": "- Dropped `charge_card`.\n",
    "docs/Team Guide.md": "# Guide\n",
    "src/shop/app.py": "def load_config(dry_run): ...\n",
    "src/shop/billing.py": "def charge_card(): ...\nFLAGS = ['--legacy-tax', '--verbose']\n",
    "src/shop/cart.py": "class Cart:\n    holds = 'what a visitor has picked'\n",
    "src/shop/fax.py": "def send_fax(): ...\n",
    "src/shop/mail/send.py": "SENDER = 'the shop'\n",
    "web/.gitignore": "bundles/\n",
    "web/bundles/main.js": "built\n",
    "web/ui/button.ts": "export const button = 1\n",
}


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *words], check=True, capture_output=True)


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Change")


@pytest.fixture(scope="module")
def pristine_shop(tmp_path_factory):
    shop = lay_out(tmp_path_factory.mktemp("code").resolve() / "shop", SHOP)
    git(shop, "init")
    commit(shop)
    git(shop, "mv", "src/shop/cart.py", "src/shop/basket.py")
    git(shop, "mv", "src/shop/mail", "src/shop/post")
    git(shop, "rm", "src/shop/fax.py")
    commit(shop)
    git(shop, "mv", "src/shop/basket.py", "src/shop/trolley.py")
    lay_out(shop, {"src/shop/billing.py": "FLAGS = ['--verbose']\n"})
    commit(shop)
    return shop


@pytest.fixture
def shop(pristine_shop, tmp_path):
    return shutil.copytree(pristine_shop, tmp_path.resolve() / "my_work" / "shop")


def findings(memory, project):
    return memory.review(against=project, code=CODES).diagnostics


def named(memory, project):
    return [re.search("`(.*?)`", each.message)[1] for each in findings(memory, project)]


def claude_folder(home, project, files):
    return lay_out(home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(project)) / "memory", files)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Faxes go through `src/shop/fax.py:42`.", "src/shop/fax.py"),
        ("Faxes go through fax.py, slowly.", "fax.py"),
        ("Faxes go through **shop/fax.py**.", "shop/fax.py"),
        ("傳真在src/shop/fax.py裡面。", "src/shop/fax.py"),
        ("Run:\n\n```sh\npython src/shop/fax.py\n```", "src/shop/fax.py"),
        ("---\ndescription: Faxes use src/shop/fax.py\n---\nAsk first.", "src/shop/fax.py"),
        ("Release with `./scripts/release.sh --tag`.", "scripts/release.sh"),
        ("Deleted orders are purged by `src/shop/purge.py`.", "src/shop/purge.py"),
        ("`src/shop/purge.py` removed stale orders last night.", "src/shop/purge.py"),
        ("We moved `src/shop/cart.py` to `src/shop/bag.py`.", "src/shop/bag.py"),
        ("Pay with `Billing.charge_card()`.", "charge_card"),
        ("Call `warm_cache()` first.", "warm_cache"),
        ("`RETRY_LIMIT` in `src/shop/app.py` bounds the wait.", "RETRY_LIMIT"),
        ("Always pass `--legacy-tax`.", "--legacy-tax"),
        ("Start it with `python src/shop/app.py --turbo`.", "--turbo"),
    ],
)
def test_what_is_gone_is_reported(memory_of, pristine_shop, text, name):
    assert named(memory_of({"note.md": text}), pristine_shop) == [name]


def test_what_is_there_or_is_no_path_here_is_not_reported(memory_of, pristine_shop):
    texts = [
        "See `src/shop/app.py:3-9`, app.py, `ui/button.ts#L1`, `SRC/shop/App.py`, `src/shop/app` and src/shop/.",
        "Read `docs/Team Guide.md`.",
        "`/api/orders.json` and `GET docs/list.json` give `application/json`: read/write and/or 24/7, on 2031/03/04.",
        "Branch from `origin/main` as `docs/fix-typo`. Compare `HEAD~1:src/shop/fax.py`.",
        "`src/**/*.py`, `src/{a,b}.py`, `src/<name>.py`, `$ROOT/src/x1.py`, `src/shop/NAME.py`, src/path/to/file.py.",
        "We use `@acme/ui`, `example.com/acme/lib/tax.go`, Node.js and https://example.com/src/shop/fax.py.",
        "See /srv/src/shop/fax.py, ~/src/shop/fax.py, deploy@box:src/shop/fax.py and C:\\src\\fax.py.",
        "Edit `config/prod.yml` on the staging server.",
        "`src/cache/rates.json`, `src/shop/api.gen.py`, `bundles/admin.js` and `src/node_modules/x1.js` are built.",
        "`src/shop/fax.py` was removed in March. Do not look for src/shop/fax.py.",
        "`fax.py` and `cart.py` no longer exist.",
        "Removed:\n- `src/shop/fax.py`\n- `send_fax()`\n",
        "We renamed `src/shop/cart.py` to `src/shop/trolley.py`.",
        "`src/shop/fax.py` 已刪除。",
        "Next step: add `src/shop/search.py`.",
        "Put it in a file such as `docs/topic.md`. We never needed a `utils.py`.",
        "See [[src/shop/fax.py]], [the plan](docs/plan.md) and docs/kept.md. <!-- src/shop/fax.py -->",
        "In the ledger repo, `src/tax.py` has `round_half()`.",
        "Use `git push --force-with-lease`. The `--last-failed` flag of pytest helps.",
        "Django's `select_related()` is quick. Set `DATABASE_URL`. `os.path.splitdrive()` is odd.",
        "`load_config()` in `app.py` honours `--dry-run` and `--no-verbose`.",
    ]
    files = {f"note-{number}.md": text for number, text in enumerate(texts)} | {"docs/kept.md": "A note."}
    assert findings(memory_of(files), pristine_shop) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("See `src/shop/cart.py:7`.\n", "See `src/shop/trolley.py:7`.\n"),
        ("Mail is in src/shop/mail/.\n", "Mail is in src/shop/post/.\n"),
        ("\ufeff- cart.py\r\n- It's cart.py\r\n", None),
        ("Faxes use `fax.py`.\n", "Faxes use `fax.py`.\n\n`fax.py` no longer exists.\n"),
        ("Read cart.py. Test cart.py.\n", "Read src/shop/trolley.py. Test src/shop/trolley.py.\n"),
    ],
)
def test_the_commands_settle_their_findings(memory_of, folder, pristine_shop, cli, before, after):
    memory = memory_of({"note.md": before})
    assert findings(memory, pristine_shop)
    for _ in range(2):
        for each in findings(memory, pristine_shop):
            cli.json(*shlex.split(each.command)[1:])
    assert findings(memory, pristine_shop) == []
    assert (folder / "note.md").read_bytes().decode() == (after or before.replace("cart.py", "src/shop/trolley.py"))


def test_a_rename_follows_the_file_and_not_a_later_one_of_its_name(memory_of, shop):
    lay_out(shop, {"src/shop/basket.py": "WOVEN = 'from willow, by hand'\n"})
    commit(shop)
    git(shop, "mv", "src/shop/basket.py", "src/shop/hamper.py")  # staged only
    memory = memory_of({"note.md": "One is `cart.py`.\nTwo is `basket.py`.\n"})
    told = [(each.line, re.findall("`(.*?)`", each.message)[:2]) for each in findings(memory, shop)]
    assert told == [(1, ["cart.py", "src/shop/trolley.py"]), (2, ["basket.py", "src/shop/hamper.py"])]


def test_only_current_facts_are_checked(memory_of, pristine_shop):
    headers = {"expired": "expires: 2001-01-01", "event": "type: event", "current": "type: project"}
    memory = memory_of({f"{name}.md": f"---\n{header}\n---\nUse `fax.py`.\n" for name, header in headers.items()})
    assert [(os.path.basename(each.path), each.line) for each in findings(memory, pristine_shop)] == [("current.md", 4)]


def test_an_entry_is_checked_and_repaired_by_itself(memory_of, folder, pristine_shop, cli):
    text = "# Memory\n\n## Facts\n- Tea is at four.\n- Carts are in `cart.py`.\n"
    memory = memory_of({"MEMORY.md": text, "memory/2031-03-04.md": "- Fixed `fax.py`.\n"}, "tiered")
    (found,) = findings(memory, pristine_shop)
    assert found.line == 5
    cli.json(*shlex.split(found.command)[1:])
    assert "- Carts are in `src/shop/trolley.py`." in (folder / "MEMORY.md").read_text()


@pytest.mark.parametrize("lacking", ["a repository", "the program"])
def test_it_works_without_git(memory_of, shop, monkeypatch, lacking):
    if lacking == "a repository":
        shutil.rmtree(shop / ".git")
    else:
        monkeypatch.setenv("PATH", "")
    memory = memory_of({"note.md": "See `src/shop/fax.py`, `cart.py`, `app.py` and `src/cache/rates.json`."})
    assert named(memory, shop) == ["src/shop/fax.py", "cart.py"]


def test_no_program_from_the_repositorys_config_is_run(memory_of, shop, tmp_path):
    lay_out(shop, {".gitattributes": "* diff=own filter=own\n"})
    for key in ("core.fsmonitor", "core.pager", "diff.external", "diff.own.textconv", "filter.own.clean"):
        git(shop, "config", key, f"touch {tmp_path / 'ran'};")
    assert named(memory_of({"note.md": "Call `charge_card()` in `fax.py`."}), shop) == ["fax.py", "charge_card"]
    assert not (tmp_path / "ran").exists()


def test_a_claude_folder_knows_its_project_from_anywhere(home, shop):
    notes = {"cart.md": f"Carts are in `src/shop/cart.py`, {shop}/src/shop/fax.py and `src/shop/app.py`.\n"}
    gone = ["src/shop/cart.py", f"{shop}/src/shop/fax.py"]
    with memfold.open(claude_folder(home, shop, notes | {"tea.md": "Carts of tea.\n"})) as memory:
        assert memory.review().project == str(shop)
        shown = memory.show("cart")
        assert shown.missing_paths == gone
        assert "src/shop/cart.py (now src/shop/trolley.py)" in said(shown)
        for recalled in (memory.recall("carts"), memory.recall("carts", all=True)):
            assert {hit.id: hit.missing_paths for hit in recalled.hits} == {"cart": gone, "tea": []}
            assert "`cart` may be out of date" in said(recalled)


def test_a_folder_that_two_projects_may_own_has_none(home, shop):
    (shop.parents[1] / "my-work" / "shop").mkdir(parents=True)
    with memfold.open(claude_folder(home, shop, {"cart.md": "See `src/shop/cart.py`.\n"})) as memory:
        assert memory.review().project is None
        assert memory.show("cart").missing_paths == []


@pytest.mark.parametrize(("layout", "has_project"), [("okf", True), ("agent-vault", False), ("plain", False)])
def test_only_a_bundle_belongs_to_the_repository_around_it(shop, layout, has_project):
    memfold.init(shop / "memory", layout=layout)
    with memfold.open(shop / "memory") as memory:
        saved = memory.remember("Faxes use `send_fax()` in `src/shop/fax.py`.")
        assert memory.show(saved.id).missing_paths == ["src/shop/fax.py"] * has_project
        assert {each.code for each in findings(memory, None)} == set(CODES * has_project)


@pytest.mark.parametrize(("text", "has_project"), [("Tea is at four.", True), ("Tea: `src/shop/fax.py`.", False)])
def test_recall_loads_no_checker_where_there_is_nothing_to_check(home, shop, folder, cli, text, has_project):
    store = claude_folder(home, shop, {"tea.md": text}) if has_project else lay_out(folder, {"tea.md": text})
    cli.json("reindex", "--store", store)
    run = cli("recall", "tea", "--store", store, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Tea" in run.out
    assert "memfold.search.ranking" in run.err
    assert not re.search(r"memfold\.health\.(?!missing_paths)|claude\.projects|storage\.git", run.err)


@pytest.fixture
def site(monkeypatch):
    """A server on loopback that answers `/404` with 404. No other name resolves."""
    asked = []

    class Pages(BaseHTTPRequestHandler):
        def answer(self):
            asked.append(self.path)
            shy = 404 if self.command == "HEAD" else 200
            self.send_response(shy if self.path == "/shy" else int(self.path[1:4]))
            self.end_headers()

        do_GET = do_HEAD = answer  # noqa: N815

        def log_message(self, *_):
            pass

    def resolve(host, *rest, real=socket.getaddrinfo, **options):
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return real(host, *rest, **options)

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        monkeypatch.setattr(socket, "getaddrinfo", resolve)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_only_a_page_or_host_that_is_gone_is_dead(memory_of, site):
    base, asked = site
    pages = "".join(f"See {base}/{page}.\n" for page in (200, 301, 403, 503, "shy", "404/{id}", "404?token=abc"))
    dead = f"[Docs]({base}/404#top), <{base}/410> and http://shop.invalid/a.\nPost to `{base}/404/api`.\n"
    memory = memory_of({"note.md": pages + dead})
    assert memory.review(code="dead-url").diagnostics == asked == []
    result = memory.review(code="dead-url", check_urls=True)
    urls = [each.message.split()[0] for each in result.diagnostics]
    assert urls == [f"{base}/404#top", f"{base}/410", "http://shop.invalid/a"]
    assert set(asked) == {"/200", "/301", "/403", "/503", "/shy", "/404", "/410"}
    assert "2 URLs could not be checked" in said(result)
    assert "2 URLs not tried" in said(result)


def test_with_no_network_no_host_is_called_dead(memory_of, site):
    result = memory_of({"note.md": "See http://shop.invalid/a."}).review(code="dead-url", check_urls=True)
    assert result.diagnostics == []
    assert "could not be checked" in said(result)


def test_a_fact_is_checked_until_it_expires_in_the_readers_own_day(memory_of, shop, stop_clock, timezone):
    stop_clock("2031-03-05T02:00")
    timezone("America/Los_Angeles")
    memory = memory_of({"fax.md": "---\nexpires: 2031-03-05\n---\nFaxes go through `src/shop/fax.py`.\n"})
    assert named(memory, shop) == ["src/shop/fax.py"]
