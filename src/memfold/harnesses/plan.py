"""Planning an install or uninstall, and running the plan."""

import os
import re
import subprocess
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.harnesses.claude_code import state_file
from memfold.harnesses.draft import Draft
from memfold.harnesses.edits import Edit, apply_edits, missing_folders
from memfold.harnesses.entries import has_entries, mentions_memfold
from memfold.harnesses.known import HARNESSES, scope_of, setup_of
from memfold.harnesses.launch import LOCAL_FLAGS, Launch
from memfold.harnesses.parts import NAME, IgnoreRules, Part, Server, SettingsEntry, Skill, WholeFile
from memfold.harnesses.receipts import RECEIPTS_FOLDER, Receipt, Receipts
from memfold.notices import warn
from memfold.secrets import redacted
from memfold.storage import disk, homes
from memfold.storage.disk import locked
from memfold.storage.git import run_git
from memfold.storage.repository import checkout_at
from memfold.storage.settings import real_path

# Matches a file with no real settings. Cursor's always has a version, and OpenCode adds its schema by itself.
_NO_SETTINGS = re.compile(r'\s*(?:\{\s*(?:"version": 1|"\$schema": "https://opencode\.ai/config\.json")?,?\s*\})?\s*')


# The settings of a server entry that may contain this machine's paths or a password.
_LOCAL_SETTINGS = ("env", "environment", "envFile", "cwd", *LOCAL_FLAGS)


class Plan:
    """The edits for one harness.

    `earlier` are the plans of the same command for other harnesses. They may share skills with this one, and in a dry
    run the files do not show what they did.
    """

    def __init__(self, harness: str, project: Path | None, earlier: Sequence["Plan"] = ()) -> None:
        self.harness, self.scope, self._project = harness, scope_of(project), project
        parts, steps = setup_of(harness, project)
        self.steps = list(steps)
        self._files: dict[Path, list[Part]] = {}
        edited = {edit.path for plan in earlier for edit in plan.edits}
        for part in parts:
            if not (isinstance(part, Skill) and real_path(part.path) in edited):
                self._files.setdefault(real_path(part.path), []).append(part)
        self._other_harnesses = HARNESSES.keys() - {harness, *(plan.harness for plan in earlier)}
        self.receipts = Receipts()
        self.edits: list[Edit] = []
        self.changed: list[str] = []
        self.diff = ""
        # After an uninstall, the harnesses that still use the skills.
        self.skills_kept_for: set[str] = set()

    def install(self, launch: Launch) -> None:
        becomes_shared = not launch.is_personal and self._is_ignored_by_git()
        for real, all_parts in self._files.items():
            parts = [part for part in all_parts if part.is_wanted(launch.is_personal)]
            if all(part.is_fallback for part in parts) and not mentions_memfold(real):
                continue
            draft = Draft(all_parts[0].path)
            if becomes_shared or not parts:
                _refuse_to_lose_or_share(all_parts, draft, is_moving=not parts)
            if not parts:  # the entries move between a project's shared files and its personal ones
                self._remove_parts(real, all_parts, draft)
            elif isinstance(parts[0], WholeFile) and self._was_customised(real, parts[0], draft):
                self._keep_customised(real, parts[0], draft, launch)
            else:
                self._add_parts(real, parts, draft, launch)

    def _is_ignored_by_git(self) -> bool:
        """Whether an earlier personal install added its rules to a .gitignore."""
        rules = (part for parts in self._files.values() for part in parts if isinstance(part, IgnoreRules))
        return any(mentions_memfold(part.path) and part.find(Draft(part.path)) for part in rules)

    def _keep_customised(self, real: Path, part: WholeFile, draft: Draft, launch: Launch) -> None:
        """Keep the user's edits, but update a plugin's command: the old one may name another store or a local path."""
        warn(
            "file-kept",
            f"kept {draft.path}, which differs from memfold's. To get memfold's, delete it and install again.",
        )
        part.update_command(draft, launch)
        if draft.diff_lines:
            if self._project and launch.is_personal:
                _require_untracked(self._project, real, draft)
            self._add_edit(Edit(real, draft.original, draft.content), draft)

    def _add_parts(self, real: Path, parts: Sequence[Part], draft: Draft, launch: Launch) -> None:
        added = [part for part in parts if not part.is_fallback or part.find(draft)]
        for part in added:
            if isinstance(part, Server) and part.cwd:
                part.earlier_cwd, self.receipts.cwds[real] = self.receipts.cwds.get(real), part.cwd
            part.add(draft, launch)
        project = self._project_of(draft.path)
        if project and launch.is_personal and any(part.has_command for part in added):
            _require_untracked(project, real, draft)
        if isinstance(parts[0], IgnoreRules) and draft.path.is_symlink():
            raise draft.error("is a symbolic link, which git does not follow", "Replace it with a file")
        if draft.diff_lines:
            without_memfold = self._without_memfold(real, parts, Draft(draft.path))
            receipt = Receipt.of(without_memfold, draft.content, _empty_containers(parts, draft, without_memfold))
            self.receipts.files[self._receipt_key(real, draft.path)] = receipt
            self.receipts.folders.update(missing_folders(real))
            # A harness may later store API keys in the user's settings file.
            is_private = isinstance(parts[0], SettingsEntry) and not project
            self._add_edit(Edit(real, draft.original, draft.content, 0o600 if is_private else None), draft)

    def uninstall(self) -> None:
        shared, keeps_plugin = self._shared_skills(), self._has_customised_plugin()
        for real, parts in self._files.items():
            if not (real.is_file() if isinstance(parts[0], WholeFile) else mentions_memfold(real)):
                self.receipts.files.pop(self._receipt_key(real, parts[0].path), None)
                continue
            draft = Draft(parts[0].path)
            if real in shared:
                self.skills_kept_for.update(shared[real])
            elif isinstance(parts[0], IgnoreRules) and keeps_plugin:
                warn("file-kept", f"kept {draft.path}, since the plugin that you edited has this machine's paths.")
            elif self._was_customised(real, parts[0], draft):
                warn(
                    "file-kept", f"kept {draft.path}, which differs from memfold's. Delete it if you no longer want it."
                )
            elif isinstance(parts[0], WholeFile) and draft.path.is_symlink():
                warn("file-kept", f"kept {draft.path}, which is a symbolic link. Delete it if you no longer want it.")
            else:
                self._remove_parts(real, parts, draft)

    def _has_customised_plugin(self) -> bool:
        plugins = ((real, part) for real, (part, *_) in self._files.items() if isinstance(part, WholeFile))
        return any(
            part.has_command and real.is_file() and self._was_customised(real, part, Draft(real))
            for real, part in plugins
        )

    def _remove_parts(self, real: Path, parts: Sequence[Part], draft: Draft) -> None:
        if (without_memfold := self._without_memfold(real, parts, draft)) != draft.original:
            self._add_edit(Edit(real, draft.original, without_memfold), draft)
        self.receipts.files.pop(self._receipt_key(real, draft.path), None)

    def _project_of(self, path: Path) -> Path | None:
        """Return the project, if this is one of its files and not one of the user's."""
        return self._project if self._project and path != state_file().absolute() else None

    def _receipt_key(self, real: Path, path: Path) -> Path:
        """Return a receipt's key.

        One user-level file can have entries for several projects, each with its own receipt.
        """
        return Path(f"{real}#{self._project}") if self._project and not self._project_of(path) else real

    def _was_customised(self, real: Path, part: Part, draft: Draft) -> bool:
        if not isinstance(part, WholeFile) or draft.original is None or part.is_as_shipped(draft):
            return False
        receipt = self.receipts.files.get(real)  # an earlier version of memfold shipped other text
        return not (receipt and receipt.matches(draft.original))

    def _without_memfold(self, real: Path, parts: Sequence[Part], draft: Draft) -> bytes | None:
        """Remove the parts from the draft. Return the file's new content, or None if it should be deleted."""
        receipt = self.receipts.files.get(self._receipt_key(real, draft.path))
        for part in parts:
            if part.find(draft):
                part.remove(draft, receipt.empty if receipt else [])
        if not draft.diff_lines:
            return draft.original
        if isinstance(parts[0], WholeFile):
            return None
        if receipt and receipt.matches(draft.original):
            return receipt.before(draft.original)
        existed = receipt.existed if receipt else draft.path.is_symlink()
        return None if not existed and _NO_SETTINGS.fullmatch(draft.text) else draft.content

    def _shared_skills(self) -> dict[Path, list[str]]:
        """Return the other installed harnesses that use each skill file."""
        readers: dict[Path, list[str]] = {}
        for other in self._other_harnesses:
            if has_entries(other, self._project):
                for part in setup_of(other, self._project).parts:
                    if isinstance(part, Skill):
                        readers.setdefault(real_path(part.path), []).append(other)
        return readers

    def _add_edit(self, edit: Edit, draft: Draft) -> None:
        # A cloned repository's symbolic links must not redirect a write to the user's other files.
        if (project := self._project_of(draft.path)) and not edit.path.is_relative_to(project):
            raise draft.error(f"links outside the project, to {edit.path}", "Use --scope user, or replace the link")
        self.edits.append(edit)
        self.changed.append(str(draft.path))
        old, new = (os.devnull if content is None else draft.path for content in (edit.before, edit.after))
        self.diff += redacted("\n".join([f"--- {old}", f"+++ {new}", *draft.diff_lines, ""]))

    def remove_emptied_folders(self) -> None:
        deleted = [edit.path for edit in self.edits if edit.after is None]
        for folder in sorted({folder for file in deleted for folder in file.parents}, reverse=True):
            is_own = folder.name.startswith(NAME) and folder.parent.name in ("skills", "extensions")
            if is_own or folder in self.receipts.folders:
                disk.remove_if_empty(folder)
        self.receipts.folders = set(filter(Path.is_dir, self.receipts.folders))


def _refuse_to_lose_or_share(parts: Sequence[Part], draft: Draft, *, is_moving: bool) -> None:
    """Protect what the user added to the server entry, when an install changes between personal and shared.

    If the entry moves to another file, the settings are not copied: a clone's `env` must not reach the user's own
    settings, nor the user's a shared file. If it stays, its file stops being ignored by git.
    """
    names = [name for part in parts if isinstance(part, Server) for name in part.user_settings(draft)]
    if at_risk := [name for name in names if is_moving or name in _LOCAL_SETTINGS]:
        risk = "would be lost when it moves to another file" if is_moving else "git could then commit"
        cause = f"has `{'`, `'.join(at_risk)}` in memfold's server entry, which {risk}"
        raise draft.error(cause, "Remove that from the entry")


def _require_untracked(project: Path, real: Path, draft: Draft) -> None:
    """Refuse a file that .gitignore cannot keep out of git."""
    if real != draft.path:
        cause = "is a link to a file that git may commit"
    elif (is_tracked := _is_tracked(project, real)) is None:
        cause = "may be tracked by git, which fails in this project (`git status` says why)"
    elif is_tracked:
        cause = "is tracked by git"
    else:
        return
    raise draft.error(
        f"{cause}, and the path of a store outside the project must not be committed",
        "Name a store inside the project, pass --unpin for none, or use --scope user,",
    )


def _is_tracked(project: Path, file: Path) -> bool | None:
    """Return None if git cannot say, as in a checkout that another user owns."""
    with suppress(OSError, subprocess.TimeoutExpired):
        folder = next(parent for parent in file.parents if parent.is_dir())  # it may be in a submodule
        listed = run_git(folder, "ls-files", "--", f":(literal){file.relative_to(folder).as_posix()}")
        if not listed.returncode:
            return bool(listed.stdout)
    return None if checkout_at(project) and file.exists() else False


def _empty_containers(parts: Sequence[Part], draft: Draft, without_memfold: bytes | None) -> list[list[str]]:
    if not isinstance(parts[0], SettingsEntry):
        return []
    before = Draft(draft.path)
    before.text = (without_memfold or b"").decode("utf-8-sig")
    return parts[0].settings(before).empty_containers()


def run_plan(
    harness: str, project: Path | None, action: Callable[[Plan], None], earlier: Sequence[Plan], *, dry_run: bool
) -> Plan:
    """Plan the action and apply it. Every file is read and checked before any is written."""

    def planned() -> Plan:
        plan = Plan(harness, project, earlier)
        action(plan)
        return plan

    plan = planned()
    if dry_run or not plan.edits:
        return plan
    with ExitStack() as stack:
        with suppress(OSError):  # a read-only home, which is reported below
            folder = homes.private_folder("state", RECEIPTS_FOLDER)
            stack.enter_context(locked(folder / "lock", timeout=30))
            plan = planned()  # another install may have run meanwhile
        apply_edits(plan.edits)
        plan.remove_emptied_folders()
        _save_receipts(plan.receipts)
    return plan


def _save_receipts(receipts: Receipts) -> None:
    try:
        before = receipts.path.read_bytes() if receipts.path.exists() else None
        if before != receipts.content:
            apply_edits([Edit(receipts.path, before, receipts.content, 0o600)])
    except (OSError, MemfoldError):
        warn(
            "no-receipt",
            f"{receipts.path} cannot be written, so uninstall may not restore the spacing around memfold's entries.",
        )
