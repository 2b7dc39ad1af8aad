"""Reading the description of a pull request or commit: what it says, without its template and other filler."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from memfold.markdown.outline import plain_text
from memfold.markdown.text import first_sentence, shorten
from memfold.project.sources.claims import without_keys
from memfold.project.sources.records import without_trailers
from memfold.project.sources.titles import repeats

RISK = re.compile(
    r"\b(?:follow[- ]?ups?\b(?! (?:to|of|on)\b)|(?<!no )(?<!low )risk[sy]?\b|todo\b|known (?:issue|limit|problem)"
    r"|caveats?\b|limitations?\b|breaking[- ]changes?:|next (?:up|steps?):|future work|workaround)|後續|后续|風險|风险",
    re.IGNORECASE,
)
_REASON = re.compile(
    r"\b(?:because|since|so|instead|rather than|cho[os]+e|decided|considered|caused?|otherwise|must|never)\b",
    re.IGNORECASE,
)
_MAX_TEXT, _MAX_PARAGRAPHS, _MAX_LENGTH, _MAX_STATEMENTS = 20_000, 60, 300, 5

_HTML_COMMENT = re.compile(r"<!--(?:(?!<!--|-->).)*-->", re.DOTALL)
_HEADING = re.compile(r" {0,3}#+[ \t]+(.*)|\*\*([^*]{1,60})\*\*:?|([A-Z][\w -]{1,24}):")
_FORM_HEADING = re.compile(
    r"check ?list|(?:types?|kind) of|\b(?:pr|change) type|screenshot|prerequisite|reviewer|licen[cs]e"
)
_TEST_HEADING = re.compile(r"\btest(?:s|ed|ing)?\b|validation|verif|\bqa\b")
_RISK_HEADING = re.compile(r"follow[- ]?up|risk|todo|known|caveat|limitation|breaking|next step|future work")
_TEST_LABEL = re.compile(
    r"(?:test(?:s|ed|ing| plan)?|verified)(?::| (?:with|by|on|in|locally|manually)\b)", re.IGNORECASE
)
_BLOCKS = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|<details>.*?(?:</details>|\Z)", re.DOTALL | re.MULTILINE)
_ITEM = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)])\s+(?:\[(?P<box>[ xX])\]\s*)?")
# A rule, a table's row, a quotation, a frame of a stack trace, or a compiler's message.
_NOT_PROSE = re.compile(r"\s*(?:[-=_*]{3,}$|\||>|#\d+ +(?:0x|in )|\S{1,200}:\d+:\d+: )")
_REFERENCE = r"(?>https?://\S+|[\w./-]{0,200}#\d+|[A-Za-z]\w{0,20}-\d+)"
_POINTER = re.compile(
    r"(?:^|(?<=[.!?] ))(?:clos\w+|fix\w*|resolv\w+|refs?|references|see(?: also)?|relate[sd](?: to| work items)?"
    rf"|part of|for|issue|ticket|reverts)?:? ?{_REFERENCE}(?:(?>,? and |, ?| ){_REFERENCE})*+(?:\.(?: |$)|$)"
    r"|This reverts (?:commit \w+(?:, reversing changes made to \w+)?|merge request !\d+)\.? ?",
    re.IGNORECASE,
)
# One word, or a few that introduce code or a list.
_FRAGMENT = re.compile(r"[A-Za-z]+[.!?]*|(?:\S+ ){0,6}\S+:")
_FILLER = re.compile(
    r"\W*+(?:n/?a|none|no|yes|tbd|wip|nits?|typos?|oops|clean ?up|fmt|format(?:ting)?|lint|rebase|(?:unit )?tests?"
    r"|(?:fix(?:e[sd])?|run|add|update[sd]?) (?:the |a )?(?:lint\w*|typos?|tests?|ci|build|format\w*|docs|\S+\.\w+)"
    r"|(?:address|apply)\w* (?:\w+ ){0,2}(?:comments?|feedback|suggestions?|review).{0,30}|(?:fixup|squash)!.*"
    r"|merge (?:remote-tracking )?branch .*|generated (?:with|by) .{1,60}|(?:closes|fixes|resolves):? ?#.{0,20})?\W*",
    re.IGNORECASE,
)


class Description(NamedTuple):
    """Each item is plain text, of a few sentences at most."""

    statements: list[str]
    validation: list[str]
    risks: list[str]


def read_description(markdown: str | None, title: str | None = None) -> Description:
    found = Description([], [], [])
    for heading, text in _paragraphs(markdown or ""):
        if repeats(without_keys(text), without_keys(title or "")) or _FILLER.fullmatch(text):
            continue
        if _RISK_HEADING.search(heading):
            found.risks.append(text)
        elif _TEST_HEADING.search(heading) or _TEST_LABEL.match(text):
            found.validation.append(text)
        else:
            sentences = list(sentences_of(text))
            start = next((n for n, each in enumerate(sentences) if _is_risk(each)), len(sentences))
            found.statements.extend(_joined(sentences[:start]))
            found.risks.extend(_joined(sentences[start:]))
    statements = [each for each in dict.fromkeys(found.statements) if not _FRAGMENT.fullmatch(each)]
    # The first statement says what the change is about. Of the rest, those that give a reason matter most.
    kept = statements[:1] + sorted(statements[1:], key=lambda each: not _REASON.search(each))[: _MAX_STATEMENTS - 1]
    return Description([each for each in statements if each in kept], found.validation[:3], found.risks[:3])


def plain_words(markdown: str | None, length: int) -> str:
    """Return the visible text on one line, shortened to `length`."""
    text = _HTML_COMMENT.sub(" ", (markdown or "")[: 20 * length + 2000])
    text = re.sub(r"(?m)^ {0,3}#+[ \t]+(.*)", lambda heading: heading[1].rstrip(":. \t") + ":\n", text)
    # Escape `<`, or it could open an HTML tag that hides the text after it.
    return shorten(html.unescape(plain_text(text.replace("<", "&lt;"))), length)


def _is_risk(sentence: str) -> bool:
    """A sentence such as "We chose X, since Y is risky" is a decision."""
    return bool(RISK.match(sentence) or (RISK.search(sentence) and not _REASON.search(sentence)))


def _paragraphs(markdown: str) -> Iterator[tuple[str, str]]:
    """Yield each paragraph or list item as plain text, with its heading in lower case."""
    text = _BLOCKS.sub("", without_trailers(_HTML_COMMENT.sub(" ", markdown[:_MAX_TEXT].replace("\r\n", "\n"))))
    heading, is_label, lines = "", False, list[str]()
    blocks: list[tuple[str, list[str]]] = []
    for line in map(str.rstrip, text.split("\n")):
        item = _ITEM.match(line)
        # A label such as "Testing:" covers only the lines that directly follow it.
        if is_label and not line and lines:
            heading, is_label = "", False
        if (found := _HEADING.fullmatch(line)) and not (found[3] and lines):
            heading, is_label, lines = "".join(found.groups("")).lower(), bool(found[3]), []
        elif not line or _NOT_PROSE.match(line) or (line.startswith(("    ", "\t")) and not (item or lines)):
            lines = []
        elif item or not lines:
            lines = [line[item.end() :] if item else line.lstrip()]
            # A ticked box says something only in a test plan.
            is_box = item and item["box"] and not (item["box"] != " " and _TEST_HEADING.search(heading))
            if not is_box and not _FORM_HEADING.search(heading):
                blocks.append((heading, lines))
        else:
            lines.append(line.strip())
    for heading, lines in blocks[:_MAX_PARAGRAPHS]:
        kept = " ".join(line for line in lines if not _POINTER.fullmatch(line) or line[0].islower())
        yield heading, _POINTER.sub("", plain_words(kept, 2000)).strip()


def sentences_of(text: str) -> Iterator[str]:
    while text:
        yield (sentence := first_sentence(text))
        text = text[len(sentence) :].lstrip()


def _joined(sentences: list[str]) -> list[str]:
    """Join neighbouring sentences, as long as the result stays short."""
    parts: list[str] = []
    for sentence in sentences:
        if parts and len(parts[-1]) + len(sentence) < _MAX_LENGTH:
            parts[-1] += f" {sentence}"
        else:
            parts.append(sentence)
    return parts
