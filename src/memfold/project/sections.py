"""The section headings of a capsule, and reading its sections. It uses no Markdown parser, to keep a brief fast."""

import re

INTENT, RELATIONSHIPS, OUTCOME = "Original intent", "Relationships", "Outcome"
DECISIONS, VALIDATION, REVIEW = "Decisions and actions", "Validation evidence", "Review and rework"
RISKS, DOCUMENTATION = "Follow-ups and risks", "Documentation impact"
WARNINGS, CITATIONS = "Capture warnings", "Citations"
NOTHING = "None recorded."
# How the lines start that say that the work was undone, or is not done.
REVERTED, UNFINISHED = "Reverted", "Not finished when captured"
# The text that people wrote outside the managed block.
OWN_NOTES = "Notes"

_KNOWN = (INTENT, RELATIONSHIPS, OUTCOME, DECISIONS, VALIDATION, REVIEW, RISKS, DOCUMENTATION, WARNINGS, CITATIONS)
_BY_SPELLING = {heading.lower(): heading for heading in (*_KNOWN, "Source refs")}
_EMPTY = re.compile(r"(?:none|no [\w ,-]{1,60})(?: (?:recorded|found|captured))\.?|none\.?", re.IGNORECASE)
_CITATION_MARKS = re.compile(r"(?: \[\d+\])+(?= <!--|$)")


def without_citations(line: str) -> str:
    return _CITATION_MARKS.sub("", line)


def sections_of(body: str) -> dict[str, list[str]]:
    """Return the lines of each section, without bullets, citation marks or lines such as "None recorded"."""
    found: dict[str, list[str]] = {}
    heading = OWN_NOTES
    for line in map(str.strip, body.splitlines()):
        if re.match(r"<!--\s*(?:BEGIN|END) OPENSYMPHONY", line):
            heading = OWN_NOTES
        elif re.match(r"#+ ", line):
            heading = _BY_SPELLING.get(line.lstrip("# ").lower(), OWN_NOTES)
        elif (text := without_citations(re.sub(r"^[-*+] +", "", line))) and not _EMPTY.fullmatch(text):
            found.setdefault(heading, []).append(text)
    return found
