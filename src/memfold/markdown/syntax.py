"""`Syntax`, a layout's additions to Markdown. Every command imports this, so it has no parser."""

from typing import NamedTuple


class Syntax(NamedTuple):
    """What a layout's notes may hold besides Markdown, wikilinks and YAML. Patterns are regular expressions."""

    # Whether pages are outlines: each block is a list item, and the header is a run of `key:: value` lines. A wikilink
    # has no label or fragment, and a `#tag` is a link too.
    outlines: bool = False
    # A line of a header that has no `---` lines, with the groups `key` and `value`. A line without a key is skipped.
    field_line: str | None = None
    # More kinds of link, which count in code too. The target is in the group `path` (from the store's root), `name`
    # (resolved as a wikilink is) or `url` (outside the store).
    links: tuple[str, ...] = ()
    # The text from the start of a line to a link's target, if it says how the two notes are related. The group that
    # matches is the relation's name.
    relation: str | None = None


MARKDOWN = Syntax()
