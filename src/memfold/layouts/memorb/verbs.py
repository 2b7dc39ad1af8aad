"""How `init`, `remember`, `move` and `forget` differ in a memOrb vault."""

from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.layout.planner import Fact
from memfold.layouts.memorb import glossary, journal, places, wording
from memfold.layouts.memorb.moves import archive, folder_moves, moves_for, require_movable
from memfold.layouts.memorb.pages import add_to_journal, free_path, language_of, localise, render_sections
from memfold.layouts.memorb.placement import require_island_name, require_proper_place
from memfold.layouts.memorb.wording import Phrase
from memfold.markdown.header import render_header
from memfold.markdown.names import folder_of, stem_of
from memfold.markdown.note import Note
from memfold.notes.forget import drop_pointers
from memfold.notes.verbs import Verbs
from memfold.store.transaction import Outcome

# The types of capture that have their own kind of journal entry.
_JOURNAL_KINDS: dict[str, journal.Kind] = {"decision": "decision", "query": "query"}


class MemorbVerbs(Verbs):
    def initialise(self, language: str | None = None) -> None:
        tx = self.tx
        language = wording.language_named(language) if language else language_of(tx)
        folders = (places.CORE, places.BELIEF, places.ORBTRACK, places.ISLANDS, *places.SHELVES.values())
        tx.change.new_folders += folders
        pages = {
            f"{places.TEMPLATES}/{name} Template.md": self._template(name, language) for name in wording.TEMPLATE_FIELDS
        }
        for path in places.STARTUP_PAGES:
            kind, title = stem_of(path), localise(tx, wording.TITLES[stem_of(path)], language)
            header = render_header({"title": title, "type": kind, "updated": tx.today.isoformat()})
            body = f"\n{glossary.TABLE}" if kind == "glossary" else render_sections(tx, kind, language=language)
            pages[path] = f"{header}\n# {title}\n{body}"
        for path, text in (pages | {journal.PATH: journal.blank(tx.today)}).items():
            if not tx.change.exists(path):
                tx.change.write(path, text, shared=path == journal.PATH)

    def _template(self, name: str, language: str) -> str:
        kind, kind_fields = wording.TEMPLATE_FIELDS[name]
        if kind in places.SHELVES:
            fields = (
                f'name: "{{Name}}"\ntype: {kind}\ntags: [{kind}]\nstatus: active\n{kind_fields}aliases: ["{{Name}}"]\n'
            )
            fields += "orb_emotions: []\nrecall_count: 0\nlast_recalled: null\n"
            fields += 'created: "{YYYY-MM-DD}"\nupdated: "{YYYY-MM-DD}"\n'
        elif kind in ("core", "belief"):
            fields = f'formed_at: "{{YYYY-MM-DD}}"\norb_type: {kind}\n' + (kind_fields or "orb_emotions: []\n")
        else:
            fields = f'type: {kind}\nupdated: "{{YYYY-MM-DD}}"\n'
        return f'---\ntitle: "{{Name}}"\n{fields}---\n\n# {{Name}}\n{render_sections(self.tx, kind, language=language)}'

    def remember(self, fact: Fact, *, overwrite: bool, reason: str | None, supersedes: Note | None) -> Outcome:
        tx = self.tx
        if "/" in naming.checked_id(fact.name or "orb"):
            message = "every capture goes to OrbTrack. Remove the folder from --name, and triage it afterwards."
            raise MemfoldError("bad-name", message)
        if overwrite:
            message = "every capture is a new event, so none is overwritten. Use `memfold edit` to correct an orb."
            raise MemfoldError("bad-usage", message)
        title = str(fact.completed().title)
        name = f"{tx.now.astimezone():%Y-%m-%d-%H%M}-{places.title_stem(fact.name or title)}"
        name = stem_of(free_path(tx, places.ORBTRACK, name))
        source = f"\n\n{localise(tx, wording.SOURCE)}: {fact.source}" if fact.source else ""
        fact = fact._replace(text=fact.text.rstrip() + source, name=name, title=title)
        outcome = super().remember(fact, overwrite=False, reason=None, supersedes=supersedes)
        # The journal records that an orb was captured, but not its text.
        remark = reason or localise(tx, Phrase("收進 OrbTrack", "captured in OrbTrack"))
        kind = _JOURNAL_KINDS.get((fact.type or "").lower(), "ingest")
        add_to_journal(tx, kind, title, [outcome.path], remark, fact.cue)
        return outcome

    def move(self, note: Note, new_id: str, reason: str | None) -> Outcome:
        tx = self.tx
        require_movable(tx, note)
        if places.is_in(new_id, places.TEMPLATES):
            raise MemfoldError("wrong-place", "Templates holds only templates. Choose an island or a shelf.")
        outcome = super().move(note, new_id, reason)
        if places.is_in(note.path, places.DUMP) and not places.is_in(outcome.path, places.DUMP):
            tx.change.write(outcome.path, tx.without_fields(tx.change.note(outcome.path), ["archived_at"]))
            tx.set_fields(outcome.path, {"status": "active"})
        return outcome

    def forget(self, note: Note, reason: str) -> Outcome:
        tx = self.tx
        path = archive(tx, note)
        origin = note.id.removeprefix(f"{places.ROOT}/")
        add_to_journal(tx, "archive", tx.title_of(note), [path], f"{reason} ({origin})")
        return Outcome(path, "archived")

    def purge(self, path: str) -> None:
        tx = self.tx
        if path in places.STARTUP_PAGES or (stem_of(path) == places.MOC and tx.tables.paths_in(folder_of(path))[1:]):
            advice = "Revoke the secret, and remove it with `memfold edit`."
            raise MemfoldError("reserved", f"{path} cannot be deleted. {advice}")
        drop_pointers(tx, path)
        attachments = folder_moves(tx, folder_of(path), "") if places.is_bundle(path) else {}
        super().purge(path)
        for file in filter(tx.change.exists, attachments):
            tx.change.delete(file)

    def moves_for(self, path: str, new: str) -> dict[str, str]:
        if stem_of(path) == places.MOC:
            require_island_name(path, new)
        moves = moves_for(self.tx, path, new)
        if stem_of(path) != places.MOC and self.tx.planner.may_change(new):
            require_proper_place(self.tx, self.tx.change.note(path), moves[path])
        return moves
