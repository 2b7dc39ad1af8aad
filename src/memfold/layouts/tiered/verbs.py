"""How writes differ in tiered memory, where a fact's type and scope choose its tier and small facts are entries."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping

from memfold.catalog.tables import NameKind
from memfold.errors import MemfoldError, UsageError
from memfold.layout import naming
from memfold.layout.planner import Fact
from memfold.layouts.tiered import SHARED, entry_files, entry_verbs
from memfold.layouts.tiered.purge import erase, unlink_note
from memfold.layouts.tiered.workspace import FOLDERS, Week, is_daily, is_memory, workspace_of
from memfold.markdown.conflicts import resolves_conflict
from memfold.markdown.dates import read_day
from memfold.markdown.entries import render_entry
from memfold.markdown.header import Value
from memfold.markdown.index_file import as_wiki_label
from memfold.markdown.names import note_id, stem_of
from memfold.markdown.note import Note
from memfold.notes.forget import drop_pointers
from memfold.notes.sharing import is_shared, would_unshare
from memfold.notes.verbs import Verbs
from memfold.notices import warn
from memfold.search.repeats.same_text import is_same_text
from memfold.store.transaction import Outcome

_KINDS = ("fact", "state", *FOLDERS)
_SCOPES = ("local", "shared", "both")

# The start of an entry that only links to a shared note.
_POINTER = "Uphold "
_PURPOSES = {
    "map": "where things are",
    "spec": "formal specifications",
    "domain": "what stays true of a subject",
    "decision": "what was decided, and why",
    "research": "what was found out",
    "operation": "how things are done",
    "daily": "one note a day, only ever added to",
    "weekly": "one synthesis a week",
    "archive": "detail that no longer needs to be at hand",
}


def _checked_kind(name: str | None) -> str:
    kind = (name or "fact").lower()
    if (kind := kind if kind in _KINDS else kind.removesuffix("s")) not in _KINDS:
        raise UsageError("unknown-type", f"this layout has no type `{name}`. Choose one of: {', '.join(_KINDS)}.")
    return kind


class TieredVerbs(Verbs):
    def initialise(self, language: str | None = None) -> None:
        super().initialise(language)
        tx, workspace = self.tx, workspace_of(self.tx)
        pages = {workspace.memory: entry_files.BLANK}
        if not workspace.is_flat:
            shared = tx.scope.reach.only[-1].rstrip("/")
            tx.change.new_folders += [*map(workspace.folder, FOLDERS), shared]
            folders = "".join(f"- `{workspace.folder(kind)}/`: {purpose}\n" for kind, purpose in _PURPOSES.items())
            pages[workspace.home] = (
                f"# Home\n\nStart with [[{note_id(workspace.memory)}]]. The rest is kept by kind:\n\n{folders}"
            )
        for path, text in pages.items():
            if not tx.change.exists(path):
                tx.change.write(path, text)

    def remember(self, fact: Fact, *, overwrite: bool, reason: str | None, supersedes: Note | None) -> Outcome:
        kind = _checked_kind(fact.type or (supersedes.field("type") if supersedes else None))
        scope = (fact.scope or "local").lower()
        if scope not in _SCOPES:
            raise UsageError("bad-usage", f"there is no scope `{fact.scope}`. Choose one of: {', '.join(_SCOPES)}.")
        if scope != "local":
            self._require_shareable(kind)
        elif supersedes and is_shared(self.tx.scope, supersedes.path):
            cause = f"other agents share `{supersedes.id}`, so its successor must be shared too"
            raise UsageError("bad-usage", f"{cause}. Use `memfold remember --scope shared`.")
        elif outcome := self._save_as_entry(fact, kind, supersedes, overwrite=overwrite):
            return outcome
        if fact.section and scope != "both":
            raise UsageError("bad-usage", f"--section is for entries, but a `{kind}` is saved as a note here.")
        if fact.name and "/" in naming.checked_id(fact.name):
            raise MemfoldError("bad-name", "--type chooses the folder here. Remove the folder from --name.")
        fact = fact._replace(type=kind, scope=scope)
        duplicate = None if supersedes else self._find_duplicate(fact)
        outcome = duplicate or super().remember(fact, overwrite=overwrite, reason=reason, supersedes=supersedes)
        if scope == "both":  # the note is shared, and MEMORY.md links to it
            entry_files.promote(self.tx, Fact(f"{self._pointer_to(outcome.path)}."), "fact", fact.section)
        return outcome

    def _pointer_to(self, path: str) -> str:
        label = as_wiki_label(self.tx.title_of(self.tx.change.note(path)))
        return f"{_POINTER}{self.tx.planner.reference_to(path).removesuffix(']]')}|{label}]]"

    def after_superseding(self, old: str, new: str) -> None:
        """Point the `Uphold` entries for the old note at the new one."""
        tx, memory = self.tx, workspace_of(self.tx).memory
        before, pointer = tx.change.text(memory) or "", self._pointer_to(new)
        if pointer in before:
            drop_pointers(tx, old, [memory], prefix=_POINTER)
            return
        opening = re.escape(_POINTER + tx.planner.reference_to(old).removesuffix("]]"))
        after = re.sub(rf"{opening}(?:\|[^\]\n]*)?\]\]", lambda _: pointer, before)
        if after != before:
            entry_files.save(tx, before, after)

    def _find_duplicate(self, fact: Fact) -> Outcome | None:
        """Find a note with the same text, for a fact that has no other fields. Checkpoints often repeat those."""
        tx = self.tx
        if fact != Fact(fact.text, type=fact.type, scope=fact.scope, section=fact.section):
            return None
        for row in tx.tables.named(str(fact.completed().title), [NameKind.TITLE], tx.ended()):
            if tx.planner.may_update(row.path, fact) and is_same_text(tx.change.note(row.path).body, fact.text):
                return Outcome(row.path, "unchanged")
        return None

    def _require_shareable(self, kind: str) -> None:
        if kind in ("state", "daily", "weekly", "archive", "home"):
            message = (
                f"`{kind}` is temporary or specific to this agent, so it stays local. Share a fact, decision or domain."
            )
            raise MemfoldError("not-shareable", message)
        if not workspace_of(self.tx).shared:
            message = f"there is no shared folder. Create {SHARED}/ in or beside the workspace, or configure one."
            raise MemfoldError("no-shared-folder", message)

    def _save_as_entry(self, fact: Fact, kind: str, supersedes: Note | None, *, overwrite: bool) -> Outcome | None:
        """Save a fact as an entry. Return None if facts of this kind are saved as notes."""
        tx = self.tx
        is_entry = kind in ("fact", "state", "daily", "weekly") or (workspace_of(tx).is_flat and kind != "archive")
        if not is_entry:
            return None
        if supersedes:
            message = (
                f"`{supersedes.id}` is a note, but this would be an entry. Give a --type that creates a note,"
                f" or save it with `memfold remember`, and then run `memfold edit NEW --supersedes {supersedes.id}`."
            )
            raise UsageError("bad-usage", message)
        if kind == "daily":
            return entry_files.append_today(tx, entry_files.text_of(fact), fact.section, entry_files.key_of(fact))
        if kind == "weekly":
            week, entry = Week.of(tx.today), render_entry(entry_files.text_of(fact))
            return entry_files.append(tx, workspace_of(tx).weekly(week), entry, f"Week {week}", fact.section)
        return entry_files.promote(tx, fact, kind, fact.section, overwrite=overwrite)

    def edit(self, note: Note, text: str, reason: str) -> None:
        if is_memory(note.path):
            entry_files.save(self.tx, note.text, text)
        elif not is_daily(note.path):
            super().edit(note, text, reason)
        elif _keeps_every_line(note.text, text) or resolves_conflict(note.text, text):
            self.tx.change.write(note.path, text, shared=True)
        else:
            advice = "Use --append, or edit or forget one entry by its id."
            raise MemfoldError("append-only", f"`{note.id}` is a daily note, which is append-only. {advice}")

    def edit_entry(
        self, note: Note, key: str, reword: Callable[[str], str], fields: Mapping[str, Value], reason: str | None
    ) -> Outcome:
        return entry_verbs.edit(self.tx, note, key, reword, fields, reason)

    def forget_entry(self, note: Note, key: str, reason: str) -> Outcome:
        return entry_verbs.forget(self.tx, note, key, reason)

    def supersede_entry(self, note: Note, key: str, save_successor: Callable[[str], Outcome]) -> Outcome:
        return entry_verbs.supersede(self.tx, note, key, save_successor)

    def purge_entry(self, note: Note, key: str | None, earlier: Iterable[str], touched: Collection[str]) -> None:
        erase(self.tx, note, key, earlier, touched)

    def _require_one_fact(self, path: str, action: str) -> None:
        is_archived_day = is_daily(f"memory/{stem_of(path)}.md") and self.tx.reading.is_archived(path)
        if self.tx.reading.has_entries(path) or is_archived_day:
            advice = "Give the id of one entry, which `memfold recall` shows."
            message = f"{path} holds many facts, so it cannot be {action} as a whole. {advice}"
            raise MemfoldError("many-facts", message)

    def forget(self, note: Note, reason: str) -> Outcome:
        tx = self.tx
        self._require_one_fact(note.path, "forgotten")
        if is_shared(tx.scope, note.path):
            warn(
                "shared-note-removed",
                "other agents share this note, so they lose it too. To restore it, run `memfold undo` here.",
            )
        drop_pointers(tx, note.path, [workspace_of(tx).memory], prefix=_POINTER)
        return super().forget(note, reason)

    def purge(self, path: str) -> None:
        self._require_one_fact(path, "purged")
        drop_pointers(self.tx, path, prefix=_POINTER)
        unlink_note(self.tx, path)
        super().purge(path)

    def move(self, note: Note, new_id: str, reason: str | None) -> Outcome:
        tx = self.tx
        if is_memory(note.path):
            self._require_one_fact(note.path, "moved")
        is_dated = is_daily(note.path) and read_day(note.stem[:10])
        if is_dated and not new_id.endswith("/") and not stem_of(new_id).startswith(note.stem[:10]):
            raise MemfoldError("append-only", f"a daily note keeps its date. Start the new name with {note.stem[:10]}.")
        outcome = super().move(note, new_id, reason)
        if would_unshare(tx.scope, note.path, outcome.path):
            warn(
                "shared-note-removed",
                "other agents share this note, so they lose it. To restore it, run `memfold undo` here.",
            )
        elif is_shared(tx.scope, note.path) and outcome.path != note.path:
            warn(
                "links-remain",
                f"other agents' links to this note are not rewritten. They should now be `{outcome.id.lstrip('./')}`.",
            )
        return outcome


def _keeps_every_line(before: str, after: str) -> bool:
    """Tell whether `after` still has every line of `before`, in the same order."""
    remaining = iter(after.splitlines())
    return all(line in remaining for line in before.splitlines())
