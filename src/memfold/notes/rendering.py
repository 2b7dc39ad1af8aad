"""Printing that the layouts' own commands share."""

from memfold.markdown.text import shorten
from memfold.terminal import Output, Pen

_MOST_PRINTED = 100


def render_group(title: str, items: list[tuple[str, str]], pen: Pen) -> Output:
    yield pen(f"{title} ({len(items):,})", "bold")
    yield from (f"  {pen(name, 'cyan')}  {pen(shorten(text, 160))}" for name, text in items[:_MOST_PRINTED])
    if items[_MOST_PRINTED:]:
        yield pen(f"  and {len(items) - _MOST_PRINTED:,} more; --json has all", "dim")
