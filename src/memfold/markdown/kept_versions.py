"""How the two versions that a sync conflict leaves are named and marked.

The second version of a note or an entry has the name of the first with a suffix. Notes can be renamed, so both also get
the same tag in their headers. A conflict is open while two current versions exist, so removing either settles it.
"""

import re
import zlib

MARK = "sync_conflict"

_COPY_NAME = re.compile(r"(.+)-conflict-[0-9a-f]{6}")


def tag_for(content: bytes) -> str:
    """Return six hexadecimal digits. The first is a letter, so that YAML reads them as text."""
    return f"{0xA00000 + zlib.crc32(content) % 0x600000:x}"


def copy_name(name: str, tag: str) -> str:
    return f"{name}-conflict-{tag}"


def original_name(name: str) -> str | None:
    """Return the name that a second version's stem or entry key was made from, or None for any other name."""
    return found[1] if (found := _COPY_NAME.fullmatch(name)) else None


def originals_of(id: str) -> list[str]:
    """Return the ids that the first version may have, if this is the id of a second. It may be in a bundle's folder."""
    name = original_name(id)
    return [name, f"{name}/{name.rpartition('/')[2]}"] if name else []
