"""Searching and reading in the viewer, in a real Chromium."""

import re

import pytest
from playwright.sync_api import expect
from support import lay_out
from viewing import ORCHARD, facts, go, press

import memfold

pytestmark = pytest.mark.browser

NEXT_PICTURE = "canvas => new Promise(done => requestAnimationFrame(() => done(canvas.toDataURL())))"
SECRETS = "import('/static/api.js').then(api => api.get('viewer/secret'))"
IS_KEY_READABLE = """new Promise(done => indexedDB.open("memfold").onsuccess = ({ target }) =>
    target.result.transaction("keys").objectStore("keys").get("viewer").onsuccess = ({ target }) =>
        done(target.result.extractable))"""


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
    press(tab, "Find")
    for words, title in (("ice", "Ice well"), ("lone", "Lone plum")):
        tab.get_by_label("Find by title").fill(words)
        expect(tab.locator(".selected strong")).to_have_text(title)
        canvas.hover()  # in the middle
        expect(tab.locator(".tip strong")).to_have_text(title)
        tab.mouse.move(0, 0)
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("link", name="Open")).to_be_focused()
    for key in ("Tab", "Enter"):
        tab.keyboard.press(key)
    expect(tab.get_by_text("1 note and 0 links")).to_be_visible()
    canvas.hover()  # the only node is in the middle
    expect(tab.locator(".tip")).to_contain_text("Lone plum")
    canvas.click()
    expect(tab.locator("article h1")).to_have_text("Lone plum")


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


def test_a_served_viewer_asks_for_a_token_and_shows_what_its_scope_allows(start_serve, visit, folder):
    lay_out(folder, ORCHARD | {"old.md": "---\nexpires: 2020-01-01\n---\nGone.\n"})
    server = start_serve(folder)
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


def test_show_more_gives_each_hit_once_and_going_back_keeps_the_place(view):
    tab = view({f"row-{n}.md": f"# Row {n}\n\n{'Pear trees. ' * (n % 4 + 1)}{'Grass. ' * n}\n" for n in range(55)})
    ids = tab.locator(".result .id")
    for query, presses in (("pear", 5), ("", 1)):
        tab.get_by_role("searchbox").fill(query)
        expect(tab.locator(".summary")).to_contain_text("best 10" if query else "55 notes, newest")
        for _ in range(presses):
            count = ids.count()
            tab.get_by_role("button", name="Show more").click()
            expect(ids).not_to_have_count(count)
        listed = ids.all_inner_texts()
        assert sorted(listed) == sorted(f"row-{n}" for n in range(55))
        (hit := tab.locator(".result").nth(52)).scroll_into_view_if_needed()
        top = hit.bounding_box()["y"]
        hit.click()
        expect(tab.locator("article")).to_be_visible()
        tab.go_back()
        expect(hit).to_be_focused()
        assert (ids.all_inner_texts(), hit.bounding_box()["y"]) == (listed, top)


def test_superseded_notes_are_marked_and_a_snippet_keeps_its_code(view, folder):
    tab = view({"power.md": "# Power\n\nThe **pump** draws `2**10 * x**2` watts, for src/**/*.py and lib/**/a.\n"})
    with memfold.open(folder) as memory:
        memory.remember("The pump is off.", title="No power", supersedes="power")
    for route in ("search?archived=true", "search?archived=true&q=pump"):
        go(tab, route)
        expect(tab.locator(".result")).to_have_count(2)
        expect(tab.locator(".result h2", has_text="no longer current")).to_have_text(re.compile("^Power"))
    expect(tab.locator(".ended")).to_contain_text("The pump draws 2**10 * x**2 watts, for src/**/*.py and lib/**/a.")


def test_a_note_looks_as_it_does_in_obsidian(view):
    body = "> [!warning]- Frost\n> Cover ==young== trees.\n\n这是**「重点」**内容，见https://example.com/a_b_c。\n"
    tab = view({"pear.md": f'---\ntags: "[fruit, tall]"\n---\n{body}'})
    go(tab, "notes/pear")
    expect(tab.locator("article .facts a")).to_have_text(["#fruit", "#tall"])
    expect(tab.locator(".prose strong")).to_have_text("「重点」")
    expect(tab.locator(".prose a")).to_have_attribute("href", "https://example.com/a_b_c")
    expect(tab.locator(".callout mark")).to_be_hidden()
    tab.locator(".callout").get_by_text("Frost").click()
    expect(tab.locator(".callout mark")).to_have_text("young")
    expect(tab.locator(".callout mark")).to_be_visible()


def test_the_start_up_counts_are_those_of_context(view, folder):
    tab = view(facts(**{f"row{n}": f"Row {n} of the orchard has pear trees, and a long hedge." for n in range(30)}))
    for budget in (None, 250):
        with memfold.open(folder) as memory:
            given = memory.context(budget=budget)
        go(tab, f"context?budget={budget or ''}")
        counts = -(-len(given.text.encode()) // 4), given.text.count("\n"), len(given.included), len(given.omitted)
        expect(tab.locator(".gauge strong")).to_have_text(list(map(str, counts)))
    assert given.omitted


def test_a_bookmark_and_a_draft_outlast_a_restart(view, start_view, servers, visit, folder):
    tab = view()
    go(tab, "edit/pear")
    tab.get_by_label("Markdown").fill("Pears are poisonous to voles.")
    tab.wait_for_function("() => Object.keys(localStorage).some(key => key.startsWith('draft'))")
    # All that a page from another program could read, if that took the port.
    tab.wait_for_function("() => !sessionStorage.getItem('unsealed draft')")
    readable = tab.evaluate("JSON.stringify([localStorage, sessionStorage])")
    secrets = tab.evaluate(SECRETS)
    assert [each for each in ("voles", secrets["secret"], secrets["for_drafts"]) if each in readable] == []
    assert (tab.context.cookies(), tab.evaluate(IS_KEY_READABLE)) == ([], False)
    bookmark = tab.url.replace("edit", "notes")
    tab.close()
    servers.close()
    start_view("--store", folder)
    tab = visit(bookmark)
    press(tab, "Go on editing", "link")
    expect(tab.get_by_label("Markdown")).to_have_value("Pears are poisonous to voles.")


def test_signing_out_ends_every_tab_and_deletes_the_drafts(view, visit):
    first = view()
    go(first, "edit/pear")
    first.get_by_label("Markdown").fill("Half a thought.")
    second = visit(first.url.replace("edit", "notes"))
    expect(second.get_by_text("changes that are not saved")).to_be_visible()
    press(second, "Sign out")
    press(second.get_by_role("dialog"), "Sign out")
    for tab in (first, second):
        expect(tab.get_by_label("Token")).to_be_visible()
        tab.reload()
        expect(tab.get_by_label("Token")).to_be_visible()
        assert tab.evaluate("Object.keys(localStorage)") == []


def test_a_hit_in_a_header_is_shown_as_fields(view):
    header = "---\ndescription: Staging is in Oslo.\nmetadata:\n  type: reference\n  tags: [infra, north]\n---\n"
    tab = view({"staging.md": f"{header}Staging is in Oslo.\n"})
    tab.keyboard.type("infra")
    expect(tab.locator(".result p")).to_have_text(["Staging is in Oslo.", "type: reference · tags: infra, north"])


def test_the_graph_follows_changes_and_keeps_what_was_chosen(view, folder):
    tab = view()
    go(tab, "graph")
    press(tab, "tree 1")
    press(tab, "Find")
    tab.keyboard.type("ice")
    expect(tab.locator(".selected")).to_contain_text("1 link")
    lay_out(folder, {"pump.md": "# Ice pump\n\nIt is new.\n"})
    expect(tab.get_by_text("3 notes and 2 links")).to_be_visible()
    expect(tab.locator(".selected")).to_contain_text(re.compile("Ice well.*2 links"))
    expect(tab.locator(".nodes li")).to_have_count(2)
    expect(tab.get_by_label("Find by title")).to_be_focused()
    expect(tab.get_by_role("button", name="tree 1")).to_have_attribute("aria-pressed", "false")
    tab.locator("canvas").hover()  # in the middle
    expect(tab.locator(".tip strong")).to_have_text("Ice well")
