"""The header of a basic-memory note."""

import re
import unicodedata
from itertools import count

from memfold.layout import Fact, Fields, Note, Planner
from memfold.layouts.basic_memory import projects, settings

_NOTES_SAMPLED = 20


def _slug(path: str) -> str:
    """Return a path as a permalink: in lower case, without accents, and with hyphens between words."""
    plain = re.sub("(?<=[A-Za-z])[\u0300-\u036f]+|'", "", unicodedata.normalize("NFD", path))
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", unicodedata.normalize("NFC", plain)).lower()
    return "/".join(re.sub(r"(?:[^\w.]|_)+", "-", part).strip("-") for part in words.split("/") if part)


class BasicMemoryPlanner(Planner):
    default_type = "note"
    links_ahead = True
    saves_derived_description = False

    def header_for(self, fact: Fact, stem: str) -> Fields:
        own = {"title": fact.title, "type": fact.type, "permalink": self._new_permalink(fact, stem)}
        return {**own, **super().header_for(fact, stem), "created": self.today.isoformat()}

    def _new_permalink(self, fact: Fact, stem: str) -> str:
        folder = (fact.name or "").rpartition("/")[0] or self.folder_for(fact)
        wanted = _slug(f"{self._project_prefix()}/{folder}/{stem}")
        candidates = (f"{wanted}-{number}" if number else wanted for number in count())
        return next(each for each in candidates if not self.is_name_taken(each))

    def _project_prefix(self) -> str:
        """Return the project's name if most permalinks start with it or, before there are any, the settings say so."""
        project = _slug(projects().get(self.root, ""))
        sample = [self.files.note(row.path).field("permalink") for row in self.tables.notes()[:_NOTES_SAMPLED]]
        prefixed = [each.startswith(f"{project}/") for each in sample if each]
        is_usual = (
            sum(prefixed) * 2 >= len(prefixed) if prefixed else settings().get("permalinks_include_project", True)
        )
        return project if is_usual else ""

    def fields_to_update(self, note: Note, fields: Fields) -> Fields:
        """Leave the permalink as it is, since links and URLs rely on it."""
        return {key: value for key, value in fields.items() if key != "permalink"}

    def stamps(self, note: Note, *, revised: bool) -> Fields:
        is_dated = note.field("modified") or (revised and note.field("created"))
        return {"modified": self.now.isoformat(timespec="seconds")} if is_dated else {}
