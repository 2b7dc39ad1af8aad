"""Claude Code's memory: one fact a file, and one line of MEMORY.md a fact."""

import pytest
from support import ids, refused, said, text_of, texts

PORT = (
    "---\nname: staging-port\ndescription: Where staging listens\nmetadata:\n  type: project\n---\n\n"
    "Staging is on 8443.\n"
)
PORT_LINE = "- [Staging port](staging-port.md) — check before deploying\n"


def flat(name, type, body="Something lasting."):
    return f"---\nname: {name}\ndescription: About {name}\ntype: {type}\n---\n\n{body}\n"


def index_of(lines, hook="hook"):
    return "".join(f"- [Fact {number}](fact-{number}.md) — {hook}\n" for number in range(lines))


@pytest.fixture
def memory(memory_of):
    return memory_of({"MEMORY.md": PORT_LINE, "staging-port.md": PORT})


def test_remember_writes_the_note_and_one_index_line(memory_of, folder):
    memory_of({}, "claude").remember(
        "Test against a real database.",
        title="No mocks",
        description="Integration tests use Postgres",
        type="feedback",
        why="A mock hid a broken migration.",
        how="Start the test container first.",
    )
    assert texts(folder) == {
        "MEMORY.md": "- [No mocks](no-mocks.md) — Integration tests use Postgres\n",
        "no-mocks.md": "---\nname: no-mocks\ndescription: Integration tests use Postgres\n"
        "metadata:\n  type: feedback\n---\n\nTest against a real database.\n\n"
        "**Why:** A mock hid a broken migration.\n\n**How to apply:** Start the test container first.\n",
    }


@pytest.mark.parametrize("named", [{"name": "staging-port"}, {"name": "Staging_Port"}, {"title": "STAGING PORT"}])
def test_an_update_keeps_the_file_name_label_and_hook(memory, folder, named):
    assert memory.remember("Staging is on 9443.", **named).action == "updated"
    assert texts(folder) == {"MEMORY.md": PORT_LINE, "staging-port.md": PORT.replace("8443", "9443")}


def test_an_update_takes_a_new_label_and_hook(memory, folder):
    memory.remember("Staging is on 9443.", name="staging-port", title="Staging address", description="Host and port")
    assert texts(folder) == {
        "MEMORY.md": "- [Staging address](staging-port.md) — Host and port\n",
        "staging-port.md": PORT.replace("8443", "9443").replace("Where staging listens", "Host and port"),
    }


def test_an_update_keeps_why_and_how_until_given_new_ones(memory):
    memory.remember("Squash merges.", name="merging", why="Bisecting.", how="Use the button.")
    memory.remember("Rebase merges.", name="merging", how="Use the script.")
    assert memory.show("merging").body == (
        "\nRebase merges.\n\n**Why:** Bisecting.\n\n**How to apply:** Use the script.\n"
    )


def test_an_update_warns_when_the_kept_hook_gives_the_old_figure(memory_of):
    memory = memory_of({"MEMORY.md": "- [Port](staging-port.md) — it is 8443\n", "staging-port.md": PORT})
    assert "still says 8443" in said(memory.remember("Staging is on 9443.", title="Port"))


def test_forget_removes_the_note_and_its_line(memory, folder):
    memory.remember("Ana leads the team.", title="Team lead", type="user")
    memory.forget("team-lead")
    assert texts(folder) == {"MEMORY.md": PORT_LINE, "staging-port.md": PORT}


@pytest.mark.parametrize(
    ("text", "given", "asked_for"),
    [
        ("", {"type": "feedback"}, ["why", "how"]),
        ("", {"type": "project", "how": "In every reply."}, ["why"]),
        ("", {"type": "feedback", "why": "Time."}, ["how"]),
        ("", {"type": "Project", "name": "staging-port"}, ["why", "how"]),
        ("", {"type": "feedback", "supersedes": "staging-port", "why": "Time."}, ["how"]),
        ("\n\n**Why (March):** time.\n\n## How to apply\n\nAlways.", {"type": "feedback"}, []),
        ("", {"type": "user"}, []),
        ("", {}, []),
    ],
)
def test_feedback_or_a_project_fact_is_saved_with_a_warning_that_names_what_it_lacks(memory, text, given, asked_for):
    saved = memory.remember(f"Keep replies short.{text}", **given)
    assert saved.changed
    assert [name for name in ("why", "how") if f"with `{name}`" in said(saved)] == asked_for


def test_a_move_to_a_name_in_words_gives_a_slug(memory):
    assert memory.move("staging-port", "Test Port").id == memory.show("test-port").frontmatter["name"] == "test-port"


def test_an_unknown_type_is_refused_with_the_choices(memory, folder):
    with refused(folder, "unknown-type", "user, feedback, project, reference"):
        memory.remember("Something.", type="recipe")


class TestHeaderDialects:
    def test_flat_nested_and_absent_headers_are_all_read(self, memory_of):
        files = {
            "a.md": flat("a", "user"),
            "b.md": PORT,
            "c.md": "Only text.\n",
            "d.md": "---\ntype: user\nmetadata:\n  type: reference\n---\nBoth.\n",
        }
        assert [note.type for note in memory_of(files, "claude").list().notes] == ["user", "project", None, "reference"]

    @pytest.mark.parametrize("note", [PORT, flat("staging-port", "project")], ids=["nested", "flat"])
    def test_type_is_edited_where_it_is(self, memory_of, folder, note):
        memory_of({"MEMORY.md": PORT_LINE, "staging-port.md": note}).edit("staging-port", set="type=reference")
        assert text_of(folder / "staging-port.md") == note.replace("type: project", "type: reference")

    def test_a_flat_header_stays_flat_in_an_update(self, memory_of, folder):
        memory_of({"role.md": flat("role", "user")}, "claude").remember("Potter.", name="role", type="project")
        assert text_of(folder / "role.md") == flat("role", "project", "Potter.")

    def test_the_harness_own_fields_survive_an_update(self, memory_of, folder):
        note = PORT.replace("  type:", "  node_type: memory\n  originSessionId: 0a1b\n  type:")
        memory_of({"MEMORY.md": PORT_LINE, "staging-port.md": note}).remember("Staging is on 1.", name="staging-port")
        assert text_of(folder / "staging-port.md") == note.replace("8443", "1")


class TestHabits:
    @pytest.mark.parametrize("name", ["Day job", "day-job", "user role", "USER_ROLE", "who_ana_is"])
    def test_a_fact_is_matched_by_name_stem_or_label(self, memory_of, name):
        memory = memory_of(
            {"MEMORY.md": "- [Who Ana is](user_role.md) — job\n", "user_role.md": flat("Day job", "user")}
        )
        assert memory.remember("Ana is a potter.", title=name).id == "user_role"
        assert ids(memory.list().notes) == ["user_role"]

    def test_a_new_note_is_named_like_its_siblings(self, memory_of):
        memory = memory_of({"user_role.md": flat("a", "user"), "project_q3_plan.md": flat("b", "project")}, "claude")
        assert memory.remember("Use a real one.", title="No mocks", type="feedback").id == "feedback_no_mocks"
        assert memory.remember("Use Postgres.", title="No mocks", type="feedback").action == "updated"

    def test_a_new_line_goes_under_the_heading_for_its_type(self, memory_of, folder):
        top = "# Memory\n\nKeep this short.\n\n## Feedback\n- [Terse](terse.md) — few words\n"
        rest = "\n## Projects\n" + PORT_LINE + "\n<!-- reviewed in May -->\n"
        memory = memory_of({"MEMORY.md": top + rest, "staging-port.md": PORT, "terse.md": flat("terse", "feedback")})
        memory.remember("Ask first.", title="Asking", type="feedback")
        assert text_of(folder / "MEMORY.md") == top + "- [Asking](asking.md) — Ask first.\n" + rest
        memory.forget("asking")
        assert text_of(folder / "MEMORY.md") == top + rest

    @pytest.mark.parametrize(
        "line",
        [
            "* [{label}]({stem}.md) - {hook}\n",
            "- [{label}](./{stem}.md): {hook}\n",
            "- [[{stem}|{label}]] — {hook}\n",
            "- [{label}]({stem}.md) — {hook}\r\n",
        ],
    )
    def test_a_new_line_is_in_the_style_of_the_others(self, memory_of, folder, line):
        index = line.format(label="Staging", stem="staging-port", hook="the port")
        memory_of({"MEMORY.md": index, "staging-port.md": PORT}).remember("Ask first.", title="Ask twice")
        new = line.format(label="Ask twice", stem="ask-twice", hook="Ask first.")
        assert text_of(folder / "MEMORY.md") == index + new

    def test_brackets_and_line_breaks_make_one_working_line(self, memory_of, folder):
        index = "\ufeff# Memory\n\nBy hand.\n\n## Project\n" + PORT_LINE.rstrip()
        memory = memory_of({"MEMORY.md": index, "staging-port.md": PORT})
        memory.remember("Tick them.", title="Use [x] boxes", description="Line one\nline two")
        assert text_of(folder / "MEMORY.md").rstrip("\n") == (
            index + "\n- [Use \\[x\\] boxes](use-x-boxes.md) — Line one line two"
        )
        assert memory.context().included == ["staging-port", "use-x-boxes"]
        assert memory.show("use-x-boxes").title == "Use [x] boxes"

    def test_several_lines_for_one_note_are_aliases(self, memory_of, folder):
        index = "# Memory\n" + PORT_LINE + "- [TLS listener](staging-port.md) — same thing\n"
        memory = memory_of({"MEMORY.md": index, "staging-port.md": PORT})
        assert memory.remember("Staging is on 9443.", title="TLS listener").id == "staging-port"
        assert text_of(folder / "MEMORY.md") == index
        memory.forget("tls listener")
        assert texts(folder) == {"MEMORY.md": "# Memory\n"}

    def test_forget_leaves_prose_that_mentions_the_note(self, memory_of, folder):
        prose = "Read [the port note](staging-port.md) before a deploy.\n\n"
        memory_of({"MEMORY.md": prose + PORT_LINE, "staging-port.md": PORT}).forget("staging-port")
        assert text_of(folder / "MEMORY.md").rstrip() == prose.rstrip()

    def test_an_unlisted_note_is_found_and_gets_its_line_when_updated(self, memory_of, folder):
        memory = memory_of({"MEMORY.md": PORT_LINE, "staging-port.md": PORT, "role.md": flat("role", "user")})
        assert ids(memory.recall("lasting").hits) == ["role"]
        memory.remember("Potter.", name="role")
        assert text_of(folder / "MEMORY.md") == PORT_LINE + "- [role](role.md) — About role\n"


class TestCap:
    def test_the_last_line_that_fits_is_written(self, memory_of, folder):
        assert memory_of({"MEMORY.md": index_of(199)}).remember("Ask first.", title="Manners").warnings == []
        assert text_of(folder / "MEMORY.md") == index_of(199) + "- [Manners](manners.md) — Ask first.\n"

    @pytest.mark.parametrize(
        "index", [index_of(200), index_of(230), index_of(1, "🦉" * 12_480)], ids=["full", "overfull", "long"]
    )
    def test_a_full_index_never_costs_a_fact(self, memory_of, folder, index):
        memory = memory_of({"MEMORY.md": index})
        saved = memory.remember("Ask first.", title="Asking nicely")
        assert saved.changed == [str(folder / "asking-nicely.md")]
        assert "cap of 200 lines or 25,000 characters" in said(saved)
        assert "review" in said(saved)
        assert text_of(folder / "MEMORY.md") == index
        assert [hit.title for hit in memory.recall("ask").hits] == ["Asking nicely"]

    def test_the_header_and_comments_do_not_count(self, memory_of, folder):
        index = "---\nowner: ana\n---\n<!--\n" + "aside\n" * 20 + "-->\n" + index_of(199)
        memory_of({"MEMORY.md": index}).remember("Ask first.", title="Manners")
        assert text_of(folder / "MEMORY.md") == index + "- [Manners](manners.md) — Ask first.\n"

    def test_an_overfull_index_can_be_pruned(self, memory_of, folder):
        memory_of({"MEMORY.md": index_of(230) + PORT_LINE, "staging-port.md": PORT}).forget("staging-port")
        assert texts(folder) == {"MEMORY.md": index_of(230)}


class TestAwkwardIndex:
    def test_one_that_cannot_be_read_is_not_taken_for_empty(self, memory, folder, unprivileged_cli):
        (folder / "MEMORY.md").chmod(0o200)
        run = unprivileged_cli("remember", "Ask first.", "--store", folder, "--layout", "claude")
        (folder / "MEMORY.md").chmod(0o600)
        assert run.status == 1
        assert "MEMORY.md" in run.err
        assert texts(folder) == {"MEMORY.md": PORT_LINE, "staging-port.md": PORT}

    def test_one_that_cannot_be_read_does_not_make_the_store_plain(self, memory, folder, unprivileged_cli):
        (folder / "MEMORY.md").chmod(0o200)
        run = unprivileged_cli("remember", "Ask first.", "--store", folder)
        (folder / "MEMORY.md").chmod(0o600)
        assert run.status == 1
        assert texts(folder) == {"MEMORY.md": PORT_LINE, "staging-port.md": PORT}

    def test_a_symlink_stays_one(self, memory_of, folder):
        (folder / "MEMORY.md").symlink_to("menu.txt")
        memory_of({"menu.txt": PORT_LINE, "staging-port.md": PORT}).remember("Ask first.", title="Asking")
        assert (folder / "MEMORY.md").is_symlink()
        assert text_of(folder / "menu.txt") == PORT_LINE + "- [Asking](asking.md) — Ask first.\n"

    def test_a_symlink_out_of_the_store_is_refused_with_its_target(self, memory_of, folder, tmp_path):
        (tmp_path / "elsewhere.md").write_text(PORT_LINE)
        (folder / "MEMORY.md").symlink_to(tmp_path / "elsewhere.md")
        memory = memory_of({"staging-port.md": PORT})
        with refused(tmp_path, "outside-store", "elsewhere.md"):
            memory.remember("Ask first.")
