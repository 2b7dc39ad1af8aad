"""Where a new Logseq page goes, and the properties that it gets."""

import re
from datetime import date
from functools import cached_property

from memfold.layout import Fact, Fields, Note, Planner
from memfold.layouts.logseq import Settings
from memfold.layouts.logseq.names import PageNames, file_stem, page_name

_MAX_BYTES = 160


class LogseqPlanner(Planner):
    links_ahead = True
    saves_derived_description = False
    # Every link makes a page in Logseq, and most pages never get a file. A `date` property may hold any text.
    disabled_rules = ("unwritten-note", "bad-date")

    @cached_property
    def _settings(self) -> Settings:
        return Settings(self.root)

    @cached_property
    def _names(self) -> PageNames:
        return PageNames(self._settings.journal_file, self._settings.journal_title)

    def _journal_id(self, day: date) -> str:
        return f"{self._settings.journals}/{self._names.stem_of_journal(day)}"

    def id_of_new(self, fact: Fact) -> str | None:
        """A fact whose title is a day goes in that day's journal, and one of the type `journal` in today's."""
        day = self._names.day_called(fact.title or "") or ((fact.type or "").lower() == "journal" and self.today)
        return super().id_of_new(fact) or (self._journal_id(day) if day else None)

    def folder_for(self, fact: Fact) -> str:
        return self._settings.pages

    def id_for(self, name: str) -> str:
        """Take a name as that of a page, in which `/` separates namespaces, unless it is plainly a path."""
        if day := self._names.day_called(name):
            return self._journal_id(day)
        folders = (f"{self._settings.pages}/", f"{self._settings.journals}/")
        is_path = name.startswith(folders) or re.search(r"\.md$|^[/~\\]|^\w:[/\\]|\.\.[/\\]", name)
        return name if is_path else folders[0] + file_stem(name)

    def stem_for(self, fact: Fact) -> str:
        title = str(fact.title)
        name = re.sub(r"[\s/\[\]]+", " ", title).strip("… ") if fact.has_derived_title() else title
        while len(file_stem(name).encode()) > _MAX_BYTES:
            name = name[:-1]
        return file_stem(name) or "Untitled"

    def header_for(self, fact: Fact, stem: str) -> Fields:
        if self._names.day_in(f"{stem}.md"):
            is_implied = (fact.type or "").lower() == "journal"
            return super().header_for(fact._replace(title=None, type=None if is_implied else fact.type), stem)
        # `title::` renames a page, and Logseq skips a file whose page has the name of another.
        is_chosen = fact.title and not fact.has_derived_title() and not self.is_name_taken(fact.title)
        title = self._title_field(str(fact.title) if is_chosen else page_name(stem), stem)
        return title | super().header_for(fact, stem) | title

    def fields_after_move(self, note: Note, path: str) -> Fields:
        """Rename the page with its file, unless it has a title of its own."""
        stem, title = path.rpartition("/")[2].rpartition(".")[0], note.field("title")
        if not title:
            return {key: value for key, value in self._title_field(page_name(stem), stem).items() if value}
        return {"title": page_name(stem)} if title.casefold() == page_name(note.stem).casefold() else {}

    def _title_field(self, title: str, stem: str) -> Fields:
        """Give a page a `title::` only if Logseq would not read that title from the file's name."""
        is_misread = self._settings.is_legacy and ("___" in stem or "." in stem)
        return {"title": title if is_misread or title != page_name(stem) else None}

    def key_path(self, key: str, note: Note | None) -> str:
        return "alias" if key == "aliases" and not (note and note.field(key)) else key
