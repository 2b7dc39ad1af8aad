"""Find the sentences of a prompt that are worth keeping: preferences, corrections, decisions and standing facts."""

import re

__all__ = ["gist", "lasting_statements"]

_SENTENCE = r"[^.!?。！？\n]+(?:[.!?](?=\S)[^.!?。！？\n]+)*[.!?。！？]?"
_FRAMING = ("from now on", "going forward", "remember that", "以后", "以後", "从现在起", "從現在起", "记住", "記住")
_FILLER = ("no,", "please", "again,", "i told you")
_CUES = (*_FRAMING, "we never", "we always", "i prefer", "we decided", "不要再", "我们决定", "我們決定")


def lasting_statements(prompt: str) -> list[str]:
    """Return the sentences of `prompt`, as written, that state something meant to outlast the current task."""
    if not _has_cue(prompt):
        return []
    sentences = (sentence.strip() for sentence in re.findall(_SENTENCE, prompt))
    return [sentence[:400] for sentence in sentences if _has_cue(sentence) and not sentence.endswith(("?", "？"))]


def gist(statement: str) -> str:
    """Return `statement` in lower case and without its framing, so that two wordings of it can be compared."""
    text = statement.lower()
    for phrase in (*_FRAMING, *_FILLER):
        text = text.replace(phrase, "")
    return " ".join(text.split()).strip(" ,.:!，。：！")


def _has_cue(text: str) -> bool:
    lowered = text.lower()
    return any(cue in lowered for cue in _CUES)
