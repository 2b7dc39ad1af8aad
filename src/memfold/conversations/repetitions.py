"""Finding the later turns that repeat one that the user forgets."""

from memfold.conversations.index import Said
from memfold.conversations.replies import LeftOut, distinctive_sentences, values_in
from memfold.conversations.wordings import rewordings_among, wordings_of


def repetitions_of(turn: Said, conversation: list[Said]) -> list[Said]:
    """Return the later turns that reword it, and those of its own conversation that have a value that it brought up."""
    at = conversation.index(turn)
    values = values_in(turn.text).difference(*(values_in(each.text) for each in conversation[:at]))
    left_out = LeftOut(turn.text, is_forgotten=True)

    def repeats_it(later: Said) -> bool:
        return bool(values & values_in(later.text)) or (later.role != "user" and left_out.is_repeated_in(later.text))

    elsewhere = [each for each in wordings_of(turn.text).turns if each.time > turn.time]
    return [*filter(repeats_it, conversation[at + 1 :]), *rewordings_among(elsewhere, turn.text)]


def sentences_with_values(text: str) -> list[str]:
    return [each for each in distinctive_sentences(text) if values_in(each)]
