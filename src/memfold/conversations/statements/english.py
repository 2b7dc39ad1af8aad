"""Score an English sentence for whether it is meant to last.

No single word decides: "always" is as common in bug reports as in rules. A sentence gets the points for the form of
its best clause, gains points for each sign that it speaks in general, and loses points for each sign that it is about
the work at hand. `Phrases` explains the notation, and `words` lists the classes, which are in upper case.
"""

from memfold.conversations.statements import forms
from memfold.conversations.statements.clauses import Clause, asserted_clauses
from memfold.conversations.statements.phrases import Phrases, Word
from memfold.conversations.statements.scores import BUILDS_SOMETHING, ORDINARY_REQUEST, OUTRIGHT, Score
from memfold.conversations.statements.words import split_words

# Openings that correct the agent or turn aside from the task.
_INTRODUCTION = Phrases("""
    nope|nah|actually|wrong|correction|incorrect|again|agreed, that is wrong|incorrect|outdated, you assumed
    you are assuming, you got|have that|it wrong, fyi|reminder|important|btw|also|separately|unrelated, by the way
    heads up that?, just a? heads up, just fyi, so you know, just so you know, just to be clear, oh and, and also
    and just so, one more? thing, small thing
""")
_NO_AS_AN_ANSWER = Phrases("no !CONTENT, no use|keep|put")
_REPEATS_ITSELF = Phrases("""
    i have? ADVERB? told you !the|what|where, i have? ADVERB? told you $, i keep telling|asking|reminding
    how many times do|have|must i, for the last|second|third|hundredth time, like|as i said, you did it again
    i have said|asked this|it|you|before
""")
_SPEAKER = Phrases("i|we|my|our")

# Signs that a sentence speaks in general.

_QUANTIFIER = Phrases("OFTEN|any|anything|ever|everywhere|every|wherever|nobody, all new|our|my, for everything")
_GROUP = Phrases("we|our|team, for us")
_WORKFLOW = Phrases("WORKFLOW|REPLY|PADDING, error|commit|log messages")
_FOR_A_KIND_OR_ME = Phrases("for|in|on new? PLURAL $, ask|show|tell|warn me ... first, for|with me $, your messages")
_LONG_STANDING = Phrases("""
    is still on, anymore, no longer, ages|years|months ago, last year|spring|summer, these days, has been since
    CONTENT a|per day|week|month|night|year
""")
_CONTRAST = Phrases("COMMA not|never CONTENT|PREPOSITION|DETERMINER|me, CONTENT not CONTENT, rather than")
_SCHEDULE = Phrases(
    """
    WEEKDAYS, WEEKDAY WEEKDAY, daily|weekly|monthly|nightly|quarterly PREPOSITION
    every other|second|single? WEEKDAY|day|week|month|year
"""
)
_WIDE_SCOPE = Phrases("""
    in|for|on|across|throughout this|our|my PROJECT, whole|entire PROJECT, around here, at work, in general
    by default !the|it, by default $, where|wherever|whenever possible, wherever you can, on my behalf
    permanently, for good, stay that way
""")
_NORM = Phrases("""
    BE not? allowed|forbidden|banned|mandatory|off-limits|non-negotiable|discouraged|preferred, BE off limits
    not ok|okay|acceptable|optional|negotiable, no-go, hands off, policy|convention|conventions, the norm
    contractual|compliance|non-starter, by hand, nowhere|nobody|nothing else
    on purpose, by design, must never|always, has|have to go through, the only place|way, BE plenty, the way we|i
""")
_GAINS = (
    (_QUANTIFIER, 1), (_GROUP, 1), (_WORKFLOW, 1), (_FOR_A_KIND_OR_ME, 1), (_LONG_STANDING, 1), (_CONTRAST, 1),
    (_SCHEDULE, 2), (_WIDE_SCOPE, 2), (_NORM, 2),
)  # fmt: skip
# Signs tend to come together, and must not add up to more than a sign against can outweigh.
_MAX_GAINED = 3
# Without one of these, nothing ties a sentence to a particular thing or moment.
_ANCHOR = Phrases("DEFINITE|now|still|just|there|was|were|did, we|i|you PAST")

# Signs that a sentence is about the work at hand.

_TEMPORARY = Phrases("""
    temporarily|today|tonight|tomorrow|yet|meanwhile|throwaway|one-off, for now, right now, at|for the moment
    this time|once|week|morning|afternoon|session|run|round|sprint, for the time being, in the meantime
    for a sec|second|minute|bit|while, in NUMBER|a|an minutes|minute|hour, for the rest of, while i|we|you
    for|in|on this|that|these|those !PROJECT|way|machine|laptop|screen|things, for|in|on this $
    just for|here, i just want|need, by the end of, so far
""")
_FAULT = Phrases("""
    FAULT, DETERMINER bug !fix|fixes|report, DETERMINER bug $, an|the|this|same|a CONTENT? error
    not work|working|load|loading|showing|being|start, times|timing out
    i|we am|are seeing|getting, i|we OFTEN? get|lose|see a|an|it|PLURAL, come|comes out|back, too early|late|big|small
    and now, still not, but|and it|they, nothing happens|shows|changes, even when|though|after
    for some reason, supposed to, BE|been|keep|keeps|started|still failing, failing $
    fix POINTER, figure|find out, investigate|debug, never|always RUNTIME
""")
_POINTS_AT_WORK = Phrases("""
    this|that|these|those CONTENT? CODE, line NUMBER, above|below, do this, the following|same|other|first|second
    i meant
""")
_PROGRAM_BEHAVIOUR = Phrases("INTERFACE, the user, user|users|admins can|clicks|MODAL, return|throw|display|render")
_PROGRESS = Phrases("is|are all? attached|done|ready|pushed|passing|fine|back|up|applied|merged|here $, be done, until")
_AT_THE_MOMENT = Phrases("""
    BE ING !with|PARTICIPLE, BE ING $, need|needs|keeps ING, PLURAL keep ING, i|we will !use|keep|not|go|stick, pass now
    next|last week|night|month, later|currently|soon, BE about to, on|by WEEKDAY !WEEKDAY, on|by WEEKDAY $
    looks|look|seems|seem fine|good|like|to|ok, i think !in, i guess|wondered|thought|noticed
    i do|can not know|remember|understand, CONTENT|i|we|you|it never|always PAST
""")
_ONE_STEP = Phrases("FILE, the current, and then, and VERB it|them, first $, lol")
_LOSSES = ((_POINTS_AT_WORK, 2), (_PROGRAM_BEHAVIOUR, 2), (_PROGRESS, 2), (_AT_THE_MOMENT, 2), (_ONE_STEP, 1))
# Said of anything but the workflow, this usually specifies the program: "tokens should expire".
_REQUIREMENT = Phrases("CONTENT should|must")


def score(sentence: str) -> Score:
    """Return the evidence that `sentence` is meant to last, and the doubt that it casts on the rest of its prompt."""
    words = split_words(sentence)
    clauses, asks = asserted_clauses(words, has_question_mark=sentence.endswith("?"))
    clauses = [_without_introduction(clause) for clause in clauses]
    if forms.says_it_lasts(clauses):
        return Score(OUTRIGHT, 0)

    points = [forms.points_for_form(clause) for clause in clauses]
    others = [clause for clause, form in zip(clauses, points, strict=True) if form < forms.ABOUT_A_KIND]
    doubt = _doubt(words, others)
    form = max(points, default=0)
    best = clauses[points.index(form)] if clauses else []
    if not doubt and _REPEATS_ITSELF.occur(words):
        # "How many times do I have to say it" is no question.
        form, asks = max(form, forms.ABOUT_A_KIND), False
    if any(forms.RECURRING_OCCASION.open(clause) for clause in clauses[:-1]):
        # In "when a test fails, fix the code", nothing has failed and no work is asked for.
        doubt = 0
    doubt = max(doubt, asks * ORDINARY_REQUEST)
    if not form or (form < forms.ABOUT_ONESELF and _TEMPORARY.occur(words)):
        return Score(0, doubt)

    is_introduced = _without_introduction(words) != words
    # A fact together with what follows from it: "it's a hobby project, so don't over-engineer".
    is_supported = form >= forms.GENERAL and sum(map(bool, points)) > 1
    gains = min(_gains(words, is_introduced) + is_supported, _MAX_GAINED)
    # A fault in another clause is often the reason for the rule, and so costs less than one in this clause.
    losses = _losses(words) + doubt + asks + (2 if doubt and _FAULT.occur(best) else 0)
    stands_alone = is_introduced or (form >= forms.OWN_RULE and _SPEAKER.open(best))
    return Score(form + gains - losses, doubt, stands_alone=stands_alone)


def _without_introduction(words: list[Word]) -> list[Word]:
    return words[_INTRODUCTION.length_at(words, 0) or _NO_AS_AN_ANSWER.open(words) :]


def _doubt(words: list[Word], clauses: list[Clause]) -> int:
    if any(map(forms.ASKS_FOR_SOMETHING_NEW.open, clauses)):
        return BUILDS_SOMETHING
    is_request = any(map(forms.ASKS_FOR_WORK.open, clauses)) or _FAULT.occur(_without_introduction(words))
    return ORDINARY_REQUEST if is_request else 0


def _gains(words: list[Word], is_introduced: bool) -> int:
    gains = sum(gain for sign, gain in _GAINS if sign.occur(words)) + (not _ANCHOR.occur(words))
    # "No, it's X, not Y" corrects a belief, which is more than either sign shows alone.
    return gains + (1 + _CONTRAST.occur(words) if is_introduced else 0)


def _losses(words: list[Word]) -> int:
    specifies = _REQUIREMENT.occur(words) and not _WORKFLOW.occur(words)
    return sum(loss for sign, loss in _LOSSES if sign.occur(words)) + specifies
