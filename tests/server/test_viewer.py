"""The viewer, in a real Chromium. Every test also fails on a script error, or on a request to another site."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import contents, lay_out

import memfold

pytestmark = pytest.mark.browser

PEAR = (
    "---\ntitle: Pear trees\ntype: tree\ntags: [fruit]\n---\nThey are watered from the [[well]].\n\nPrune in spring.\n"
)
ORCHARD = {
    "pear.md": PEAR,
    "well.md": "---\ntitle: Ice well\ntype: place\nvisibility: public\n---\nIt gives water. See [[pump]].\n",
}
NEXT_PICTURE = "canvas => new Promise(done => requestAnimationFrame(() => done(canvas.toDataURL())))"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI_REQUIRE") else pytest.skip)("the viewer's tests need Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, serve):
    """Open an address in a new tab. It depends on `serve` so that the tabs close before the server does."""
    context, faults = browser.new_context(), []
    # Chromium logs each refusal of the server's, which the page is there to explain.
    context.on("console", lambda message: re.search(r"status of 40[149]", message.text) or faults.append(message.text))
    context.on("weberror", lambda error: faults.append(error.error))
    context.route(re.compile(r"^(?!http://127\.0\.0\.1:)"), lambda route: (faults.append(route.request), route.abort()))

    def open_tab(url):
        tab = context.new_page()
        tab.goto(url)
        return tab

    yield open_tab
    context.close()
    assert faults == []


@pytest.fixture
def view(serve, visit, folder):
    def start(files=ORCHARD):
        lay_out(folder, files)
        tab = visit(serve("view", "--no-open").url)
        expect(tab.get_by_role("searchbox")).to_be_focused()
        return tab

    return start


def go(tab, route):
    tab.goto(f"{tab.url.partition('#')[0]}#/{route}")


def press(tab, name, role="button"):
    tab.get_by_role(role, name=name, exact=True).click()


def test_search_filters_and_opening_a_hit_by_keyboard(view, cli, tmp_path):
    other = lay_out(tmp_path / "vineyard", {"vine.md": "# Vines\n\nThey need no water. 葡萄不用浇水。\n"})
    cli.json("list", "--store", other)
    tab = view()
    titles = tab.locator(".result h2")
    expect(titles).to_have_count(2)
    tab.keyboard.type("watering")
    expect(tab.locator(".result mark")).to_have_count(2)
    assert set(tab.locator("mark").all_inner_texts()) == {"water", "watered"}
    press(tab, "Filters")
    tab.get_by_label("Type").fill("tree")
    expect(titles).to_have_text(["Pear trees"])
    tab.reload()
    expect(titles).to_have_text(["Pear trees"])
    tab.get_by_label("Type").fill("")
    tab.get_by_role("searchbox").fill("葡萄")
    expect(tab.get_by_text("No note matches")).to_be_visible()
    tab.get_by_label("Search all stores").check()
    expect(tab.locator(".result mark")).to_have_text(["葡萄"])
    tab.get_by_role("searchbox").press("ArrowDown")
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_have_text("Vines")
    expect(tab.get_by_label("Store").locator(":checked")).to_have_text("vineyard")
    tab.keyboard.press("/")
    expect(titles).to_have_text(["Vines"])


def test_a_note_its_versions_and_a_deep_link_after_a_move(view, visit, folder):
    tab = view()
    assert "token" not in tab.url
    go(tab, "notes/pear")
    tab.locator(".prose").get_by_role("link", name="well").click()
    expect(tab.locator(".mentions")).to_contain_text("Pear trees")
    expect(tab.locator("a.missing")).to_have_text("pump")
    with memfold.open(folder) as memory:
        memory.move("well", "places/spring")
        memory.remember("Water comes by pipe.", title="The pipe", supersedes="places/spring")
    second = visit(tab.url)
    expect(second).to_have_url(re.compile("#/notes/places%2Fspring$"))
    expect(second.locator(".versions li")).to_contain_text(["The pipe", "Ice well"])
    second.locator(".notice").get_by_role("link", name="The pipe").click()
    expect(second.locator("h1")).to_have_text("The pipe")
    go(second, "notes/plum")
    expect(second.get_by_role("alert")).to_contain_text("No note is called plum")


def test_the_graph_by_pointer_and_by_keyboard(view):
    tab = view(ORCHARD | {"alone.md": "# Lone plum\n"})
    press(tab, "Graph", "link")
    expect(tab.get_by_text("3 notes and 1 link")).to_be_visible()
    expect(tab.locator(".legend button")).to_have_count(3)
    canvas = tab.locator("canvas")
    for change in (lambda: canvas.press("+"), lambda: canvas.press("ArrowLeft"), lambda: press(tab, "tree 1")):
        before = canvas.evaluate(NEXT_PICTURE)
        change()
        assert canvas.evaluate(NEXT_PICTURE) != before
    press(tab, "List")
    tab.keyboard.type("lone")
    for key in ("Tab", "Enter"):
        tab.keyboard.press(key)
    press(tab, "Neighbours", "link")
    expect(tab.get_by_text("1 note and 0 links")).to_be_visible()
    canvas.hover()  # the only node is in the middle
    expect(tab.locator(".tip")).to_contain_text("Lone plum")
    canvas.click()
    expect(tab.locator("article h1")).to_have_text("Lone plum")


def test_an_edit_changes_only_its_lines_and_a_stale_hash_loses_no_typing(view, folder):
    saved = "\ufeff" + PEAR.replace("\n", "\r\n")
    tab = view({"pear.md": saved})
    go(tab, "notes/pear")
    press(tab, "Edit", "link")
    area, typed = tab.get_by_label("Markdown"), PEAR.replace("spring", "autumn $& 🍐")
    area.fill(typed)
    go(tab, "search")
    expect(tab.get_by_role("searchbox")).to_be_visible()
    tab.go_back()
    expect(area).to_have_value(typed)
    lay_out(folder, {"pear.md": (theirs := saved.replace("[fruit]", "[fruit, tall]"))})
    press(tab, "Save")
    expect(tab.get_by_role("alert")).to_contain_text("changed while you were editing")
    expect(area).to_have_value(typed)
    assert contents(folder) == {"pear.md": theirs.encode()}
    press(tab, "Combine both changes")
    area.press("Control+Enter")
    expect(tab.locator(".prose")).to_contain_text("Prune in autumn")
    assert contents(folder) == {"pear.md": theirs.replace("spring", "autumn $& 🍐").encode()}

    press(tab, "Changes", "link")
    expect(tab.locator(".diff del")).to_have_text("Prune in spring.")
    press(tab, "Undo change 1")
    tab.get_by_role("dialog").get_by_role("button", name="Undo").click()
    expect(tab.get_by_text("undone by #2")).to_be_visible()
    assert contents(folder) == {"pear.md": theirs.encode()}


def test_forget_is_guarded_and_can_be_undone(view, folder):
    tab = view()
    go(tab, "notes/pear")
    press(tab, "Forget")
    lay_out(folder, {"pear.md": PEAR + "More.\n"})
    before, accept = contents(folder), tab.get_by_role("dialog").get_by_role("button", name="Forget")
    accept.click()
    expect(tab.get_by_role("alert")).to_contain_text("has changed since you opened it")
    assert contents(folder) == before
    tab.reload()
    press(tab, "Forget")
    accept.click()
    expect(tab.locator(".result h2")).to_have_text(["Ice well"])
    assert not (folder / "pear.md").exists()
    press(tab, "Undo")
    expect(tab.locator("article h1")).to_have_text("Pear trees")
    assert contents(folder) == before


def test_an_entry_is_edited_and_the_start_up_text_shows_it(view, folder):
    memory = "# Memory\n\n- Pears need warmth. ^pears\n- Plums need warmth. ^plums\n"
    tab = view({"MEMORY.md": memory, "memory/2031-03-01.md": "- A quiet day.\n"})
    go(tab, "notes/MEMORY")
    press(tab, "Plums need warmth.", "link")
    expect(tab.locator("article h1")).to_have_text("Plums need warmth.")
    press(tab, "Edit", "link")
    tab.get_by_label("Markdown").fill("- Plums need frost.")
    press(tab, "Save")
    expect(tab.locator(".prose")).to_have_text("Plums need frost.")
    assert (folder / "MEMORY.md").read_text() == memory.replace("Plums need warmth", "Plums need frost")
    press(tab, "At start", "link")
    expect(tab.locator(".listing")).to_contain_text("Plums need frost.")
    press(tab, "250", "link")
    expect(tab.get_by_role("meter", name="Tokens")).to_have_attribute("aria-valuemax", "250")


def test_health_lists_findings_and_repairs_them(view, folder):
    note = "---\nname: {0}\ndescription: About the {0}\ntype: project\n---\nThe dome is at 21 degrees.\n"
    files = {"pear.md": note.format("pear"), "plum.md": note.format("plum")}
    tab = view(files | {"MEMORY.md": "- [Pear](pear.md) — a tree\n"})
    press(tab, "Health", "link")
    expect(tab.get_by_role("region", name="Review")).to_contain_text("duplicate")
    expect(tab.get_by_role("region", name="Lint")).to_contain_text("plum.md")
    tab.get_by_role("button", name=re.compile("^Fix ")).click()
    expect(tab.get_by_role("dialog")).to_contain_text("(plum.md)")
    press(tab, "Fix")
    expect(tab.locator(".toast")).to_contain_text("Fixed")
    assert "(plum.md)" in (folder / "MEMORY.md").read_text()


def test_markup_in_a_note_stays_text_on_every_screen_and_each_fits_a_phone(view, folder):
    markup = "<img src=x onerror=console.error(1)>"
    body = f"pear {markup} <script>console.error(2)</script> [[{markup}]] ![far](https://example.com/x.png)"
    header = "".join(f"{key}: '{markup}'\n" for key in ("title", "type", "description", "tags", markup))
    tab = view({"pear.md": f"---\n{header}---\n[run](javascript:console.error(3)) {'wide' * 60}\n"})
    with memfold.open(folder) as memory:
        memory.edit("pear", append=body)
    tab.set_viewport_size({"width": 375, "height": 700})
    for route in ("search?q=onerror", "search", "edit/pear", "graph", "context", "history", "health", "notes/pear"):
        go(tab, route)
        screen = tab.locator(f"main [class*=' {route[:4]}']")
        expect(screen).to_contain_text("onerror")
        expect(tab.locator("main :is(script, img)")).to_have_count(0)
        assert tab.evaluate("document.documentElement.scrollWidth") == 375, route
    assert tab.locator(".prose").get_by_text("run").get_attribute("href") is None
    paper = tab.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
    press(tab, "Switch between light and dark")
    tab.reload()
    expect(tab.locator("article")).to_be_visible()
    expect(tab.locator("body")).not_to_have_css("background-color", paper)


def test_a_served_viewer_asks_for_a_token_and_shows_what_its_scope_allows(serve, visit, folder):
    lay_out(folder, ORCHARD | {"old.md": "---\nexpires: 2020-01-01\n---\nGone.\n"})
    server = serve()
    tab = visit(f"{server.url}/#/notes/well")

    def sign_in(token):
        tab.get_by_label("Token").fill(token)
        press(tab, "Open")

    sign_in("wrong")
    expect(tab.get_by_role("alert")).to_contain_text("refused")
    sign_in(server.token("read"))
    expect(tab.locator(".bar .button")).to_have_text(["Neighbours", "Changes"])
    expect(tab.locator(".mentions")).to_contain_text("Pear trees")
    go(tab, "search")
    expect(tab.locator(".summary")).to_have_text(re.compile(r"^2 notes, newest first\. Left out 1 [^.]*\.$"))
    go(tab, "notes/well")
    press(tab, "Sign out")
    sign_in(server.token("public"))
    expect(tab.locator(".bar .button")).to_have_text(["Neighbours"])
    expect(tab.locator("#sidebar nav a")).to_have_text(["Notes", "Graph", "At start"])
    expect(tab.locator("main")).not_to_contain_text("Pear")
    press(tab, "Graph", "link")
    expect(tab.get_by_text("1 note and 0 links")).to_be_visible()
    go(tab, "history")
    expect(tab.get_by_text("your token may not use it")).to_be_visible()


def test_an_empty_store_says_so(view):
    tab = view({})
    for route, words in {"search": "No notes yet", "graph": "Nothing to draw", "history": "No changes yet"}.items():
        go(tab, route)
        expect(tab.locator(".empty")).to_contain_text(words)
