"""With no store named, memfold uses the folder that Claude Code reads for this project."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import contents, lay_out, said

import memfold


def slug(path):
    return re.sub("[^A-Za-z0-9]", "-", str(path))


def git(*words):
    subprocess.run(["git", "-c", "user.name=Ana", "-c", "user.email=ana@example.test", *words], check=True)


def setting(folder):
    return json.dumps({"autoMemoryDirectory": str(folder)})


@pytest.fixture
def found_from(monkeypatch):
    def find(folder):
        folder.mkdir(parents=True, exist_ok=True)
        monkeypatch.chdir(folder)
        return Path(memfold.open().where().path)

    return find


def test_the_folder_is_made_by_the_first_write_and_not_by_a_read(home):
    expected = home / ".claude" / "projects" / slug(Path.cwd()) / "memory"
    with memfold.open() as memory:
        where = memory.where()
        assert (where.path, where.layout, where.exists) == (str(expected), "claude", False)
        assert "no memory yet" in said(memory.recall("kiln"))
        assert list(home.iterdir()) == []
        memory.remember("The kiln is electric.", title="Kiln")
    assert sorted(contents(expected)) == ["MEMORY.md", "kiln.md"]


@pytest.mark.parametrize(
    ("project", "ending"),
    [
        ("my_app/.web", "-my-app--web"),
        ("shop-api", "-shop-api"),
        ("shop/api", "-shop-api"),
        ("甲", "--"),
        ("乙", "--"),
        ("a🦉", "-a--"),
        ("cafe\u0301", "-caf-"),
    ],
)
def test_each_utf16_unit_that_is_not_a_letter_or_digit_becomes_a_dash(found_from, folder, project, ending):
    assert found_from(folder / project).parent.name == slug(folder) + ending


def test_a_project_reached_by_a_symlink_goes_by_its_real_path(found_from, folder, tmp_path):
    (tmp_path / "shortcut").symlink_to(folder)
    assert found_from(tmp_path / "shortcut").parent.name == slug(folder)


def test_a_long_slug_is_cut_and_ends_in_a_hash_of_the_path(found_from, folder):
    def java_hash(text):
        value = sum(ord(letter) * 31**power for power, letter in enumerate(reversed(text)))
        return abs((value + 2**31) % 2**32 - 2**31)

    assert java_hash("/" + "a" * 250) == int("feo44x", 36)
    project = folder / ("a" * 250)
    name = found_from(project).parent.name
    assert name[:201] == slug(project)[:200] + "-"
    assert int(name[201:], 36) == java_hash(str(project))


def test_projects_whose_slugs_start_alike_keep_their_own_notes(found_from, folder):
    first, second = (folder / ("a" * 210) / name for name in ("shop", "kiln"))
    found_from(first)
    with memfold.open() as memory:
        memory.remember("The till opens at nine.", title="Till")
    assert found_from(first) != found_from(second)
    with memfold.open() as memory:
        assert memory.recall("till").hits == []


@pytest.mark.parametrize("relative", [False, True])
def test_a_copy_of_a_worktree_is_a_project_of_its_own(found_from, folder, relative):
    git("init", "-q", folder / "shop")
    git("-C", folder / "shop", "commit", "-q", "--allow-empty", "-m", "Start")
    git("-C", folder / "shop", "worktree", "add", "-q", folder / "hotfix")
    if relative:  # as `git worktree add --relative-paths` writes them
        (folder / "hotfix/.git").write_text("gitdir: ../shop/.git/worktrees/hotfix\n")
        (folder / "shop/.git/worktrees/hotfix/gitdir").write_text("../../../../hotfix/.git\n")
    shutil.copytree(folder / "hotfix", folder / "copy")
    assert found_from(folder / "hotfix").parent.name == slug(folder / "shop")
    assert found_from(folder / "copy" / "src").parent.name == slug(folder / "copy")


def test_subfolders_and_worktrees_share_the_repositorys_memory(found_from, folder, home):
    shop = folder / "shop"
    git("init", "-q", shop)
    git("-C", shop, "commit", "-q", "--allow-empty", "-m", "Start")
    git("-C", shop, "worktree", "add", "-q", folder / "hotfix")
    for place in (shop, shop / "src" / "api", folder / "hotfix", folder / "hotfix" / "docs"):
        assert found_from(place) == home / ".claude" / "projects" / slug(shop) / "memory"


def test_another_profile_is_chosen_by_its_variable(found_from, folder, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / ".claude-work"))
    assert found_from(folder) == home / ".claude-work" / "projects" / slug(folder) / "memory"


def test_a_project_name_counts_only_if_valid_and_beside_a_profile(found_from, folder, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "shop")
    assert found_from(folder).parent.name == slug(folder)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "profile"))
    assert found_from(folder) == home / "profile" / "projects" / "shop" / "memory"
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "../shop")
    assert found_from(folder).parent.name == slug(folder)


def test_the_users_settings_can_name_the_folder(found_from, folder, home):
    lay_out(home, {".claude/settings.json": setting("~/brain")})
    assert found_from(folder) == home / "brain"


@pytest.mark.parametrize("settings", [setting("relative/brain"), '{"autoMemoryDirectory": 7}', "{broken", "[]"])
def test_unusable_settings_are_passed_over(found_from, folder, home, settings):
    lay_out(home, {".claude/settings.json": settings})
    assert found_from(folder).parent.name == slug(folder)


def test_a_projects_settings_count_once_it_is_trusted_and_local_ones_first(found_from, folder, home):
    lay_out(home, {".claude/settings.json": setting("~/mine")})
    lay_out(folder, {".claude/settings.json": setting("~/team")})
    assert found_from(folder) == home / "mine"
    lay_out(home, {".claude.json": json.dumps({"projects": {str(folder): {"hasTrustDialogAccepted": True}}})})
    assert found_from(folder) == home / "team"
    lay_out(folder, {".claude/settings.local.json": setting("~/local")})
    assert found_from(folder) == home / "local"


def test_an_untrusted_projects_setting_is_not_ignored_in_silence(folder, cli):
    lay_out(folder, {".claude/settings.json": setting("~/team")})
    assert "until you trust that folder" in cli("where", cwd=folder).err
