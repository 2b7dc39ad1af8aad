"""Find the sentences of a prompt that are worth keeping: preferences, corrections, decisions and standing facts.

The prompt hook runs this on every prompt, so it uses no model, and compiles only a few small regular expressions.
`sentences` finds what the person typed, `english` and `chinese` score each sentence, and `framing` trims the result.
"""

from memfold.conversations.statements import english
from memfold.conversations.statements.framing import as_fact, gist, without_filler
from memfold.conversations.statements.reach import is_for_every_project
from memfold.conversations.statements.scores import OUTRIGHT, Score
from memfold.conversations.statements.sentences import LONGEST_SENTENCE, typed_sentences

__all__ = ["as_fact", "gist", "is_for_every_project", "lasting_statements"]

_GIVES_REASON = (
    "because", "since ", "otherwise", "the reason", "reason:", "it ", "it's ", "it’s ", "its ", "they ", "they're ",
    "that way", "that's ", "that’s ", "that is ", "last time", "因为", "因為", "不然", "否则", "否則",
)  # fmt: skip
# What is left of a sentence such as "do it that way from now on", which means nothing without the one before it.
_ONLY_REFERS_BACK = frozenset(
    {"do", "it", "that", "this", "way", "like", "so", "keep", "use", "in", "mind", "the", "same", "don't", "dont"}
    | {"never", "not", "doing", "stop", "save", "write", "note", "down", "to", "memory", "for", "later", "of", "a"}
    | {"make", "rule", "is", "that's", "final", "how", "we", "i", "work", "no", "exceptions", "our", "my", "style"}
    | {"applies", "goes", "everything", "always", "convention", "policy", "这样", "這樣", "这点", "這點"}
)


def lasting_statements(prompt: str) -> list[str]:
    """Return the sentences of `prompt`, as written, that state something meant to outlast the current task.

    Each comes with the reason that follows it and without its opening filler. Quotations, code and pasted text are
    passed over, and so is the middle of a prompt that is too long to have been typed.
    """
    sentences = typed_sentences(prompt)
    lasting = _find_lasting(sentences)
    statements = []
    last_reason = None
    for at in lasting:
        if at == last_reason:
            continue
        parts = [sentences[at]]
        if _ONLY_REFERS_BACK.issuperset(gist(sentences[at]).split()):
            if at == 0 or at - 1 in lasting:
                continue
            parts.insert(0, sentences[at - 1])
        elif at + 1 < len(sentences) and _is_reason(sentences[at + 1], sentences[at]):
            parts.append(sentences[at + 1])
            last_reason = at + 1
        statements.append(without_filler(_join(parts)))
    return list(dict.fromkeys(statements))


def _find_lasting(sentences: list[str]) -> list[int]:
    """Return the positions of the lasting statements among `sentences`."""
    scores = [_score(sentence) for sentence in sentences]
    doubts = sorted(((score.doubt, at) for at, score in enumerate(scores)), reverse=True)[:2]
    lasting = []
    under_heading = False
    for at, (sentence, score) in enumerate(zip(sentences, scores, strict=True)):
        doubt = next((doubt for doubt, source in doubts if source != at), 0)
        if sentence.endswith((":", "：")):
            # Such as "a few ground rules:", which speaks for the lines below it.
            under_heading = score.points >= OUTRIGHT
        elif score.is_enough(doubt) or (under_heading and not score.doubt):
            lasting.append(at)
        else:
            under_heading = False
    return lasting


def _score(sentence: str) -> Score:
    if not sentence.isascii() and sum("一" <= character <= "鿿" for character in sentence) > sentence.count(" "):
        from memfold.conversations.statements import chinese

        return chinese.score(sentence)
    return english.score(sentence)


def _is_reason(sentence: str, statement: str) -> bool:
    fits = len(statement) + len(sentence) < LONGEST_SENTENCE
    return fits and sentence.lower().startswith(_GIVES_REASON) and not sentence.endswith(("?", "？"))


def _join(sentences: list[str]) -> str:
    return "".join(sentence if sentence.endswith(("。", "！")) else f"{sentence} " for sentence in sentences).strip()
