"""How `init`, `remember`, `edit` and `forget` differ in an OKF bundle."""

import re

from memfold.layout.planner import Fact
from memfold.markdown.header import Header
from memfold.markdown.note import Note
from memfold.markdown.text import newline_of, with_newline
from memfold.notes.verbs import Verbs
from memfold.okf.indexes import link_from_root, with_folder
from memfold.okf.project_memory import (
    CAPSULE,
    FOLDERS,
    NODE_KINDS,
    OWN_VISIBILITY,
    node_path,
    project_type,
    with_visibility,
)
from memfold.store.transaction import Outcome


class OkfVerbs(Verbs):
    def initialise(self, language: str | None = None) -> None:
        if not self.tx.indexes.above(""):  # leave an existing bundle as it is
            super().initialise(language)

    def remember(self, fact: Fact, *, overwrite: bool, reason: str | None, supersedes: Note | None) -> Outcome:
        """Save a fact. The first one in a folder of project memory, such as `runs`, starts that folder's index."""
        tx, folder = self.tx, FOLDERS.get(project_type(fact.type) or "") or ""
        is_first = folder and not tx.tables.sample_of_type(fact.type or "", 1) and not (tx.root / folder).exists()
        index, roots = f"{folder}/index.md", tx.indexes.above("")
        starts_index = is_first and roots and "/" not in (fact.name or "")
        if starts_index:
            tx.change.write(index, f"# {(fact.type or '').capitalize()}\n", shared=True)
        outcome = super().remember(fact, overwrite=overwrite, reason=reason, supersedes=supersedes)
        if starts_index:
            root = tx.change.text(roots[0]) or ""
            listed = with_folder(with_newline(root, "\n"), folder)
            tx.change.write(roots[0], with_newline(listed, newline_of(root)), shared=True)
        return outcome

    def edit(self, note: Note, text: str, reason: str) -> None:
        """Save an edit. If it changes project memory's own visibility field, keep the other visibility in step."""
        chosen = Header(text).text(OWN_VISIBILITY)
        if chosen and chosen != note.header.text(OWN_VISIBILITY):
            text = with_visibility(text, chosen)
        super().edit(note, text, reason)

    def forget(self, note: Note, reason: str) -> Outcome:
        """Delete a note. A capsule also leaves the lists of its project, milestone, repository and areas."""
        line = re.compile(rf"^- \[.*\]\({re.escape(link_from_root(note.path))}\)\r?\n", re.MULTILINE)
        for kind in NODE_KINDS if project_type(note.field("type")) == CAPSULE else ():
            for name in note.header.texts("areas" if kind == "area" else kind):
                if text := self.tx.change.text(path := node_path(kind, name)):
                    self.tx.change.write(path, line.sub("", text))
        return super().forget(note, reason)
