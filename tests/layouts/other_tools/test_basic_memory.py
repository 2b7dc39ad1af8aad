"""A basic-memory project."""

import json
import subprocess

import pytest
from support import ids, lay_out, text_of

import memfold


def note(title, permalink, body):
    return f"---\ntitle: {title}\ntype: note\npermalink: {permalink}\n---\n\n{body}\n"


FIRING = note(
    "Firing",
    "kiln/firing",
    "- [method] Soak for ten minutes #glaze (from the manual)\n"
    "- relates_to [[Cone Chart]]\n"
    '- "based on" [[kiln/cone-chart]]\n'
    "- See memory://kiln/cone-chart. Or [the chart](memory://kiln/cone-chart), but not memory://kiln/*\n"
    "- requires [[kiln/cones]]\n"
    "- inspired_by [[Raku]]",
)
PROJECT = {"kiln/cones.md": note("Cone Chart", "kiln/cone-chart", "Cone six is 1222 °C."), "kiln/Firing.md": FIRING}


@pytest.fixture
def memory(memory_of):
    return memory_of(PROJECT)


def configure(home, **projects):
    lay_out(home, {".basic-memory/config.json": json.dumps({"projects": projects})})


def test_links_resolve_by_title_permalink_url_and_path_with_their_relations(memory):
    assert memory.where().layout == "basic-memory"
    assert [(each.relation, each.id) for each in memory.links("Firing").outgoing] == [
        ("relates_to", "kiln/cones"),
        ("based on", "kiln/cones"),
        (None, "kiln/cones"),
        (None, "kiln/cones"),
        ("requires", "kiln/cones"),
        ("inspired_by", None),
    ]
    assert ids(memory.links("kiln/cones").incoming) == ["kiln/Firing"]
    assert {memory.show(name).id for name in ("memory://kiln/cone-chart", "kiln/cone-chart", "Cone Chart")} == {
        "kiln/cones"
    }


def test_observations_are_found_and_a_forward_reference_is_no_warning(memory):
    assert ids(memory.recall("soak", tag="glaze").hits) == ["kiln/Firing"]
    assert [(each.code, each.level) for each in memory.lint().diagnostics] == [("unwritten-note", "info")]


def test_a_move_keeps_the_permalink_and_changes_only_the_links_by_path(memory, folder):
    memory.move("kiln/cones", "charts/heat")
    assert text_of(folder / "charts/heat.md") == PROJECT["kiln/cones.md"]
    assert text_of(folder / "kiln/Firing.md") == FIRING.replace("[[kiln/cones]]", "[[Cone Chart]]")


def test_a_merge_points_every_kind_of_link_at_the_kept_note(memory, folder):
    lay_out(folder, {"Heat work.md": note("Heat Work", "heat-work", "Time and temperature.")})
    memory.merge("Heat work", "kiln/cones")
    assert ids(memory.links("Firing").outgoing) == ["Heat work"] * 5 + [None]
    assert "See memory://heat-work. Or" in text_of(folder / "kiln/Firing.md")
    assert memory.show("Heat work").frontmatter["permalink"] == "heat-work"


def test_a_new_note_gets_a_permalink_of_its_own_which_no_update_changes(memory):
    saved = memory.remember("Colours by heat.", title="Colours", name="kiln/ConeChart")
    header = "---\ntitle: Colours\ntype: note\npermalink: kiln/cone-chart-1\ncreated: <today>\n---\n"
    assert text_of(saved.path).startswith(header)
    memory.move(saved.id, "colours")
    memory.remember("Colours by glow.", name="colours", overwrite=True)
    assert memory.show("colours").frontmatter["permalink"] == "kiln/cone-chart-1"


@pytest.mark.parametrize("entry", [str, lambda path: {"path": str(path), "mode": "local"}])
def test_a_configured_project_is_found_from_inside_and_with_all(home, folder, monkeypatch, entry):
    configure(home, Studio=entry(lay_out(folder, PROJECT)), gone=entry(folder / "gone"), everything=entry(home))
    with memfold.open() as memory:
        assert [hit.title for hit in memory.recall("soak", all=True).hits] == ["Firing"]
    monkeypatch.chdir(folder / "kiln")
    with memfold.open() as memory:
        assert memory.show("memory://studio/kiln/cone-chart").title == "Cone Chart"
        assert (
            memory.show(memory.remember("Crème brûlée glaze.", title="Crème").id).frontmatter["permalink"]
            == "kiln/creme"
        )


def test_a_link_may_leave_out_the_project_of_a_permalink(memory_of):
    memory = memory_of({"a.md": note("A", "main/kiln/first", "Text."), "b.md": note("B", "main/b", "[[kiln/first]]")})
    assert ids(memory.links("b").outgoing) == ["a"]


def test_typed_notes_beside_an_index_are_still_a_project(memory_of):
    assert memory_of(PROJECT | {"index.md": note("Index", "index", "[[Firing]]")}).where().layout == "basic-memory"


@pytest.mark.parametrize(
    "files",
    [
        {"post.md": note("A post", "/2026/post/", "A static site's page.")},
        {"page.md": note("A page", "page", "Published from Obsidian."), ".obsidian/app.json": "{}"},
        {"stray.md": note("Stray", "stray", "One among others."), "a.md": "A.\n", "b.md": "B.\n"},
        PROJECT | {".memfold.toml": 'layout = "plain"\n'},
    ],
)
def test_other_folders_with_permalinks_stay_plain(memory_of, files):
    assert memory_of(files).where().layout == "plain"


def test_settings_that_cannot_be_read_stop_nothing(home, memory):
    lay_out(home, {".basic-memory/config.json": '{"projects": '})
    assert ids(memory.recall("soak").hits) == ["kiln/Firing"]


def test_a_project_that_a_team_shares_does_not_take_facts_by_default(home, folder, monkeypatch):
    configure(home, team=str(lay_out(folder, PROJECT)))
    monkeypatch.chdir(folder)
    for arguments in (["init"], ["add", "."], ["remote", "add", "origin", "../elsewhere"]):
        subprocess.run(["git", *arguments], check=True, capture_output=True)
    with memfold.open() as memory:
        assert memory.remember("My pay review is in May.").scope == "local"


def test_a_new_permalink_has_the_projects_name_only_if_its_neighbours_do(memory, home, folder):
    configure(home, main=str(folder))
    assert "permalink: kiln/soak\n" in text_of(memory.remember("Ten minutes.", title="Soak").path)
    lay_out(folder, {f"{number}.md": note(number, f"main/{number}", "") for number in range(4)})
    assert "permalink: main/kiln/cool\n" in text_of(memory.remember("Slowly.", title="Cool", name="kiln/cool").path)


def test_an_export_turns_urls_into_standard_links(memory_of, tmp_path):
    forms = "[[memory://kiln/cone-chart|it]] <memory://kiln/cone-chart> memory://none\n\n[c]: memory://kiln/cone-chart"
    memory_of(PROJECT | {"more.md": note("More", "more", forms)}).export_okf(
        output=tmp_path / "out", visibility="private"
    )
    link = "[kiln/cone-chart](cones.md)"
    assert f"See {link}. Or [the chart](cones.md), but not memory://kiln/*" in text_of(tmp_path / "out/kiln/Firing.md")
    assert text_of(tmp_path / "out/more.md").endswith(
        "[it](kiln/cones.md) [kiln/cone-chart](kiln/cones.md) memory://none\n\n[c]: kiln/cones.md\n"
    )


@pytest.mark.parametrize("way", ["edit", "remember"])
def test_a_title_from_the_first_words_stays_when_they_change_since_links_use_it(memory, way):
    id = memory.remember("Raku: cone 6.5.").id
    linking = memory.remember("See [[Raku: cone 6.5]].", title="Other").id
    if way == "edit":
        done = memory.edit(id, replace=["6.5.", "7."])
    else:
        done = memory.remember("Raku: cone 7.", name=id, overwrite=True)
    assert [each.id for each in memory.links(linking).outgoing] == [id]
    assert (memory.show(id).title, "outdated-summary" in done.warning_codes) == ("Raku: cone 6.5", True)
