"""Split a note into the sentences that may state something, each with the headings that give it a subject.

A list item and a table row count as sentences. Code, comments, footnotes, questions and bare links do not.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark

from memfold.markdown.text import one_line

_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES)
_INLINE_TAGS = ("Emphasis", "Strong", "Link", "Image", "TableCell")
_SKIPPED_TAGS = frozenset(("CodeBlock", "HtmlBlock", "FootnoteDefinition", "TableHead"))
# Text past this length is data or a pasted log, and would be slow to compare.
MAX_LENGTH = 1000
# A longer sentence that introduces a list states something by itself.
_MAX_LEAD_IN_WORDS = 8

# Code is matched first, so that nothing in it ends a sentence. A line that starts with a label starts a new one.
_SENTENCE_END = re.compile(
    r"(?=[`\].!?。！？\n])"  # one test rules out most positions
    r"(?:`[^`]*`|\]\([^()\s]*\)|(?P<end>"
    r"(?:\.(?<!\b[A-Za-z]\.[A-Za-z]\.)(?<!\b(?:Dr|Mr|Ms|St|vs|cf)\.)(?<!\bMrs\.)|[!?])[*_\"”)]*"
    r"(?: ?\[\^[^\[\]]*\])*+(?=\s++[^a-z(]|\s+\([A-Z])"
    r"|[。！？]|\n(?=[>\s]*+(?:\*\*[^*\n]{1,40}(?:[:：]\*\*|\*\*[:：])|[A-Z][\w ]{1,20}: ))))"
)
_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]|\[([^\[\]]*)\]\([^()]*\)")
_MARKUP = re.compile(r"(`[^`]*`)|!\[\[[^\[\]]*\]\]|!\[[^\[\]]*\]\([^()]*\)|\[\^[^\[\]]*\]|\*\*|\*(?=\w)|(?<=\w)\*")
_PREFIX = re.compile(r"^(?:\[\^[^\[\]]*\]|\[[ xX]\](?= )|\[!\w+\]|[>|\s])+")
# The name of a field, as in "Owner: Ana" or "`id` (INTEGER) - The key".
LABEL = re.compile(
    r"(`[^`]+`|[^:：`\s]{1,60}+(?: (?!is |are )[^:：`\s(]++){0,3}?)(?: ?\([^()]*\)|(?: [A-Z]+)+)?(?:: |：| [-–—] )"
)
_CELL_END = re.compile(r"(?<!\\)\|")
# The placeholder for an option's value, at the start of a row.
_OPTION_VALUE = re.compile(r"^(`--?[\w-]+) [A-Z][A-Z=_-]*`")
_BLOCK_ID = re.compile(r" \^[A-Za-z0-9-]+$")
# These give a fact's reasons and sources, which different facts may share.
_ASIDE = re.compile(r"\*\*(?:Why|How to apply|How):?\*\*")
_ASIDE_HEADINGS = frozenset(("citations", "references", "sources", "see also", "related", "cited by"))
_POINTER = re.compile(
    r"(?:\[\[[^\[\]]*\]\]|\[[^\[\]]*\]\([^()]*\))\s*(?:$|[-–—:] )|\[\d+\] |(?:See|Refer to|Sourced? from) .*[\[`]"
)
_HAS_WORDS = re.compile(r"\w\W+\w|[^\W\x00-\u2e7f]{3}")
_PLACEHOLDER = re.compile(r"\{\{|<%")


class Sentence(NamedTuple):
    """`line` counts from 0. `text` is `written` without its markup, apart from backticks.

    If an item or a row starts with a label, the `text` of each of its sentences does.
    """

    line: int
    written: str
    text: str
    # The headings above it, and the text that introduces its list.
    context: str
    is_item: bool
    # The first cell of its row, if it is in a table.
    row_key: str = ""


class _Block(NamedTuple):
    kind: str
    line: int
    source: str
    # How many list items or table rows it is in.
    depth: int


def sentences_of(body: str) -> list[Sentence]:
    if "<!--" in body or "%%" in body:
        body = _without_comments(body)
    found: list[Sentence] = []
    headings: dict[str, str] = {}
    lead_ins: dict[int, str] = {}
    for block in _blocks(body.replace("\r\n", "\n")):
        if block.kind.startswith("H"):
            headings = {level: text for level, text in headings.items() if level < block.kind}
            headings[block.kind], lead_ins = _plain(block.source[:MAX_LENGTH]), {}
        elif not (block.depth and any(text.lower().strip(":") in _ASIDE_HEADINGS for text in headings.values())):
            lead_ins = {depth: text for depth, text in lead_ins.items() if depth < block.depth}
            context = ". ".join([*headings.values(), *lead_ins.values()])
            label, row_key = "", _plain(_CELL_END.split(block.source, 1)[0]) if block.kind == "TableRow" else ""
            for place, (line, written) in enumerate(_split(block)):
                text = _OPTION_VALUE.sub(r"\1`", _plain(written)) if row_key else _plain(written)
                if text.endswith((":", "：")):
                    lead_ins[block.depth] = text.rstrip(":：")
                is_only_lead_in = text.endswith((":", "：")) and text.count(" ") < _MAX_LEAD_IN_WORDS
                if not is_only_lead_in and _may_state_a_fact(written, text):
                    found.append(Sentence(line, written, label + text, context, block.depth > 0, row_key))
                if block.depth and not place and (field := LABEL.match(text)):
                    label = f"{field[1]}: "
    return found


def _without_comments(body: str) -> str:
    """Remove the comments, and keep the line numbers."""
    from memfold.markdown.outline import Outline  # slow to load, and few notes have a comment

    pieces, position = [], 0
    for start, end in Outline(body, 0).comments:
        pieces += [body[position:start], "\n" * body.count("\n", start, end)]
        position = end
    return "".join(pieces) + body[position:]


def _blocks(body: str) -> Iterator[_Block]:
    """Yield each heading, table row and run of inline text."""
    data = body.encode(errors="replace")
    open_tags: list[str] = []
    start = end = line = counted_to = 0
    level = ""
    event: Any
    for event, where in _PARSER.events_with_range(body):
        tag = None if type(event) is str or "Text" in event else event.get("Start") or event.get("End")
        name = next(iter(tag)) if type(tag) is dict else tag
        if not name or name in _INLINE_TAGS:
            start, end = start if end else where["start"], max(end, where["end"])
            continue
        line, counted_to = line + data.count(b"\n", counted_to, start), max(start, counted_to)
        if end and open_tags and _SKIPPED_TAGS.isdisjoint(open_tags):
            kind = level if open_tags[-1] == "Heading" else open_tags[-1]
            depth = open_tags.count("Item") + open_tags.count("TableRow")
            yield _Block(kind, line, data[start:end].decode(), depth)
        end = 0
        if "Start" in event:
            open_tags.append(name)
            level = event["Start"]["Heading"]["level"] if name == "Heading" else level
        else:
            open_tags.pop()


def _split(block: _Block) -> Iterator[tuple[int, str]]:
    """Yield the line and the text of each sentence, up to a "Why" or "How to apply" label."""
    source, line, start = block.source, block.line, 0
    for end in (*(stop.end() for stop in _SENTENCE_END.finditer(source) if stop["end"]), len(source)):
        piece, start = source[start:end], end
        prefix = found[0] if (found := _PREFIX.match(piece)) else ""
        if _ASIDE.match(piece, len(prefix)):
            return
        if len(prefix) < len(piece) <= MAX_LENGTH:
            written = one_line(piece[len(prefix) :].replace("\n>", "\n"))
            yield line + prefix.count("\n"), _BLOCK_ID.sub("", written) if "^" in written else written
        line += piece.count("\n")


def _plain(written: str) -> str:
    text = _MARKUP.sub(lambda found: found[1] or "", written) if "*" in written or "[" in written else written
    text = _LINK.sub(lambda found: found[1] or found[2] or "", text) if "[" in text else text
    # A row's first cell is its subject, as a label is.
    return one_line(text.replace(" | ", ": "))


def _may_state_a_fact(written: str, text: str) -> bool:
    if text.endswith(("?", "？")) or _PLACEHOLDER.search(text) or _POINTER.match(written):
        return False
    return bool(_HAS_WORDS.search(_LINK.sub("", written) if "[" in written else written))
