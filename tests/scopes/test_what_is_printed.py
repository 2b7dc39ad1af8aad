"""What the command line says about scopes."""

import shlex

import pytest

REMINDER = "once you commit and push it"


def test_a_write_to_the_project_scope_says_how_others_get_it(memory, cli):
    assert REMINDER not in cli("move", "staging", "--scope", "project", "--dry-run").out
    assert REMINDER in cli("move", "staging", "--scope", "project").out
    assert REMINDER not in cli("move", "staging", "--scope", "project").out
    assert REMINDER in cli("remember", "The kiln is electric.", "--scope", "project").out
    assert REMINDER not in cli("remember", "My desk is by the window.").out


@pytest.mark.parametrize("words", [["list"], ["recall", "launch"]])
def test_a_type_with_the_name_of_a_scope_is_called_a_type(memory, cli, words):
    memory.remember("The launch is in spring.", type="project")
    assert "type project" in cli(*words).out


@pytest.mark.parametrize("fix", [False, True])
def test_lint_accepts_a_wikilink_into_another_scope(memory, fix):
    memory.remember("Deploys follow [[releases]], [[answers]] and [[rollbacks]].", name="deploys")
    [finding] = memory.lint(code=["unwritten-note", "broken-link"], fix=fix).diagnostics
    assert "`rollbacks`" in finding.message


def test_two_successors_from_a_git_merge_get_a_command_for_each_choice(memory, code, shop, cli):
    code.commit(shop)
    for branch in ("green", "blue"):
        code.git(shop, "checkout", "-b", branch, "main")
        memory.remember(f"Releases are cut from {branch}.", name=branch, scope="project", supersedes="releases")
        code.commit(shop)
    code.git(shop, "merge", "-X", "ours", "green")
    memory.trust()
    out = cli("review", "--code", "two-successors").out
    lines = [line.strip() for line in out.splitlines()]
    assert "sync" not in out.replace(str(shop), "")
    assert lines[2:7:2] == ["to keep only the first:", "to keep only this one:", "to keep the text of both:"]
    cli.json(*shlex.split(lines[3])[1:])
    assert memory.review(code="two-successors").diagnostics == []
