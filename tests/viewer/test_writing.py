"""Adding, editing and tidying notes in the viewer, in a real Chromium."""

import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import contents, lay_out, texts
from viewing import ORCHARD, PEAR, accept, fact, facts, go, press

import memfold

pytestmark = pytest.mark.browser


def test_a_note_is_added_with_its_type_tags_and_scope_after_its_duplicates_are_shown(shop, open_view):
    tab = open_view()
    press(tab, "New note", "link")
    tab.get_by_label("Text").fill("Reviews are written in English.")
    tab.get_by_label("Type").fill("feedback")
    tab.get_by_label("Tags").fill("style, team")
    tab.get_by_label("Scope").select_option("user")
    tab.reload()
    press(tab, "Save")
    expect(tab.locator("article .scope")).to_have_text("user")
    saved = shop.show(shop.recall("reviews").hits[0].id)
    assert (saved.type, saved.tags, saved.scope) == ("feedback", ["style", "team"], "user")

    press(tab, "New note", "link")
    tab.get_by_label("Text").fill("Staging runs on port 9443.")
    expect(tab.get_by_role("status").get_by_role("link", name="Staging")).to_be_visible()
    press(tab, "Save")
    expect(tab.get_by_role("dialog")).to_contain_text("Possible duplicates")
    assert shop.list().total == 4
    tab.get_by_label("Supersede “Staging”").check()
    accept(tab, "Save")
    expect(tab.locator(".versions li")).to_have_count(2)
    assert "9443" in shop.show(shop.show("staging").current).body


def test_a_save_merges_and_asks_only_where_changes_overlap(view, folder):
    mixed = "\ufeff" + PEAR.replace("\n", "\r\n", 3)
    tab = view({"pear.md": mixed})
    go(tab, "edit/pear")
    area = tab.get_by_label("Markdown")
    area.fill(PEAR.replace("spring", "autumn $& 🍐"))
    lay_out(folder, {"pear.md": (mixed := mixed.replace("watered", "fed"))})
    area.press("Control+Enter")
    expect(tab.locator(".toast")).to_contain_text("merged")
    mixed = mixed.replace("spring", "autumn $& 🍐")
    assert contents(folder) == {"pear.md": mixed.encode()}

    press(tab, "Edit", "link")
    area.fill(area.input_value().replace("autumn", "winter").replace("Pear trees", "Pears"))
    lay_out(folder, {"pear.md": mixed.replace("autumn", "summer").replace("fed", "soaked")})
    press(tab, "Save")
    expect(tab.locator(".side pre")).to_have_text(["Prune in winter $& 🍐.", "Prune in summer $& 🍐."])
    press(tab, "Cancel")
    expect(area).to_have_value(re.compile("winter"))
    press(tab, "Save")
    tab.get_by_label("Theirs").check()
    accept(tab, "Save")
    expect(tab.locator("article")).to_contain_text(re.compile("Pears.*soaked.*summer", re.DOTALL))


def test_the_description_and_the_index_line_follow_the_first_sentence(view, folder):
    tab = view(facts(staging="Staging is in Oslo."))
    go(tab, "edit/staging")
    area = tab.get_by_label("Markdown")
    area.fill("Bergen".join(area.input_value().rsplit("Oslo", 1)))
    press(tab, "Save")
    expect(tab.locator(".prose")).to_have_text("Staging is in Bergen.")
    assert [(text.count("Bergen"), "Oslo" in text) for _, text in sorted(texts(folder).items())] == [
        (1, False),
        (2, False),
    ]


def test_a_draft_outlasts_a_reload_and_its_note_but_not_a_purge(view, folder):
    tab = view()
    area = tab.get_by_label("Markdown")
    for id in ("well", "pear"):
        go(tab, f"edit/{id}")
        expect(tab.locator(".heading")).to_contain_text(f"Editing {id}")
        area.fill(f"Half a thought on the {id}.")
    tab.reload()
    expect(area).to_have_value("Half a thought on the pear.")
    tab.go_back()
    expect(area).to_have_value("Half a thought on the well.")
    go(tab, "search")
    expect(tab.locator(".notice li")).to_have_count(2)
    with memfold.open(folder) as memory:
        memory.forget("well", purge=True)
    tab.wait_for_function("() => Object.keys(localStorage).filter(key => key.startsWith('draft')).length === 1")
    go(tab, "edit/pear")
    expect(area).to_have_value("Half a thought on the pear.")


def test_a_purged_entry_leaves_the_draft_of_its_file(view, folder):
    memory_file = "# Memory\n\n- Pears need warmth. ^pears\n- The gate code is in the shed. ^gate\n"
    tab = view({"MEMORY.md": memory_file, "memory/2031-03-01.md": "- A quiet day.\n"})
    go(tab, "edit/MEMORY")
    tab.get_by_label("Markdown").fill(memory_file.replace("warmth", "frost"))
    with memfold.open(folder) as memory:
        memory.forget("MEMORY#^gate", purge=True)
    tab.reload()
    expect(tab.get_by_label("Markdown")).to_have_value("# Memory\n\n- Pears need frost. ^pears\n")
    press(tab, "Save")
    expect(tab.locator(".prose")).to_have_text("Pears need frost.")


def test_a_secret_is_saved_only_on_request(view, folder):
    tab = view({})
    go(tab, "new")
    tab.get_by_label("Text").fill("The staging password is hunter2-Xq81z.")
    press(tab, "Save")
    expect(tab.get_by_role("alert")).not_to_contain_text("--allow-secret")
    assert contents(folder) == {}
    press(tab, "Not a secret: save anyway")
    expect(tab.locator(".prose")).to_contain_text("hunter2")


def test_the_draft_of_a_note_that_is_gone_becomes_a_new_note(view, folder):
    tab = view()
    go(tab, "edit/pear")
    tab.get_by_label("Markdown").fill("Quinces need no pruning.")
    (folder / "pear.md").unlink()
    tab.reload()
    press(tab, "Save")
    press(tab, "Save as a new note")
    expect(tab.locator(".prose")).to_have_text("Quinces need no pruning.")


def test_a_note_is_renamed_superseded_and_forgotten_and_each_can_be_undone(view, folder):
    tab = view(ORCHARD | {"pipe.md": "# The pipe\n\nWater comes by pipe.\n"})
    before = contents(folder)
    go(tab, "notes/well")
    press(tab, "Rename or move")
    tab.get_by_label("Name, with").fill("places/spring")
    expect(tab.get_by_role("dialog")).to_contain_text("moved from well.md")
    accept(tab, "Move")
    expect(tab.locator(".bar .id")).to_have_text("places/spring")
    assert "spring]]" in (folder / "pear.md").read_text()
    press(tab, "Undo")
    expect(tab.locator(".bar .id")).to_have_text("well")

    press(tab, "Supersede")
    tab.get_by_label("Find the newer note").fill("pipe")
    tab.get_by_label("The pipe").check()
    accept(tab, "Supersede")
    expect(tab.locator("article .notice")).to_contain_text("The current version is The pipe")
    press(tab, "Undo")
    expect(tab.locator("article .notice")).to_have_count(0)

    press(tab, "Forget")
    accept(tab, "Forget")
    expect(tab.locator(".result")).to_have_count(2)
    press(tab, "Undo")
    expect(tab.locator("article h1")).to_have_text("Ice well")
    assert contents(folder) == before


def test_health_settles_a_contradiction_a_duplicate_and_a_sync_conflict(view, folder):
    dome = "The dome is kept at 21 degrees."
    files = facts(old="Staging runs on port 8443.", new="Staging runs on port 9443.", pear=dome, plum=dome)
    for name, text in (("well", "The well is deep."), ("well-conflict-ab12", "It has run dry.")):
        files |= {f"{name}.md": fact(name, text, sync_conflict="ab12")}
        files["MEMORY.md"] += f"- [{name}]({name}.md) — {text}\n"
    tab = view(files)
    press(tab, "Health", "link")
    groups = tab.locator(".findings strong")
    expect(groups).to_have_text(["Sync conflict", "Contradiction", "Duplicate"])
    one, other = (tab.locator(".side blockquote", has_text=port).bounding_box() for port in ("8443", "9443"))
    assert (one["y"], one["x"] != other["x"]) == (other["y"], True)
    for remedy in ("Supersede the other: new", "Merge into this: plum", "Keep only this: well"):
        count = groups.count()
        press(tab, remedy)
        accept(tab, "Apply")
        expect(groups).to_have_count(count - 1)
    with memfold.open(folder) as memory:
        assert [each.id for each in memory.list().notes] == ["new", "plum", "well"]
    press(tab, "Undo")
    expect(groups).to_have_text(["Sync conflict"])
    tab.get_by_role("button", name="Dismiss").click()
    accept(tab, "Apply")
    expect(tab.get_by_text("Nothing needs attention")).to_be_visible()


def test_health_fixes_a_path_that_was_renamed(shop, open_view):
    def git(*words):
        subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *words], check=True)

    lay_out(Path.cwd(), {"src/cart.py": "total = 0\n"})
    for words in (["init", "-q"], ["add", "src"], ["commit", "-qm", "a"], ["mv", "src/cart.py", "src/basket.py"]):
        git(*words)
    git("commit", "-qm", "b")
    id = shop.remember("Totals:\n\n- `src/cart.py`\n\nTax:\n\n- `src/cart.py`\n", title="Totals", type="reference").id
    tab = open_view()
    go(tab, "health")
    tab.get_by_role("button", name="Fix the path").click()
    accept(tab, "Apply")
    assert shop.show(id).body.count("`src/basket.py`") == 2
    expect(tab.get_by_text("Nothing needs attention")).to_be_visible()


def test_a_fix_is_only_ever_what_was_previewed(view, folder):
    tab = view(facts(pear="Pears.") | {"plum.md": fact("plum", "Plums."), "fig.md": fact("fig", "Figs.")})
    go(tab, "health")
    press(tab, "Fix 2 findings")
    expect(tab.get_by_role("dialog")).to_contain_text("(plum.md)")
    before = contents(lay_out(folder, {"lime.md": fact("lime", "Limes.")}))
    press(tab, "Apply")
    expect(tab.get_by_role("dialog")).to_contain_text(re.compile(r"nothing was done.*\(lime\.md\)", re.DOTALL))
    assert contents(folder) == before
    accept(tab, "Apply")
    assert "(lime.md)" in (folder / "MEMORY.md").read_text()


def test_history_and_health_follow_an_agent_and_history_says_what_its_buttons_do(view, visit, folder):
    history = view(facts(pear="Pears."))
    go(history, "history")
    expect(history.get_by_text("No changes yet")).to_be_visible()
    health = visit(history.url.replace("history", "health"))
    expect(health.get_by_text("Nothing needs attention")).to_be_visible()
    with memfold.open(folder) as memory:
        memory.edit("pear", append="See [the well](well.md).")
    expect(health.locator(".findings")).to_contain_text("well.md")
    for number, (verb, outcome) in enumerate((("Undo", "undid"), ("Redo", "redid"), ("Undo", "undid")), 1):
        press(history, f"{verb} the edit, change {number}")
        accept(history, verb)
        expect(history.locator(".operation").first).to_have_text(f"{outcome} the edit")
        assert ("well" in (folder / "pear.md").read_text()) == (verb == "Redo")


def test_two_tabs_that_edit_one_note_each_keep_their_draft(view, visit):
    first = view()
    go(first, "edit/pear")
    typed = {first: PEAR.replace("spring", "autumn"), visit(first.url): PEAR.replace("watered", "fed")}
    for tab in typed:
        expect(tab.get_by_label("Markdown")).to_have_value(PEAR)
    for tab, text in typed.items():
        tab.get_by_label("Markdown").fill(text)
        tab.wait_for_function("() => !sessionStorage.getItem('unsealed draft')")
    for tab, text in typed.items():
        tab.reload()
        expect(tab.get_by_label("Markdown")).to_have_value(text)
        press(tab, "Save")
        expect(tab.locator("article")).to_be_visible()
    expect(tab.locator("article")).to_contain_text(re.compile("fed.*autumn", re.DOTALL))
    expect(tab.locator("article .notice")).to_have_count(0)


def test_a_draft_outlasts_signing_out_in_another_browser(start_view, visit, folder):
    viewer = start_view("--store", lay_out(folder, ORCHARD))
    tab = visit(viewer.printed)
    expect(tab.locator("#query")).to_be_focused()
    go(tab, "edit/pear")
    tab.get_by_label("Markdown").fill("Half a thought.")
    tab.wait_for_function("() => !sessionStorage.getItem('unsealed draft')")
    viewer.api.delete("/viewer/secret")
    tab.reload()
    expect(tab.get_by_label("Markdown")).to_have_value("Half a thought.")


def test_a_lone_carriage_return_outlasts_an_edit_and_a_diff_shows_lines_that_look_like_its_own(view, folder):
    tab = view({"pump.md": "Filling\rFull\n\n-- off\n"})
    go(tab, "edit/pump")
    tab.get_by_label("Markdown").fill("Filling\nFull\n\n++ on\n")
    press(tab, "Save")
    expect(tab.locator(".toast span")).to_have_text("Saved.")
    go(tab, "history")
    expect(tab.locator(".diff :is(del, ins)")).to_have_text(["-- off", "++ on"])
    assert contents(folder) == {"pump.md": b"Filling\rFull\n\n++ on\n"}


def test_a_contradiction_in_a_long_note_is_edited_at_its_sentence(view):
    files, sentence = facts(short="Staging runs on port 8443.", long="Notes."), "Staging runs on **port\n9443**."
    wrapped = "".join(f"{f'Bed{n} has its own kind of soil, ' * 40}and that is all.\n\n" for n in range(8))
    files["long.md"] += f"\n{wrapped}Voles eat the roots. {sentence} Figs need sun.\n" + "\n" * 90 + "The end.\n"
    tab = view(files)
    go(tab, "health")
    tab.locator(".side", has_text="9443").get_by_role("link", name="Edit").click()
    expect(area := tab.get_by_label("Markdown")).to_be_focused()
    assert area.evaluate("area => area.value.slice(area.selectionStart, area.selectionEnd)") == sentence
    # The browser scrolls to the cursor on a key press, unless it is in view already.
    top = area.evaluate("area => area.scrollTop")
    tab.keyboard.type("x")
    assert area.evaluate("area => area.scrollTop") == top > 0


def test_health_settles_a_sync_tools_copy_and_renames_a_note(view, folder):
    files = facts(staging="Staging runs on port 8443.", pear="Pears.", plum="Plums.")
    files["plum.md"] = files["plum.md"].replace("name: plum", "name: pear")
    tab = view(files | {"staging (conflicted copy).md": files["staging.md"].replace("8443", "9443")})
    go(tab, "health")
    expect(groups := tab.locator(".findings strong")).to_have_text(["Sync conflict", "Duplicate name"])
    press(tab, "Keep only this: staging (conflicted copy)")
    accept(tab, "Apply")
    expect(groups).to_have_count(1)
    assert texts(folder) == {name: text.replace("8443", "9443") for name, text in files.items()}
    tab.get_by_role("button", name="Rename or move").click()
    expect(tab.get_by_label("Name, with")).to_have_value("plum")


def test_a_message_goes_with_its_page_or_once_its_change_cannot_be_undone(view, folder):
    def save(text):
        go(tab, "edit/pear")
        tab.get_by_label("Markdown").fill(PEAR + text)
        press(tab, "Save")
        expect(tab.locator(".toast")).to_contain_text("Undo")

    tab = view()
    # No message may expire.
    tab.evaluate("() => { const set = setTimeout; window.setTimeout = (run, ms) => ms < 8000 && set(run, ms) }")
    save("Pears need sun.")
    press(tab, "Edit", "link")
    expect(tab.locator(".toast")).to_have_count(0)
    save("Pears need rain.")
    with memfold.open(folder) as memory:
        memory.edit("well", append="It is by the [[pear]].")
        expect(tab.locator(".mentions")).to_contain_text("Ice well")
        expect(tab.locator(".toast")).to_contain_text("Undo")
        memory.edit("pear", replace=("rain", "frost"))
    expect(tab.locator(".toast")).to_have_count(0)


def test_a_purge_reaches_an_open_editor(view, folder):
    tab = view()
    go(tab, "edit/well")
    tab.get_by_label("Markdown").fill(ORCHARD["well.md"] + "It is cold.")
    with memfold.open(folder) as memory:
        memory.forget("well", purge=True)
    expect(tab.get_by_role("alert")).to_contain_text("Not found")
    assert tab.evaluate("Object.keys(localStorage)") == ["token"]
