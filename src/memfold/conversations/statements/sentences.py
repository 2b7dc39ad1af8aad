"""Find the sentences that a person typed, as opposed to the code, logs and documents pasted among them."""

import re
from collections.abc import Iterator

LONGEST_SENTENCE = 400
# Nobody types more. In a longer prompt, the person's own words come before or after what was pasted.
_TYPED_AT_EACH_END = 3000

_FENCES = ("```", "~~~", '"""')
_QUOTED_OR_CODE_START = (">", "$ ", "//", "/*", "--", "+", "|", "{", "[", "- [", "<", "@@", "    ", "\t")
_CODE_END = ("{", "}", ");", "*/", "\\", "-->")
_LOG_LEVELS = frozenset({"error", "err", "warning", "warn", "info", "debug", "fatal", "hint", "traceback", "todo"})
_LIST_MARKS = ("- ", "* ", "• ")

# Before a colon, these say that what follows is somebody else's text. Some are the first letters of several words.
_INTRODUCES_PASTED = (
    "here's", "here’s", "heres", "here is", "here are", "following", "below", "paste", "says", "said", "wrote", "sent",
    "summar", "translat", "proofread", "rewrite", "reword", "rephrase", "explain", "shorten", "tighten", "polish",
    "requirements", "criteria", "review this", "edit this", "fix this", "check this", "read this", "make this",
    "turn this", "got this", "get this", "翻译", "翻譯", "总结", "總結", "如下", "下面", "以下", "报错", "報錯", "润色",
)  # fmt: skip
# These can also name the topic of a rule ("commit messages: always in English"), so they need "the" or a line break.
_KINDS_OF_TEXT = (
    "output", "log", "error", "readme", "email", "message", "transcript", "notes", "ticket", "spec", "draft", "doc",
    "typo", "grammar", "comment", "paragraph", "text", "issue", "guide",
)  # fmt: skip
_DETERMINERS = frozenset({"the", "this", "these", "a", "an", "my", "his", "her", "their"})
# These need no colon when they open a line.
_PRESENTS_PASTED = ("here is ", "here's ", "here’s ", "heres ", "summar", "translate", "proofread", "below is")
_INTRODUCES_OWN = (
    "remember", "from now", "future", "forward", "rule", "prefer", "how i ", "how we ", "the thing", "the deal",
    "i said", "i've said",
)  # fmt: skip
_RESUMES_TYPING = ("also", "btw", "by the way", "and ", "oh ", "oh,", "ps", "p.s", "anyway", "另外", "对了", "對了")

_QUOTATION = r'"[^"]{0,300}"|“[^”]{0,300}”|「[^」]{0,300}」|`[^`]{0,300}`'
_ABBREVIATION = r"\b(?:e\.g|i\.e|vs|etc|Dr|Mr|Ms)\."
# The first group matches what may hold a full stop that does not end the sentence.
_SENTENCE_END = rf"({_QUOTATION}|{_ABBREVIATION})|[.!?](?=\s)|。|！|？"


def typed_sentences(prompt: str) -> list[str]:
    """Return the sentences that the person typed, as they were written."""
    lines = _typed_lines(_both_ends(_outside_fences(prompt)))
    return [part for line in lines for sentence in _split(line) for part in _shorten(sentence.strip()) if part]


def _outside_fences(prompt: str) -> str:
    for fence in _FENCES:
        if fence in prompt:
            # The fence stays, to show where the text that a colon introduced has ended.
            prompt = "\n```\n".join(prompt.split(fence)[::2])
    return prompt


def _both_ends(text: str) -> str:
    if len(text) <= 2 * _TYPED_AT_EACH_END:
        return text
    start, end = text[:_TYPED_AT_EACH_END], text[-_TYPED_AT_EACH_END:]
    return f"{_whole_sentences(start, cut_last=True)}\n\n{_whole_sentences(end, cut_last=False)}"


def _whole_sentences(text: str, *, cut_last: bool) -> str:
    """Return `text` without the part of a line or sentence that is left at one end, which could mislead."""
    for mark in ("\n", ". ", "。"):
        if mark in text:
            return text[: text.rindex(mark) + 1] if cut_last else text[text.index(mark) + 1 :]
    return ""


def _typed_lines(text: str) -> Iterator[str]:
    lines = text.strip().splitlines()
    in_pasted = False
    for number, line in enumerate(lines):
        if line == "```":
            in_pasted = False
        elif in_pasted:
            in_pasted = not _resumes_typing(lines, number)
        elif line.startswith(("#", "---", "From:", "Subject:", "Dear ")) and len(lines) > 1:
            in_pasted = True
        if in_pasted or line == "```" or not line.strip() or _is_machine_text(line):
            continue
        introduction = _introduction(line)
        in_pasted = bool(introduction)
        yield (introduction or line).strip()


def _resumes_typing(lines: list[str], number: int) -> bool:
    """Return whether this line, after pasted text, is the person's again."""
    line = lines[number]
    if number < 2 or lines[number - 1].strip() or not lines[number - 2].strip() or lines[number - 2].endswith(":"):
        return False
    is_last = number == len(lines) - 1
    changes_style = line[:1].islower() or _is_machine_text(lines[number - 2])
    return line.lower().startswith(_RESUMES_TYPING) or (is_last and changes_style)


def _is_machine_text(line: str) -> bool:
    first_words = line.split(maxsplit=2)[:2]
    return (
        line.startswith(_QUOTED_OR_CODE_START)
        or line.rstrip().endswith(_CODE_END)
        or line[:4].isdigit()
        or any(_is_log_level(word) for word in first_words)
    )


def _is_log_level(word: str) -> bool:
    name = word.strip("[]:!")
    is_marked = word.endswith(":") or word.isupper()
    return is_marked and (name.lower() in _LOG_LEVELS or name.endswith(("Error", "Warning", "Exception")))


def _introduction(line: str) -> str:
    """Return the start of `line` if it introduces pasted text, as "summarize this:" does."""
    colon = f"{line} ".replace("：", ": ").find(": ")
    lead = line.lower() if colon < 0 else line[:colon].lower().rpartition(". ")[2]
    if _mentions(lead, _INTRODUCES_OWN):
        return ""
    if colon < 0:
        return line if lead.startswith(_PRESENTS_PASTED) else ""
    names_one_text = not line[colon + 1 :].strip() or not _DETERMINERS.isdisjoint(lead.split())
    is_pasted = _mentions(lead, _INTRODUCES_PASTED) or (names_one_text and _mentions(lead, _KINDS_OF_TEXT))
    return line[: colon + 1] if is_pasted else ""


def _mentions(text: str, cues: tuple[str, ...]) -> bool:
    """Return whether a word of `text` starts with one of `cues`. Chinese has no spaces, so its cues match anywhere."""
    spaced = f" {text}"
    return any((f" {cue}" if cue[0].isascii() else cue) in spaced for cue in cues)


def _split(line: str) -> Iterator[str]:
    start = 2 if line.startswith(_LIST_MARKS) else 0
    if any(mark in line[:-1] for mark in ".!?。！？"):
        for match in re.finditer(_SENTENCE_END, line):
            if not match[1]:
                yield line[start : match.end()]
                start = match.end()
    yield line[start:]


def _shorten(sentence: str) -> Iterator[str]:
    """Yield a run-on sentence in parts, cut where a new thought is most likely to start."""
    while len(sentence) > LONGEST_SENTENCE:
        cuts = (sentence.rfind(mark, 80, LONGEST_SENTENCE) for mark in (" also ", "; ", ", ", "，", " and ", " "))
        cut = next((cut + 1 for cut in cuts if cut > 0), LONGEST_SENTENCE)
        yield sentence[:cut].strip()
        sentence = sentence[cut:].strip()
    yield sentence
