import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.layout.fact import Fact
from memfold.layout.planner import Fields, Planner
from memfold.layouts.memorb import bundles, glossary, journal, places, reading_counts, wording
from memfold.layouts.memorb.rules import RULES
from memfold.layouts.memorb.wording import Words
from memfold.markdown.header_edit import render_header, set_field
from memfold.markdown.index_file import Item
from memfold.markdown.names import folder_of, note_id, stem_of, without_suffix
from memfold.markdown.note import Note
from memfold.markdown.scalars import Value
from memfold.markdown.text import readable_text
from memfold.notes import forget as forgetting
from memfold.notes import move as moving
from memfold.notices import counted
from memfold.okf.importing.rules import Arrival, joined
from memfold.storage.change import hash_of
from memfold.store.transaction import Outcome


class MemorbPlanner(Planner):
    matches_names = False  # a capture is an event, with a name of its own
    wikilinks = True
    rules = RULES
    muted = ("log-bad-heading", "log-out-of-order", "log-undated-entry")

    @cached_property
    def language(self) -> str:
        """The one that the persona or the identity is written in."""
        pages = [self.change.read(path) or b"" for path in (places.PERSONA, places.IDENTITY)]
        headings = re.findall(r"^#.*", "\n".join(map(readable_text, pages)), re.MULTILINE)
        has_chinese = any("\u4e00" <= letter <= "\u9fff" for letter in "".join(headings))
        return "en" if headings and not has_chinese else "zh"

    def say(self, words: Words) -> str:
        return words.zh if self.language == "zh" else words.en

    def is_event(self, path: str | None, type: str | None) -> bool:
        return path is None or places.is_event(path) or super().is_event(path, type)

    def may_change(self, path: str) -> bool:
        return places.is_in(path, places.ROOT)

    def initialise(self, language: str | None = None) -> None:
        if language:
            self.language = wording.language_named(language)
        folders = (places.CORE, places.BELIEF, places.ORBTRACK, places.ISLANDS, *places.SHELVES.values())
        self.change.new_folders += folders
        pages = {f"{places.TEMPLATES}/{name} Template.md": self._template(name) for name in wording.TEMPLATE_FIELDS}
        for path in places.FIXED:
            kind, title = stem_of(path), self.say(wording.TITLES[stem_of(path)])
            header = render_header({"title": title, "type": kind, "updated": self.today.isoformat()})
            body = f"\n{glossary.TABLE}" if kind == "glossary" else self.sections(kind)
            pages[path] = f"{header}\n# {title}\n{body}"
        for path, text in (pages | {journal.PATH: journal.blank(self.today)}).items():
            if not self.change.exists(path):
                self.change.write(path, text, shared=path == journal.PATH)

    def instructions(self) -> str:
        return wording.INSTRUCTIONS

    def _template(self, name: str) -> str:
        kind, own = wording.TEMPLATE_FIELDS[name]
        if kind in places.SHELVES:
            fields = f'name: "{{Name}}"\ntype: {kind}\ntags: [{kind}]\nstatus: active\n{own}aliases: ["{{Name}}"]\n'
            fields += "orb_emotions: []\nrecall_count: 0\nlast_recalled: null\n"
            fields += 'created: "{YYYY-MM-DD}"\nupdated: "{YYYY-MM-DD}"\n'
        elif kind in ("core", "belief"):
            fields = f'formed_at: "{{YYYY-MM-DD}}"\norb_type: {kind}\n' + (own or "orb_emotions: []\n")
        else:
            fields = f'type: {kind}\nupdated: "{{YYYY-MM-DD}}"\n'
        return f'---\ntitle: "{{Name}}"\n{fields}---\n\n# {{Name}}\n{self.sections(kind)}'

    def sections(self, kind: str, texts: Sequence[str | None] = ()) -> str:
        """A new page's headings, with `texts` under the first of them. The vault's own template has the last word."""
        name = next(name for name, (each, _) in wording.TEMPLATE_FIELDS.items() if each == kind)
        template = readable_text(self.change.read(f"{places.TEMPLATES}/{name} Template.md") or b"")
        own = re.findall(r"^## +([^{}\r\n]+?)\s*$", template, re.MULTILINE)
        headings = own if len(own) >= max(len(texts), 1) else [self.say(words) for words in wording.SECTIONS[kind]]
        filled = zip(headings, [*texts, *[None] * len(headings)], strict=False)
        return "".join(f"\n## {heading}\n" + (f"\n{text.strip()}\n" if text else "") for heading, text in filled)

    def create(self, path: str, fields: Mapping[str, Value], body: str) -> str:
        self.change.write(path, f"{render_header(fields)}\n# {fields['title']}\n{body}")
        return path

    def free_path(self, folder: str, stem: str) -> str:
        """A name that neither an orb nor a bundle has in `folder`."""
        paths = (f"{folder}/{each}.md" for each in naming.Pattern().numbered(stem))
        return next(path for path in paths if not self.is_taken(path))

    def is_taken(self, path: str) -> bool:
        return bool(self.change.exists(path) or self.change.exists(note_id(path)) or self.namesakes(path))

    def journal(self, kind: journal.Kind, title: str, pages: Sequence[str], remark: str) -> None:
        text = self.change.text(journal.PATH) or journal.blank(self.today)
        event = journal.render(self.now.astimezone(), kind, title, pages, remark)
        self.change.write(journal.PATH, journal.with_on_top(text, event), shared=True)

    def remember(self, fact: Fact, *, overwrite: bool, reason: str | None, supersedes: Note | None) -> Outcome:
        if "/" in naming.checked_id(fact.name or "orb"):
            message = "a capture goes to OrbTrack. Drop the folder from --name, and triage it afterwards."
            raise MemfoldError("bad-name", message)
        if overwrite:
            raise MemfoldError(
                "bad-usage", "a capture is an event, and never overwrites one. Use `edit` to correct it."
            )
        title = str(fact.completed().title)
        name = f"{self.now.astimezone():%Y-%m-%d-%H%M}-{places.title_stem(fact.name or title)}"
        name = stem_of(self.free_path(places.ORBTRACK, name))
        outcome = super().remember(
            fact._replace(name=name, title=title), overwrite=False, reason=None, supersedes=supersedes
        )
        # The journal records the operation, and not what the orb says.
        remark = reason or self.say(Words("收進 OrbTrack", "captured in OrbTrack"))
        self.journal("decision" if (fact.type or "").lower() == "decision" else "ingest", title, [outcome.path], remark)
        return outcome

    def folder_for(self, fact: Fact) -> str:
        return places.ORBTRACK

    def header_for(self, fact: Fact, stem: str) -> Fields:
        fields: Fields = {"title": fact.title, "date": self.today.isoformat()}
        given = super().header_for(fact, stem) | {"tags": list(dict.fromkeys(["orbtrack", *(fact.tags or ())]))}
        if fact.has_derived_description():
            given["description"] = None
        return fields | {"tags": given["tags"], "status": "unprocessed"} | given

    def body_for(self, fact: Fact, earlier: str = "") -> str:
        body = super().body_for(fact, earlier)
        return body if body.startswith("# ") else f"# {fact.title}\n\n{body}"

    def place_of(self, arrival: Arrival) -> str:
        """Another vault's orbs keep their places. The rest await triage, or make up the island that `into` names."""
        path, type = arrival.note.path, (arrival.note.field("type") or "").lower()
        if self.may_change(path) and not arrival.into:
            return path
        name = places.title_stem(arrival.name)
        if arrival.is_archived:
            return joined(places.DUMP, arrival.into or "OrbTrack", f"{name}.md")
        if arrival.into:
            return joined(places.ISLANDS, arrival.into, f"{name}.md")
        if type in ("person", "org"):
            return f"{places.SHELVES[type]}/{places.pascal_case(name)}.md"
        if places.is_capture(name):
            return f"{places.ORBTRACK}/{name}.md"
        return self._captures.get(name) or f"{places.ORBTRACK}/{self.now.astimezone():%Y-%m-%d-%H%M}-{name}.md"

    @cached_property
    def _captures(self) -> dict[str, str]:
        """By name without the time, which would make every import of a concept a new orb."""
        paths = sorted(path for path in self.sweep.stamps if places.is_in(path, places.ROOT))
        return {stem_of(path)[len("YYYY-MM-DD-HHMM-") :]: path for path in paths if places.is_capture(stem_of(path))}

    def place_of_attachment(self, path: str, into: str) -> str | None:
        if bundles.is_media(path):
            return None
        return path if self.may_change(path) and not into else joined(places.ISLANDS, into or "Imported", path)

    def fields_for(self, arrival: Arrival, path: str) -> Fields:
        if path == arrival.note.path:
            return {}
        status = "unprocessed" if places.is_in(path, places.ORBTRACK) else "active"
        usual = {"title": arrival.row.title, "date": (arrival.date or self.today.isoformat())[:10]}
        missing: Fields = {key: value for key, value in usual.items() if not arrival.note.field(key)}
        stays = arrival.is_archived or arrival.note.field("status") == "deprecated"
        return missing if stays else missing | {"status": status}

    def log_import(self, notes: Sequence[Item]) -> None:
        remark = self.say(Words("自 OKF 匯入", "imported from OKF"))
        self.journal("ingest", counted(len(notes), "orb"), [note.path for note in notes[:10]], remark)

    def touched(self, note: Note, text: str) -> str:
        """`text` with today as its `updated`, if the page keeps that field."""
        return set_field(text, "updated", self.today.isoformat()) if note.field("updated") else text

    def owner_of(self, path: str) -> str | None:
        return next(filter(self.change.exists, self.reading.owners_of(path)), None)

    def moves_for(self, path: str, new: str) -> dict[str, str]:
        """A bundle moves whole, and its folder keeps the name of its orb."""
        if stem_of(path) == places.MOC:  # and so does an island
            name = stem_of(folder_of(new)) if stem_of(new) == places.MOC else stem_of(new)
            if self.change.exists(f"{places.ISLANDS}/{name}"):
                raise MemfoldError("exists", f"the island `{name}` already exists. Choose another name.")
            return self.folder_moves(folder_of(path), f"{places.ISLANDS}/{name}")
        if not places.is_bundle(path):
            return {path: new}
        new = f"{places.home_of(path)}/{stem_of(new)}.md" if folder_of(new) == folder_of(path) else new
        new = new if places.is_bundle(new) else f"{without_suffix(new)}/{stem_of(new)}.md"
        if folder_of(new).lower() != folder_of(path).lower() and self.is_taken(f"{folder_of(new)}.md"):
            raise MemfoldError("exists", f"{folder_of(new)} already exists. Choose another name.")
        return self.folder_moves(folder_of(path), folder_of(new)) | {path: new}

    def folder_moves(self, old: str, new: str) -> dict[str, str]:
        if places.is_in(new, old):
            raise MemfoldError("bad-name", f"{old} cannot be moved into itself. Choose another place.")
        moves: dict[str, str] = {}
        real = self.change.scope.locate(old)
        for parent, _, names in os.walk(real):
            inner = os.path.relpath(parent, real).replace(os.sep, "/")
            inner = "" if inner == "." else f"/{inner}"
            moves |= {f"{old}{inner}/{name}": f"{new}{inner}/{name}" for name in sorted(names)}
            self.change.vacated_folders.append(old + inner)
        return moves

    def move(self, note: Note, new_id: str, reason: str | None) -> Outcome:
        self._require_movable(note)
        outcome = super().move(note, new_id, reason)
        if places.is_in(note.path, places.DUMP) and not places.is_in(outcome.path, places.DUMP):
            self.change.write(outcome.path, self.without_fields(self.change.note(outcome.path), ["archived_at"]))
            self.set_fields(outcome.path, {"status": "active"})
        return outcome

    def _require_movable(self, note: Note) -> None:
        if note.path in places.FIXED:
            raise MemfoldError("reserved", f"{note.path} is read at every start, and must stay. Change it with `edit`.")
        if owner := self.owner_of(note.path):
            raise MemfoldError(
                "attachment", f"{note.path} is an attachment, and goes where its orb goes. Name `{note_id(owner)}`."
            )

    def forget(self, note: Note, reason: str) -> Outcome:
        path = self.archive(note)
        self.journal("archive", self.title_of(note), [path], f"{reason} ({note.id.removeprefix(f'{places.ROOT}/')})")
        return Outcome(path, "archived")

    def archive(self, note: Note) -> str:
        """Move an orb, a bundle or a whole island to the Dump, under the name of its shelf."""
        self._require_movable(note)
        if places.is_in(note.path, places.DUMP):
            raise MemfoldError("archived", f"`{note.id}` is already archived. Only --purge deletes it.")
        is_island = note.stem == places.MOC
        if is_island:
            forgetting.drop_pointers(self, note.path, [places.IDENTITY])
        home = places.ISLANDS if places.is_in(note.path, places.ISLANDS) else places.home_of(note.path)
        new = self.free_path(
            f"{places.DUMP}/{stem_of(home)}", stem_of(folder_of(note.path)) if is_island else note.stem
        )
        moves = self.folder_moves(folder_of(note.path), note_id(new)) if is_island else self.moves_for(note.path, new)
        moving.relocate(self, moves, in_full=True)
        path = moves[note.path]
        self.set_fields(path, {"status": "archived", "archived_at": self.today.isoformat()})
        return path

    def purge(self, path: str) -> None:
        if path in places.FIXED or (stem_of(path) == places.MOC and self.tables.paths_in(folder_of(path))[1:]):
            raise MemfoldError("reserved", f"{path} must stay. Take the secret out with `edit`, and revoke it.")
        forgetting.drop_pointers(self, path)
        attachments = self.folder_moves(folder_of(path), "") if places.is_bundle(path) else {}
        super().purge(path)
        for file in filter(self.change.exists, attachments):
            self.change.delete(file)

    def without_events(self, text: str, is_purged: Callable[[str], bool]) -> str:
        return journal.without(text, is_purged)

    def startup_files(self) -> list[str]:
        return [places.PERSONA, places.IDENTITY]

    def startup_remark(self) -> str:
        return f"OrbTrack: {counted(len(self.waiting()), 'orb')} awaiting triage (`memfold orb triage`)."

    def waiting(self) -> list[str]:
        """The orbs in OrbTrack, oldest first. A bundle is one."""
        return self.orbs_in(places.ORBTRACK)

    def orbs_in(self, folder: str) -> list[str]:
        """Without the notes that are attachments."""
        return [path for path in self.tables.paths_in(folder) if places.home_of(path) == folder]

    def after_reading(self, note: Note) -> Fields:
        is_counted = reading_counts.circulates(note.path) and not note.header.problem
        return reading_counts.after_reading(note, self.today) if is_counted else {}

    def hash_of(self, note: Note) -> str:
        return str(hash_of(reading_counts.uncounted(note) if reading_counts.circulates(note.path) else note.data))

    def counters_of(self, note: Note) -> Fields:
        return {key: note.header.fields[key] for key in reading_counts.COUNTERS if key in note.header.fields}
