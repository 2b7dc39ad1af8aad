"""The agent vault's note format."""

from memfold.catalog.tables import NameKind
from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.layout.lint_rules import rules_in
from memfold.layout.planner import Cap, Fact, Fields, IndexRules, LogRules, Planner
from memfold.layouts.agent_vault.names import FACTS, checked_stem, subject_in
from memfold.markdown import log_file
from memfold.markdown.dates import utc_stamp
from memfold.markdown.names import stem_of
from memfold.markdown.note import Note
from memfold.store.audience import client_name


class AgentVaultPlanner(Planner):
    one_fact = True
    wikilinks = requires_wikilinks = True
    types = ("user", "feedback", "project", "reference")
    default_type = "project"
    required_fields = ("type", "title", "description", "created", "updated", "source")
    index_rules = IndexRules(
        cap=Cap(counts_everything=True), blank='---\nokf_version: "0.1"\n---\n\n# Agent memory\n', required=True
    )
    log_rules = LogRules(log_file.LogStyle("-", "", " — "), blank="# Log\n", required=True)
    rules = rules_in("memfold.layouts.agent_vault.rules")
    initial_folders = (FACTS,)

    def folder_for(self, fact: Fact) -> str:
        return FACTS

    def id_for(self, name: str) -> str:
        """Put a new name in kebab case. A fact that was named otherwise can still be updated by that name."""
        folder, slash, stem = naming.checked_id(name).rpartition("/")
        return name if self.tables.named(stem, [NameKind.STEM]) else folder + slash + checked_stem(stem)

    def stem_for(self, fact: Fact) -> str:
        subject = subject_in(fact.title or "")
        is_derived = not subject or fact.has_derived_title()
        return naming.Pattern().stem(subject or subject_in(fact.description or ""), derived=is_derived)

    def checked_id(self, note: Note, new_id: str) -> str:
        folder, _, name = naming.checked_id(new_id).rpartition("/")
        if folder not in ("", FACTS):
            raise MemfoldError("bad-name", f"this layout keeps its facts in {FACTS}/. Leave out `{folder}/`.")
        return f"{FACTS}/{checked_stem(name)}"

    def header_for(self, fact: Fact, stem: str) -> Fields:
        now, source = utc_stamp(self.now), fact.source or client_name() or "memfold"
        fields = super().header_for(fact, stem) | {"created": now, "updated": now, "source": source}
        return {key: fields[key] for key in self.required_fields} | fields

    def stamps(self, note: Note, *, revised: bool) -> Fields:
        return {"updated": utc_stamp(self.now)} if revised or note.field("updated") else {}

    def reference_to(self, path: str) -> str:
        return f"[[{stem_of(path)}]]"

    def log_remark(self, reason: str) -> str:
        return f"{reason} ({self.now:%H:%M:%S}Z)"
