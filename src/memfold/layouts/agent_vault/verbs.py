"""Name a new fact by the convention, whatever its neighbours are called."""

from memfold.layout.planner import Fact
from memfold.layouts.agent_vault.names import checked_stem, subject_in
from memfold.notes.verbs import Verbs


class AgentVaultVerbs(Verbs):
    def stem_for(self, fact: Fact, usual: str) -> str:
        return checked_stem(usual) if fact.name else subject_in(usual) or subject_in(fact.description or "") or "note"
