"""The syntax of outliners such as Logseq: each block is a list item, and `key:: value` lines are properties."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from memfold.markdown.names import name_key
from memfold.markdown.text import BOM, newline_of, one_line

# These patterns are compiled on first use, since most stores have no outlines.
_KEY = r"[^\s:#\[\]`\"'*>|][^\s:]{0,200}"
PROPERTY = rf"(?P<key>{_KEY})::(?:[ \t]+(?P<value>[^\r\n]*)|(?=\r?\n|\Z))"
# The page's properties come first. They may be a list item, if that holds nothing else.
_PAGE_PROPERTIES = (
    rf"{BOM}?(?:[ \t]*\r?\n){{0,9}}(?P<lines>"
    rf"(?:{_KEY}::(?:[ \t][^\n]*|\r)?(?:\n|\Z))++"
    rf"|- {_KEY}::(?:[ \t][^\n]*|\r)?(?:\n|\Z)(?:  {_KEY}::(?:[ \t][^\n]*|\r)?(?:\n|\Z))*+(?![ \t]+\S))"
)
PAGE_LINK = r"\[\[[ \t]*+([^\[\]\n]{1,500}?)[ \t]*\]\]"
# A tag may hold punctuation, but does not end in any.
TAG = r"#(?<!\S#)(\w(?:[\w/.+-]{0,200}[\w+])?)"
_NAME_IN_LIST = r"#?\[\[([^\[\]]+)\]\]|#([^\s,，]+)|([^\s,，](?:(?!\s#|#?\[\[)[^,，])*)"
# The values of these are names of pages, even without brackets.
_NAME_KEYS = ("tags", "alias", "aliases")
# What is not a block's text: its indent and bullet, its properties, and the lines of a drawer such as `:LOGBOOK:`.
_MARKUP = rf"(?m)^[ \t]*+(?:-(?: |(?=\r?$)))?(?:(?:{_KEY}::(?=\s)|:[A-Z]+:|CLOCK: )[^\n]*)?"


def page_properties(text: str) -> tuple[int, int] | None:
    """Return the span of the lines that hold a page's properties."""
    found = re.match(_PAGE_PROPERTIES, text)
    return found.span("lines") if found else None


def read_properties(source: str) -> dict[str, Any]:
    return {
        found["key"]: _read_value(found["key"], (found["value"] or "").strip())
        for found in re.finditer(PROPERTY, source)
    }


def _read_value(key: str, value: str) -> str | list[str]:
    if key.lower() in (*_NAME_KEYS, "type"):
        names = [found[found.lastindex or 0].strip() for found in re.finditer(_NAME_IN_LIST, value)]
        return names[0] if key.lower() == "type" and len(names) == 1 else names
    if key.lower() == "title" and (link := re.fullmatch(PAGE_LINK, value)):
        return link[1]
    if len(value) > 1 and value[0] == value[-1] == '"':  # quotes stop a value from being read as links
        return value[1:-1]
    links = [found[0] for found in re.finditer(PAGE_LINK, value)]
    return links if links[1:] and not re.sub(PAGE_LINK, "", value).strip(", ") else value


def listed_tags(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the span of each page that these properties name without brackets: by `#`, or in the list of tags."""
    for line in re.compile(PROPERTY).finditer(text, start, end):
        if line["value"] and line["value"][0] != '"':
            yield from (found.span(1) for found in re.compile(TAG).finditer(text, *line.span("value")))
        if line["value"] and line["key"].lower() == "tags":
            names = re.compile(_NAME_IN_LIST).finditer(text, *line.span("value"))
            yield from ((found.start(), found.start() + len(found[3].rstrip())) for found in names if found[3])


def naming_lines(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the span of each of these properties that gives the page a name."""
    lines = re.compile(PROPERTY).finditer(text, start, end)
    return (line.span() for line in lines if line["key"].lower() in ("title", "alias", "aliases"))


def render_properties(fields: Mapping[str, Any]) -> str:
    """Return a line for each field that is not None. A nested field gets a dotted key."""
    return "".join(
        render_properties({f"{key}.{inner}": item for inner, item in value.items()})
        if isinstance(value, Mapping)
        else f"{'-'.join(key.replace(':', ' ').split())}:: {_render_value(key, value)}\n"
        for key, value in fields.items()
        if value is not None
    )


def _render_value(key: str, value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Sequence) and not isinstance(value, str):
        items = (one_line(str(item)) for item in value)
        return ", ".join(f"[[{item}]]" if key in _NAME_KEYS and re.search("[,，#]", item) else item for item in items)
    text = one_line(str(value))
    return f'"{text}"' if key != "title" and key not in _NAME_KEYS and re.search(r'(?<!\S)#\S|^".*"$', text) else text


def with_property(text: str, key: str, value: Any) -> str:
    """Return a page with one property set or, if the value is None, removed. No other line changes."""
    newline, top = newline_of(text), int(text.startswith(BOM))
    line = render_properties({key: value}).replace("\n", newline)
    if not (span := page_properties(text)):
        return text[:top] + line + newline * bool(line and text[top:]) + text[top:]
    start, end = span
    lines = re.findall(r"[^\n]+\n?", text[start:end])
    is_item = lines[0].startswith("- ")
    lines = [each[2 * is_item :] for each in lines]
    own = [at for at, each in enumerate(lines) if name_key(each.partition("::")[0]) == name_key(key)]
    if own and line:
        written, _, old = lines[own[-1]].partition("::")
        if _read_value(key, old.strip()) == _read_value(key, line.partition("::")[2].strip()):
            return text
        if key in _NAME_KEYS and isinstance(value, list) and "[[" in old:  # keep the line's way of writing names
            line = render_properties({key: ", ".join(f"[[{each}]]" for each in value)}).replace("\n", newline)
        lines[own[-1]] = written + line[line.index("::") :] if line.count("\n") == 1 else line
    elif line:
        lines[-1:] = [lines[-1] if lines[-1].endswith("\n") else lines[-1] + newline, *line.splitlines(keepends=True)]
    else:
        lines = [each for at, each in enumerate(lines) if at not in own]
    if not lines:
        return text[:start] + text[end:].removeprefix(newline)
    return text[:start] + ("- " + "  ".join(lines) if is_item else "".join(lines)) + text[end:]


def flattened(body: str) -> str:
    """Return an outline with only its blocks' text. The rest becomes line breaks, so that offsets stay the same.

    A Markdown parser would take the children of a heading or a paragraph for indented code.
    """
    return re.sub(_MARKUP, lambda found: "\n" * len(found[0]), body)


def as_blocks(markdown: str, below: str = "") -> str:
    """Return text as an outline: each paragraph, heading, table or fenced code is a block, and list items stay so.

    The blocks are indented like the first child of the outline `below`, which they continue.
    """
    lines: list[str] = []
    fence, starts_block, indent = "", True, "  "
    for line in markdown.replace("\r\n", "\n").strip("\n").split("\n"):
        if fence:
            lines.append(indent + line)
        elif not line.strip():
            starts_block = True
            continue
        elif item := re.match(r"([ \t]*)[-*+](?= |$)", line):
            lines.append(f"{item[1]}-{line[item.end() :]}")
            indent = ""
        elif line[0] in " \t" and lines:
            lines.append(indent + line)
        else:
            lines.append(("- " if starts_block or re.match(r"#+ ", line) else "  ") + line)
            indent = "  "
        mark = re.match(r"[ \t]*(?:[-*+] )?(`{3,}|~{3,})(?!.*`)", line)
        if mark and mark[1].startswith(fence):
            fence = "" if fence else mark[1]
        starts_block = False
    child = re.search(r"\n([ \t]*)- ", below)
    return "".join(f"{child[1] if child else ''}{line}\n" for line in lines)
