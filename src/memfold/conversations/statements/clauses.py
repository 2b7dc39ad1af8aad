"""Split an English sentence into the clauses that the speaker asserts or requests in their own voice."""

from collections.abc import Iterator

from memfold.conversations.statements.phrases import Phrases, Word
from memfold.conversations.statements.words import COMMA

Clause = list[Word]

# People leave out punctuation, so these words start a clause wherever they are...
_STARTS_CLAUSE = Phrases("""
    but|because|btw|fyi|please|we|i, so !that|many|much|far, by the way, do not VERB, stop ING, no more
    and|also always|never|do|stop|remember|keep|our|my|VERB, also
""")
# ...unless they follow one of these, which makes them part of a larger clause.
_EMBEDS = Phrases("""
    AUXILIARY|PREPOSITION|DETERMINER|PRONOUN|EVERY|if|when|whenever|unless|until|before|after|while|since|once|where
    how|why|whether|than|like|time|way|not|remember|noticed|realized|realised|know|think|thought|sure|say|says|said
    suppose|imagine|pretend|assume|assuming|maybe|perhaps|wish|hope|guess|looks|seems|or|code|thing|things|then
    CONTENT we|i PAST DEFINITE? $
""")
_ALWAYS_SPLITS = frozenset({"but", "because", "btw", "so", "and"})
_PURPOSE = Phrases("so we|i|it never|always|do")

_FILLER = Phrases("""
    and|but|so|also|oh|ok|okay|hey|hi|well|yeah|yes|yep|please|just|then|now|because|ugh|hmm|um|dude|seriously|plus
    thanks|thx|great|cool|nice|good|perfect|honestly|personally|anyway|though|ps|sorry|alright|lol, thank you
    for what it is worth, whatever you do, fwiw, one more? thing though?, by the way, btw
""")
# A request in the form of a question, and other ways to lead into an order.
_LEADS_INTO_ORDER = Phrases("""
    can|could|would|will you please|just? *, i want|need|expect you to *, i would like you to *, make sure you|to *
    be sure to *, try to *, you MODAL *, you need|have to *
""")
_QUESTION = Phrases("""
    what|why|how|which|who|where|wdyt, when AUXILIARY, any idea|ideas|thoughts|reason, remind me what|why|how|if
    is|are|am|was|were|does|did|can|could|should|shall|would|will|has not? PRONOUN|DETERMINER|anyone
    do|have not? i|we|you|they, tell me what|why|how|whether, explain what|why|how|whether
""")
_RELATIVE_CLAUSE = Phrases("which is|means|makes|PAST")
# What follows these in a sentence is imagined, or is somebody else's words.
_NOT_ASSERTED = Phrases("""
    suppose|supposing|imagine|pretend|hypothetically|maybe|perhaps|roleplay, what if, let us say, say we|i, act as
    if we|i PAST|ADVERB|OFTEN|ever, i wonder|wish|doubt, i am|was wondering|thinking|considering, not sure, in theory
    we|i might|could|may, we are considering|thinking|debating, according to, used to BASE, assuming
    says|claim|claims|suggests|recommends|states|reads|thinks|argues, CONTENT saying|telling|announcing|explaining
    CONTENT|he|she|they said|wrote|commented|suggested|claimed|told, tell|email|text|message !me ... that|we|i
    write|draft|compose|send ... that|about, translate
""")


def asserted_clauses(words: list[Word], *, has_question_mark: bool) -> tuple[list[Clause], bool]:
    """Return the clauses up to the first that asks, imagines or reports something, and whether there is a question."""
    is_question = has_question_mark
    asserted: list[Clause] = []
    for clause in filter(None, map(_without_filler, _split(words))):
        if length := _LEADS_INTO_ORDER.length_at(clause, 0):
            clause, is_question = clause[length - 1 :], False
        if _QUESTION.open(clause) and not (asserted and _RELATIVE_CLAUSE.open(clause)):
            return asserted, True
        if _is_not_asserted(clause):
            break
        asserted.append(clause)
    return ([], True) if is_question else (asserted, False)


def _is_not_asserted(clause: Clause) -> bool:
    # "Stop telling me" and "never write comments that repeat the code" are the speaker's own.
    is_prohibition = not clause[0].isdisjoint({"stop", "quit", "never", "always", "do", "you", "when", "whenever"})
    return not is_prohibition and _NOT_ASSERTED.occur(clause)


def _split(words: list[Word]) -> Iterator[Clause]:
    clause: Clause = []
    for at, word in enumerate(words):
        if word == COMMA or (clause and _starts_clause(words, at)):
            yield clause
            clause = []
        if word != COMMA:
            clause.append(word)
    yield clause


def _starts_clause(words: list[Word], at: int) -> bool:
    if not _STARTS_CLAUSE.length_at(words, at):
        return False
    if "please" in words[at]:
        return "you" not in words[at - 1]
    # In "tests do not run", the noun is the subject, and no order starts.
    if "do" in words[at] and "PLURAL" in words[at - 1]:
        return False
    # "Add a hook so we never commit secrets" gives a purpose, and no habit.
    if _PURPOSE.length_at(words, at) or _PURPOSE.length_at(words, at - 1):
        return False
    return not words[at].isdisjoint(_ALWAYS_SPLITS) or not _EMBEDS.length_at(words, at - 1)


def _without_filler(clause: Clause) -> Clause:
    start = 0
    while length := _FILLER.length_at(clause, start):
        start += length
    return clause[start:]
