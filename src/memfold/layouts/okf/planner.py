"""The note format of an OKF bundle, in versions 0.1 and 0.2."""

import re
from functools import cached_property

from memfold.catalog.tables import Row
from memfold.health.note_rules import missing_field
from memfold.layout.planner import Fact, Fields, IndexRules, LogRules, Planner
from memfold.markdown import index_file, log_file
from memfold.markdown.dates import utc_stamp
from memfold.markdown.header import Value
from memfold.markdown.links import escape_label
from memfold.markdown.note import Note
from memfold.okf.conformance import version_of
from memfold.okf.indexes import link_from_root
from memfold.okf.project_memory import FOLDERS, NAMESPACE, OWN_VISIBILITY, project_type
from memfold.store.indexes import IndexReader
from memfold.version import __version__

_CITATIONS = re.compile(r"^#+ Citations\s*$.*", re.MULTILINE | re.DOTALL)


class OkfPlanner(Planner):
    default_type = "note"
    required_fields = ("type",)
    index_rules = IndexRules(
        index_file.IndexStyle("* ", " - "), blank='---\nokf_version: "0.1"\n---\n\n# Index\n', adds_headings=True
    )
    log_rules = LogRules(log_file.LogStyle("*", ":", " - "), blank="# Log\n")
    rules = (missing_field._replace(level="error"),)  # OKF requires a type

    @cached_property
    def _is_version_2(self) -> bool:
        """Whether the bundle declares 0.2 or later or, if it declares no version, uses 0.2's `generated` field."""
        for index in IndexReader(self.files, self.reading, self.tables).above(""):
            if (root := self.files.note(index)).field("okf_version"):
                return version_of(root) >= (0, 2)
        sample = (row for type in self.tables.types()[:10] for row in self.tables.sample_of_type(type, 3))
        return any("generated" in self.files.note(row.path).header.fields for row in sample)

    def folder_for(self, fact: Fact) -> str:
        has_same_type = fact.type and self.tables.sample_of_type(fact.type, 1)
        return (super().folder_for(fact) if has_same_type else "") or FOLDERS.get(project_type(fact.type) or "") or ""

    def header_for(self, fact: Fact, stem: str) -> Fields:
        fields = super().header_for(fact._replace(source=None), stem)
        if project_type(fact.type) == "run-summary" and (issue := fact.extra.get("issue")):
            scope_refs: Value = [{"kind": "work_item", "id": issue}]
            fields |= {NAMESPACE: {"kind": "run_summary", "schema_version": 1, "scope_refs": scope_refs}}
        if not self._is_version_2:
            return fields | {"timestamp": utc_stamp(self.now)}
        generated = {"by": f"memfold/{__version__}", "at": utc_stamp(self.now)}
        return fields | {"generated": generated, "sources": [{"resource": fact.source}] if fact.source else None}

    def body_for(self, fact: Fact, earlier: str = "") -> str:
        """Add the source to the Citations section, as version 0.1 does. An update keeps that section."""
        body = super().body_for(fact, earlier)
        own = _CITATIONS.search(body)
        kept = own or _CITATIONS.search(earlier.replace("\r\n", "\n"))
        body = body[: own.start()].rstrip() + "\n" if own else body
        citations = kept[0].rstrip() if kept else ""
        is_cited = re.search(rf"[\s(]{re.escape(fact.source or '')}(?:[\s)]|$)", citations)
        if fact.source and not self._is_version_2 and not is_cited:
            is_url = re.fullmatch(r"\w+://[^\s<>()]+", fact.source)
            cited = f"[{escape_label(fact.source)}]({fact.source})" if is_url else escape_label(fact.source)
            number = len(re.findall(r"^(?:\[\d+\]|[-*]) ", citations, re.MULTILINE)) + 1
            citations = f"{citations or '# Citations'}\n\n[{number}] {cited}"
        return f"{body}\n{citations}\n" if citations else body

    def is_fact(self, row: Row) -> bool:
        """Exclude project memory's nodes, which only list issues."""
        return super().is_fact(row) and not (project_type(row.type) or "").endswith("-node")

    def key_path(self, key: str, note: Note | None) -> str:
        return OWN_VISIBILITY if key == "visibility" and note and note.header.text(OWN_VISIBILITY) else key

    def fields_to_update(self, note: Note, fields: Fields) -> Fields:
        """Add a new source to the existing ones, since footnotes may cite those."""
        old, new = note.header.tree.get("sources"), fields.get("sources")
        if not isinstance(old, list) or not isinstance(new, list):
            return fields
        known = [source.get("resource") for source in old if isinstance(source, dict)]
        return fields | {"sources": old + [source for source in new if source["resource"] not in known]}

    def stamps(self, note: Note, *, revised: bool) -> Fields:
        """Record when the content was produced. New text changes that, but an edit does not."""
        if not revised:
            return {}
        has_generated = isinstance(note.header.fields.get("generated"), dict)
        if has_generated or (self._is_version_2 and not note.field("timestamp")):
            return {"generated.by": f"memfold/{__version__}", "generated.at": utc_stamp(self.now)}
        return {"timestamp": utc_stamp(self.now)}

    def reference_to(self, path: str) -> str:
        return link_from_root(path)

    def superseded_fields(self, successor: str) -> Fields:
        return {"status": "deprecated"} | super().superseded_fields(successor)
