"""The folder and header of a new card, and a lint rule for long cards."""

from collections.abc import Iterator

from memfold.layout import Cap, Fact, Fields, Finding, IndexRules, LogRules, LogStyle, Note, Planner, Survey, each

MOST_WORDS = 150


@each("note", "card-too-long", "warning", "Split it into two cards.")
def too_long(survey: Survey, note: Note) -> Iterator[Finding]:
    if (words := len(note.body.split())) > MOST_WORDS:
        yield Finding(note.path, 1, f"it has {words} words, and a card holds {MOST_WORDS}")


class CardsPlanner(Planner):
    one_fact = True
    types = ("idea", "quote", "question")
    default_type = "idea"
    required_fields = ("type", "title", "created")
    index_rules = IndexRules(cap=Cap(lines=100), blank="# Cards\n", required=True)
    log_rules = LogRules(LogStyle(bullet="-", after_verb=":", separator=" — "), blank="# Log\n", required=True)
    rules = (too_long,)

    def folder_for(self, fact: Fact) -> str:
        return "cards"

    def header_for(self, fact: Fact, stem: str) -> Fields:
        return super().header_for(fact, stem) | {"created": self.today.isoformat()}
