"""What memOrb does differently when it starts a vault, or saves, moves or forgets an orb."""

from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.layout.planner import Fact
from memfold.layouts.memorb import glossary, journal, places, wording
from memfold.layouts.memorb.moves import archive, folder_moves, moves_for, require_movable
from memfold.layouts.memorb.pages import add_to_journal, free_path, language_of, page_sections, say
from memfold.layouts.memorb.wording import Words
from memfold.markdown.header import render_header
from memfold.markdown.names import folder_of, stem_of
from memfold.markdown.note import Note
from memfold.notes import forget as forgetting
from memfold.notes.verbs import Verbs
from memfold.store.transaction import Outcome


class MemorbVerbs(Verbs):
    def initialise(self, language: str | None = None) -> None:
        language = wording.language_named(language) if language else language_of(self.tx)
        folders = (places.CORE, places.BELIEF, places.ORBTRACK, places.ISLANDS, *places.SHELVES.values())
        self.tx.change.new_folders += folders
        pages = {
            f"{places.TEMPLATES}/{name} Template.md": self._template(name, language) for name in wording.TEMPLATE_FIELDS
        }
        for path in places.FIXED:
            kind, title = stem_of(path), say(self.tx, wording.TITLES[stem_of(path)], language)
            header = render_header({"title": title, "type": kind, "updated": self.tx.today.isoformat()})
            body = f"\n{glossary.TABLE}" if kind == "glossary" else page_sections(self.tx, kind, language=language)
            pages[path] = f"{header}\n# {title}\n{body}"
        for path, text in (pages | {journal.PATH: journal.blank(self.tx.today)}).items():
            if not self.tx.change.exists(path):
                self.tx.change.write(path, text, shared=path == journal.PATH)

    def _template(self, name: str, language: str) -> str:
        kind, own = wording.TEMPLATE_FIELDS[name]
        if kind in places.SHELVES:
            fields = f'name: "{{Name}}"\ntype: {kind}\ntags: [{kind}]\nstatus: active\n{own}aliases: ["{{Name}}"]\n'
            fields += "orb_emotions: []\nrecall_count: 0\nlast_recalled: null\n"
            fields += 'created: "{YYYY-MM-DD}"\nupdated: "{YYYY-MM-DD}"\n'
        elif kind in ("core", "belief"):
            fields = f'formed_at: "{{YYYY-MM-DD}}"\norb_type: {kind}\n' + (own or "orb_emotions: []\n")
        else:
            fields = f'type: {kind}\nupdated: "{{YYYY-MM-DD}}"\n'
        return f'---\ntitle: "{{Name}}"\n{fields}---\n\n# {{Name}}\n{page_sections(self.tx, kind, language=language)}'

    def remember(self, fact: Fact, *, overwrite: bool, reason: str | None, supersedes: Note | None) -> Outcome:
        if "/" in naming.checked_id(fact.name or "orb"):
            message = "a capture goes to OrbTrack. Drop the folder from --name, and triage it afterwards."
            raise MemfoldError("bad-name", message)
        if overwrite:
            raise MemfoldError(
                "bad-usage", "a capture is an event, and never overwrites one. Use `memfold edit` to correct it."
            )
        title = str(fact.completed().title)
        name = f"{self.tx.now.astimezone():%Y-%m-%d-%H%M}-{places.title_stem(fact.name or title)}"
        name = stem_of(free_path(self.tx, places.ORBTRACK, name))
        outcome = super().remember(
            fact._replace(name=name, title=title), overwrite=False, reason=None, supersedes=supersedes
        )
        # The journal records the operation, and not what the orb says.
        remark = reason or say(self.tx, Words("收進 OrbTrack", "captured in OrbTrack"))
        add_to_journal(
            self.tx, "decision" if (fact.type or "").lower() == "decision" else "ingest", title, [outcome.path], remark
        )
        return outcome

    def move(self, note: Note, new_id: str, reason: str | None) -> Outcome:
        require_movable(self.tx, note)
        outcome = super().move(note, new_id, reason)
        if places.is_in(note.path, places.DUMP) and not places.is_in(outcome.path, places.DUMP):
            self.tx.change.write(
                outcome.path, self.tx.without_fields(self.tx.change.note(outcome.path), ["archived_at"])
            )
            self.tx.set_fields(outcome.path, {"status": "active"})
        return outcome

    def forget(self, note: Note, reason: str) -> Outcome:
        path = archive(self.tx, note)
        add_to_journal(
            self.tx, "archive", self.tx.title_of(note), [path], f"{reason} ({note.id.removeprefix(f'{places.ROOT}/')})"
        )
        return Outcome(path, "archived")

    def purge(self, path: str) -> None:
        if path in places.FIXED or (stem_of(path) == places.MOC and self.tx.tables.paths_in(folder_of(path))[1:]):
            raise MemfoldError("reserved", f"{path} must stay. Take the secret out with `memfold edit`, and revoke it.")
        forgetting.drop_pointers(self.tx, path)
        attachments = folder_moves(self.tx, folder_of(path), "") if places.is_bundle(path) else {}
        super().purge(path)
        for file in filter(self.tx.change.exists, attachments):
            self.tx.change.delete(file)

    def moves_for(self, path: str, new: str) -> dict[str, str]:
        return moves_for(self.tx, path, new)
