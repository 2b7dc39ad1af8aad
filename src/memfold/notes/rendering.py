"""Terminal output that the memOrb and tiered commands share."""

from memfold.markdown.text import shorten
from memfold.terminal import Output, Pen

_MAX_ITEMS = 100


def render_group(title: str, items: list[tuple[str, str]], pen: Pen) -> Output:
    """Print a heading with a count, and then each item's name and text."""
    yield pen(f"{title} ({len(items):,})", "bold")
    yield from (f"  {pen(name, 'cyan')}  {pen(shorten(text, 160))}" for name, text in items[:_MAX_ITEMS])
    if items[_MAX_ITEMS:]:
        yield pen(f"  and {len(items) - _MAX_ITEMS:,} more; use --json to see all", "dim")
