"""Remove the words around a statement that say how it is meant, and not what it says."""

import re

_FILLER = (
    r"(?:and|but|so|also|oh|ok|okay|hey|well|yeah|anyway|btw|by the way|thanks|thank you|p\.?s|ugh|hmm|um)\b"
    r"(?![-'’/]|\.\w| you know| that\b| for\b)"
    r"|(?:great|cool|nice|perfect|good)(?=[,!])|one (?:more )?thing(?: though)?(?=[,:])"
    r"|另外|还有|還有|对了|對了|好的"
)
_PUNCTUATION = " ,.;:!?-—–，。；：！？、"

_CORRECTION = (
    r"no(?=\s*[,.!:—-]\s| (?:no|we|i|you|it|it's|the|that|that's|use|don't|dont|never|always)\b)|nope|actually"
)
_REMINDER = (
    r"again|as i said(?: before)?|like i said|i(?:'ve| have)?(?: already)? told you(?: already| before)?(?: that| to)?"
    r"|i keep telling you(?: that| to)?|for the last time|how many times do i have to (?:say it|tell you)"
)
_REQUEST_TO_KEEP = (
    r"(?:remember|don'?t forget|do not forget|(?:keep|bear) in mind)(?: that| to| this(?=:))?"
    r"|note(?: that| to self|(?=:))|(?:new )?(?:rule|policy|decision)(?=:)"
    r"|fyi|heads up|just so you know|for the record|for future reference"
)
_REQUEST = r"(?:can|could|would) you|i (?:want|need) you to|make sure (?:you|to)|you (?:should|must)|always|just"
_DECISION = r"(?:we|i)(?:'ve| have)? (?:decided|agreed) (?:to|that|on)"
_OPENING = rf"(?:{_CORRECTION}|{_REMINDER}|{_REQUEST_TO_KEEP}|{_REQUEST}|{_DECISION})(?![\w'/-]|\.\w)"
_CHINESE_OPENING = (
    "不对|不對|不是(?=[，,])|不(?=[，,])|请|請|[记記][住得]|[别別]忘了|我[们們]?(?:已[经經])?[决決]定了?|我[说說][过過]了?"
    "|(?:我[们們]|你)?(?:以|今|往)[后後]都?|下次|[从從](?:[现現]在|今天)(?:起|[开開]始)|[从從]今[以往][后後]"
)
_ANYWHERE = (
    r",? ?\b(?:(?:from|form) (?:now|here) on(?:wards?| out)?|(?:going|moving) forward|in (?:the )?future|next time"
    r"|please|pls|plz)\b,?|(?<=不要)再|(?<=[别別])再"
)
# A "no" without a comma may be part of what is said, as in "no tabs".
_SPOKEN_OPENING = (
    r"(?:no|nope|actually|again)(?=\s*[,.!:—]\s)|(?:from (?:now|here) on(?:wards?| out)?|going forward|please)(?=[ ,:])"
    r"|(?:不对|不對|不是|不)(?=[，,])"
)
_CLOSING = (
    r"[ ,.](?:again|anymore|any more|btw|thanks|ok|okay|always|ever|(?:remember|keep) (?:that|this)(?: in mind)?)$"
)


def without_filler(sentence: str) -> str:
    """Return `sentence` without opening words such as "oh and", and otherwise as it was written."""
    return _without_opening(sentence, _FILLER) or sentence


def as_fact(statement: str) -> str:
    """Return `statement` without an opening that makes sense only in its conversation, such as "No, from now on"."""
    text = _without_opening(statement, f"{_FILLER}|{_SPOKEN_OPENING}")
    if text == statement or not text.strip(_PUNCTUATION):
        return statement
    # A word that may be a name, such as `a.md`, keeps its case.
    return re.sub(r"^[a-z](?=[a-z']*[ ,])", lambda letter: letter[0].upper(), text)


def gist(statement: str) -> str:
    """Return `statement` in lower case and without its framing, so that two wordings of it can be compared.

    Negations are kept. The result is empty when there is nothing but framing, as in "please remember that".
    """
    text = " ".join(statement.lower().replace("’", "'").split())
    text = re.sub(_ANYWHERE, "", text).strip(_PUNCTUATION)
    text = _without_opening(text, f"{_FILLER}|{_OPENING}|{_CHINESE_OPENING}")
    return re.sub(_CLOSING, "", text).strip(_PUNCTUATION)


def _without_opening(text: str, pattern: str) -> str:
    opening = re.compile(rf"(?:{pattern})[\s,.;:!—–，。：！]*(?:-+ )?", re.IGNORECASE)
    start = 0
    while match := opening.match(text, start):
        start = match.end()
    return text[start:]
