"""The viewer in a project: its scopes, its conversations, and what the hooks offered."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from conversation_logs import write_log
from playwright.sync_api import expect
from support import contents, lay_out
from viewing import accept, facts, go, press

from memfold.conversations import settings

pytestmark = pytest.mark.browser

PNPM = "From now on use pnpm for installs."
PNPM_FACT = "Use pnpm for installs."
QUEUE = "We dropped the message queue because polling was simpler."
PROMPT = "Zebra question: which port does staging use?"
SESSION = "0b1f6c1e-0000-4000-8000-000000000001"


@pytest.fixture
def talk(shop, home, cli):
    """One long conversation, in which the hooks ran. Gives the id of the turn about the queue."""
    filler = [(role, f"Step {n} is done.") for n in range(25) for role in ("user", "assistant")]
    turns = [("user", PNPM), *filler, ("user", f"{QUEUE} Now fix the build."), *filler]
    write_log("claude-code", home, Path.cwd(), turns, id=SESSION)
    settings.announce()
    sent = json.dumps({"session_id": SESSION, "cwd": os.getcwd(), "prompt": PROMPT})
    assert "8443" in cli("hook", "prompt", stdin=sent).out
    return shop.recall("message queue", conversations=True).conversations[0].id


def kept(home):
    return {file: file.read_bytes() for file in (home.parent / "memfold/cache").rglob("*.jsonl")}


def test_every_scope_is_shown_and_a_note_moves_between_them(shop, open_view):
    shop.remember("The team's staging is in Oslo.", title="Staging", type="reference", scope="project")
    shop.edit("releases", append="Test on [[staging]] first.")
    tab = open_view()
    expect(tab.locator(".result .scope")).to_have_text(["user", "local", "project", "project"])
    press(tab, "Graph", "link")
    expect(tab.get_by_text("4 notes and 1 link")).to_be_visible()
    go(tab, "notes/releases")
    tab.locator(".prose").get_by_role("link").click()
    expect(tab.locator(".prose")).to_contain_text("Oslo")
    go(tab, "notes/answers")
    press(tab, "Rename or move")
    tab.get_by_label("Scope").select_option("project")
    accept(tab, "Move")
    expect(tab.locator("article .scope")).to_have_text("project")
    assert shop.show("answers").scope == "project"
    press(tab, "Undo")
    expect(tab.locator("article .scope")).to_have_text("user")


def test_a_conversation_opens_at_the_hit_and_a_passage_or_a_suggestion_becomes_a_note(shop, talk, open_view):
    tab = open_view()
    tab.keyboard.type("message queue")
    tab.get_by_role("region", name="Past conversations").get_by_role("link").first.click()
    expect(hit := tab.locator(".turn.target")).to_be_in_viewport()
    press(tab, "Show 20 earlier turns")
    expect(tab.locator(".turn")).to_have_count(61)
    select = (
        "words => getSelection().setBaseAndExtent(words.firstChild, 0, words.lastChild, words.lastChild.length - 19)"
    )
    hit.locator(".words").evaluate(select)
    press(hit, "Save as a note")
    press(tab, "Open")
    expect(tab.locator(".prose")).to_have_text(QUEUE)
    assert talk in Path(shop.recall("polling").hits[0].path).read_text()

    press(tab, "Suggested", "link")
    press(tab, f"Save: {PNPM_FACT}")
    expect(tab.get_by_text("Nothing to suggest")).to_be_visible()
    assert shop.show(shop.recall("pnpm").hits[0].id).body.strip() == PNPM_FACT
    press(tab, "Undo")
    press(tab, f"Dismiss: {PNPM_FACT}")
    expect(tab.get_by_text("Nothing to suggest")).to_be_visible()
    assert shop.suggest().suggestions == []


def test_what_the_agent_was_told_has_no_prompt_stays_local_and_ends_with_a_purge(
    shop, talk, open_view, start_serve, home
):
    tab = open_view()
    press(tab, "Told", "link")
    recent = tab.get_by_role("region", name="Recent conversations")
    expect(recent.locator("h3")).to_have_text(PNPM)
    expect(recent.locator(".offers li")).to_have_text(re.compile("Staging.*local.*shares words", re.IGNORECASE))
    before = kept(home)
    assert [b"staging" in each and b"ebra" not in each and b"8443" not in each for each in before.values()] == [True]
    for _ in range(2):  # a real conversation would be offered the note only once
        tab.get_by_label("Try a prompt").last.fill(PROMPT)
        press(tab, "Try it")
        expect(tab.locator(".outcome .offers a")).to_have_text(["Staging"], ignore_case=True)
    assert kept(home) == before

    remote = start_serve(Path(shop.show("staging").path).parent).client("admin")
    answers = [remote.get(f"/viewer/{path}") for path in ("offers", "suggestions", f"conversations/{talk}")]
    answers.append(remote.post("/viewer/try-prompt", json={"prompt": PROMPT}))
    assert [each.status_code for each in answers] == [403] * 4
    shop.forget("answers", purge=True)
    expect(recent).to_contain_text("Nothing was offered")
    assert kept(home) == {}


def test_every_job_can_be_done_by_keyboard_at_phone_width(shop, talk, open_view):
    tab = open_view()
    tab.set_viewport_size({"width": 360, "height": 700})

    def use(name, role="button", key="Enter"):
        """Reach a control with the Tab key alone, and press a key there."""
        place = tab.get_by_role("dialog") if tab.get_by_role("dialog").count() else tab
        expect(target := place.get_by_role(role, name=name).first).to_be_enabled()
        for _ in range(80):
            if target.evaluate("element => element === document.activeElement"):
                expect(target).to_be_in_viewport(ratio=0.9)
                return tab.keyboard.press(key)
            tab.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {name}")

    def confirm(name, outcome):
        use(name)
        expect(tab.locator(".toast")).to_contain_text(outcome)
        expect(tab.get_by_role("dialog")).to_have_count(0)

    use("New note", "link")
    expect(tab.get_by_label("Text")).to_be_focused()
    tab.keyboard.type("Staging runs on port 9443.")
    tab.keyboard.press("Control+Enter")
    expect(tab.get_by_role("dialog")).to_be_visible()
    confirm("Save", "Saved")
    use("Edit", "link")
    expect(tab.get_by_label("Markdown")).to_be_focused()
    tab.keyboard.press("Control+End")
    tab.keyboard.type("\n")
    tab.keyboard.press("Control+Enter")
    use("Rename or move")
    tab.keyboard.type("port")
    confirm("Move", "Moved")
    use("Health", "link")
    use("Supersede the other: port")
    confirm("Apply", "Done")
    confirm("Undo", "Undone")
    go(tab, "notes/staging")
    use("Supersede")
    use("port", "radio", "Space")
    confirm("Supersede", "superseded")
    use("Forget")
    confirm("Forget", "Forgotten")
    use("History", "link")
    use("Undo forgetting")
    confirm("Undo", "Undone")
    use("Suggested", "link")
    confirm("Save", "Saved as a note")
    go(tab, f"conversation/{talk}")
    expect(tab.locator(".target button")).to_be_focused()
    tab.keyboard.press("Enter")
    use("Told", "link")
    use("Try a prompt", "textbox", "End")
    tab.keyboard.type(PROMPT)
    use("Try it")
    expect(tab.locator(".outcome")).to_contain_text("9443")
    assert (shop.show("staging").current, len(shop.recall("pnpm polling").hits)) == ("port", 2)


def test_no_screen_has_a_serious_accessibility_fault_in_either_theme_or_is_wider_than_a_phone(shop, talk, open_view):
    shop.remember("Staging runs on port 9443.", title="Port", type="reference")
    shop.edit("staging", append="> [!warning] Careful\n> See [[port]], ==this== and [[nothing]].\n\n```\ncode\n```")
    shop.remember("Answers should be long.", title="Length", type="user", scope="user", supersedes="answers")
    tab, axe, faults = open_view(), Axe(), []

    def check(name):
        expect(tab.locator("[aria-busy], .loading, [aria-disabled=true]")).to_have_count(0)
        for theme, width in (("light", 1200), ("dark", 360)):
            tab.emulate_media(color_scheme=theme, reduced_motion="reduce")
            tab.set_viewport_size({"width": width, "height": 800})
            assert tab.evaluate("document.documentElement.scrollWidth") == width, name
            found = axe.run(tab).response["violations"]
            serious = (each for each in found if each["impact"] in ("serious", "critical"))
            faults.extend((name, theme, each["id"], each["nodes"][0]["html"][:120]) for each in serious)

    for route, ready in {
        "search?q=staging+queue&archived=true": ".said",
        "new?text=Staging+runs+on+port+7443.": ".notice",
        "edit/staging": "textarea",
        "graph": "canvas",
        "context": ".listing",
        "told": ".offers",
        "suggestions": ".suggestion",
        f"conversation/{talk}": ".turn",
        "history": ".diff",
        "health": ".findings",
        "notes/staging": ".callout",
    }.items():
        go(tab, route)
        expect(tab.locator(ready).first).to_be_visible()
        check(route)
    press(tab, "Forget")
    check("a preview")
    accept(tab, "Forget")
    press(tab, "Sign out")
    expect(tab.get_by_label("Token")).to_be_visible()
    check("signing in")
    assert faults == []


def test_a_link_from_another_scope_is_followed_and_a_rename_says_that_it_remains(shop, open_view):
    shop.edit("staging", append="It runs the latest of the [[releases]].")
    assert "local:staging" in shop.move("releases", "cuts", scope="user", dry_run=True).warnings[0]
    assert shop.move("releases", scope="user", dry_run=True).warnings == []
    shop.remember("Tags are signed.", title="Signing", type="project", scope="project")
    assert "local:staging" in shop.merge("signing", "releases", dry_run=True).warnings[0]
    tab = open_view()
    go(tab, "notes/staging")
    tab.locator(".prose").get_by_role("link").click()
    expect(tab.locator(".mentions")).to_contain_text("In the local scope")
    press(tab, "Rename or move")
    tab.get_by_label("Name, with").fill("cuts")
    expect(tab.get_by_role("dialog")).to_contain_text("remain in other scopes, in local:staging")


def test_a_finding_in_an_index_opens_the_index_of_its_own_scope(shop, open_view):
    own, team = (Path(shop.show(id).path).with_name("MEMORY.md") for id in ("staging", "releases"))
    before = own.read_text(), team.read_text()
    team.write_text(f"{before[1]}\nSee [the rota](rota.md) too.\n")
    tab = open_view()
    go(tab, "health")
    press(tab, "Edit: project:MEMORY", "link")
    expect(area := tab.get_by_label("Markdown")).to_have_value(team.read_text())
    area.fill(before[1])
    press(tab, "Save")
    expect(tab.locator("article .scope")).to_have_text("project")
    assert (own.read_text(), team.read_text()) == before
    press(tab, "Undo")
    expect(tab.locator(".prose")).to_contain_text("rota")


def test_an_open_conversation_follows_its_log_and_a_purge(shop, home, open_view):
    log = write_log("claude-code", home, Path.cwd(), [("user", PNPM), ("assistant", "Done."), ("user", QUEUE)])
    settings.announce()
    tab = open_view()
    go(tab, f"conversation/{shop.recall('pnpm', conversations=True).conversations[0].id}")
    expect(tab.locator(".turn")).to_have_count(3)
    log.append([("assistant", "Noted."), ("user", "Now fix the build.")])
    expect(tab.locator(".turn").last).to_contain_text("Now fix the build.")
    shop.forget(shop.remember(QUEUE).id, purge=True)
    expect(tab.locator(".turns")).not_to_contain_text("polling")


def test_a_store_that_is_not_trusted_is_marked_and_neither_changed_nor_offered(tmp_path, monkeypatch, open_view):
    files = {f".agents/memory/{name}": text for name, text in facts(staging="Staging runs on port 8443.").items()}
    monkeypatch.chdir(clone := lay_out(tmp_path / "clone", files))
    for words in (["init", "-q"], ["remote", "add", "origin", "../upstream"], ["add", "."]):
        subprocess.run(["git", *words], check=True)
    before, tab = contents(clone / ".agents"), open_view()
    expect(tab.locator(".result")).to_contain_text("not trusted")
    tab.keyboard.type("staging")
    expect(tab.locator(".result:has(mark)")).to_contain_text("not trusted")
    for id in ("staging", "MEMORY"):
        go(tab, f"edit/{id}")
        press(tab, "Read it", "link")
        expect(tab.locator("article")).to_contain_text("memfold trust")
        expect(tab.locator(".bar button")).to_have_count(0)
        request = {"command": "save", "arguments": {"id": id, "base": "", "text": "Mine."}}
        send = "body => import('/static/api.js').then(api => api.post('viewer/apply', body)).catch(error => error.code)"
        assert tab.evaluate(send, request) == "untrusted"
    go(tab, "told")
    tab.get_by_label("Try a prompt").last.fill(PROMPT)
    press(tab, "Try it")
    expect(tab.locator(".outcome")).to_contain_text("No note would be offered")
    assert contents(clone / ".agents") == before
