"""Merge an imported index or log into a store's own. The store's lines all stay, and nothing is added twice."""

import re
from collections import defaultdict
from datetime import date

from memfold.markdown.header import Header
from memfold.markdown.index_file import IndexFile, visible_lines
from memfold.markdown.log_file import day_of
from memfold.markdown.outline import Outline
from memfold.markdown.text import BOM, Lines, newline_of, with_newline

_BULLETS = ("- ", "* ", "+ ")


def body_of(text: str) -> str:
    """Return the text after the header, with LF line ends and no leading blank lines."""
    return text[Header(text).body_start :].replace("\r\n", "\n").lstrip("\n")


def is_blank(text: str) -> bool:
    """Whether the body has nothing but headings."""
    return all(line.startswith("#") for line in body_of(text).splitlines() if line.strip())


def prose_of(index: str) -> str:
    """Return an index's text without its headings and the lines that list notes or folders."""
    listing = IndexFile("index.md", body := body_of(index))
    heading_or_folder = re.compile(r"#|\s*[-*+] \[[^\n]*\]\([^\s:]*/\)")
    lines = zip(body.split("\n"), listing.visible, strict=False)
    kept = (
        "" if line.isspace() or heading_or_folder.match(visible) or any(listing.entries([number])) else line
        for number, (line, visible) in enumerate(lines)
    )
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip("\n")


def add_prose(own: str, prose: str) -> str:
    """Add the paragraphs of `prose` that `own` lacks, above its first list or section."""
    known = {"", *map(str.strip, own.removeprefix(BOM).split("\n"))}
    new = [each for each in prose.split("\n\n") if not known.issuperset(map(str.strip, each.split("\n")))]
    if not new:
        return own
    start = Header(own).body_start
    outline = Outline(own, start)
    candidates = re.compile(r"^(?:##|[-*+] )", re.MULTILINE).finditer(own, start)
    section = next((found for found in candidates if not outline.is_code_or_comment(found.start())), None)
    at = section.start() if section else len(own)
    head = own[:at].rstrip("\r\n")
    return (
        head
        + with_newline("\n\n" * bool(head) + "\n\n".join(new) + "\n" + "\n" * bool(section), newline_of(own))
        + own[at:]
    )


def _entries_by_day(log: str) -> dict[date | None, list[str]]:
    """Return a log's entries by day. Those above the first day are under None."""
    lines = Lines(body_of(log))
    days = defaultdict[date | None, list[str]](list)
    heading, entries = None, list[str]()
    for line, visible in zip(lines.all(), visible_lines(lines), strict=False):
        if visible.startswith("## ") and (day := day_of(visible)):
            heading, entries = day, []
            if (remark := line[3:].strip()) != str(day):
                (entries := days[day]).append(f"### {remark}")
        elif visible.startswith("# ") and not days:
            continue
        elif visible.startswith((*_BULLETS, "## ")) or (line.strip() and not entries):
            entries = days[heading]
            entries.append(f"#{line}" if visible.startswith("## ") else line)  # `##` is kept for days
        elif entries:
            entries[-1] += f"\n{line}"
    return {day: [entry.rstrip() for entry in entries] for day, entries in days.items()}


def merge_logs(own: str, other: str) -> str:
    """Add each entry of `other` that `own` lacks, under its day."""
    incoming = _entries_by_day(other)
    undated = "\n\n".join(incoming.pop(None, []))
    present = _entries_by_day(own)
    lines = Lines(own)
    headings = [
        (number, day) for number, line in enumerate(visible_lines(lines)) if line[:3] == "## " and (day := day_of(line))
    ]
    end = lines.end_of_text(0, len(lines))
    spans = zip(headings, [*(number for number, _ in headings[1:]), len(lines)], strict=False)
    sections = {day: (start, stop) for (start, day), stop in reversed(list(spans))}  # a repeated day's first counts
    additions = defaultdict[int, list[str]](list)
    older = 0  # the first heading that is older than the day
    for day in sorted(filter(None, incoming), reverse=True):
        known = {line for entry in present.get(day, ()) for line in entry.split("\n")}
        new = [entry for entry in incoming[day] if not known.issuperset(entry.split("\n"))]
        if not (new := [line for entry in new for line in entry.split("\n")]):
            continue
        if day in sections:
            additions[lines.end_of_text(*sections[day])][:0] = new
        else:
            while older < len(headings) and headings[older][1] > day:
                older += 1
            at = lines.end_of_text(0, headings[older][0]) if older < len(headings) else end
            additions[at] += ["", f"## {day}", "", *new]
    for at in sorted(additions, reverse=True):
        lines.insert(at, additions[at])
    return add_prose(str(lines), undated)
