from memfold.layouts.agent_vault.rules import RULES
from memfold.layouts.fact import Fact
from memfold.layouts.indexes import Cap, IndexRules
from memfold.layouts.planner import Fields, LogRules, Planner
from memfold.markdown import logbook
from memfold.markdown.dates import utc_stamp
from memfold.markdown.folding import stem_of
from memfold.markdown.note import Note


class AgentVaultPlanner(Planner):
    one_fact = True
    wikilinks = True
    types = ("user", "feedback", "project", "reference")
    default_type = "project"
    required_fields = ("type", "title", "description", "created", "updated", "source")
    index_rules = IndexRules(
        cap=Cap(counts_everything=True), blank='---\nokf_version: "0.1"\n---\n\n# Agent memory\n', required=True
    )
    log_rules = LogRules(logbook.Style("-", "", " — "), blank="# Log\n", required=True)
    rules = RULES

    def initialise(self, language: str | None = None) -> None:
        super().initialise(language)
        self.change.new_folders.append("facts")

    def folder_for(self, fact: Fact) -> str:
        return "facts"

    def header_for(self, fact: Fact, stem: str) -> Fields:
        now = utc_stamp(self.now)
        fields = super().header_for(fact, stem) | {"created": now, "updated": now, "source": fact.source or "memfold"}
        return {key: fields[key] for key in self.required_fields} | fields

    def stamps(self, note: Note, *, revised: bool) -> Fields:
        return {"updated": utc_stamp(self.now)} if revised or note.field("updated") else {}

    def reference_to(self, path: str) -> str:
        return f"[[{stem_of(path)}]]"

    def log_remark(self, reason: str) -> str:
        return f"{reason} ({self.now:%H:%M:%S}Z)"
