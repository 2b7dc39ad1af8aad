"""What a file's path says about a change: whether the file matters, and which part of the code it is in."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

# Files that change along with almost any work.
_INCIDENTAL = re.compile(
    r"(?:^|/)(?:[^/]*[.-]lock(?:b|file|\.json|\.ya?ml|\.hcl)?|go\.(?:sum|mod)|npm-shrinkwrap\.json|package\.(?:json|resolved)"
    r"|pyproject\.toml|cargo\.toml|(?:requirements|constraints)[\w-]*\.txt|\.gitignore|_*version_*\.\w+"
    r"|(?:changelog|changes|history|news|release[-_]notes|authors|contributors|version)(?:\.(?:md|rst|txt))?)$"
    r"|^(?:\.changeset|changelog\.d)/",
    re.IGNORECASE,
)
_SUPPORTING = re.compile(
    r"(?:^|/)(?:\.|(?:tests?|__tests__|specs?|e2e|testdata|fixtures|docs?|examples?|benchmarks?|vendor|third_party)/"
    r"|test_)|[._](?:test|spec)\.\w+$",
    re.IGNORECASE,
)
# Names that say how code is arranged, and not what it is about.
_ARRANGEMENT = re.compile(
    r"src|source|sources|libs?|apps?|pkg|packages|crates|modules|internal|cmd|main|java|kotlin|com|org|components"
    r"|features|services|index|init|mod|utils?|helpers?|common|readme|makefile|license|setup",
    re.IGNORECASE,
)
# A folder with this share of the code is the project itself.
_PROJECT_SHARE = 0.7
# An area has more than this share of a change's files.
_AREA_SHARE = 1 / 3


def is_incidental(path: str) -> bool:
    """Whether it is a lock file, a changelog or the like. Two changes that share only these are unrelated."""
    return bool(_INCIDENTAL.search(path))


def is_supporting(path: str) -> bool:
    """Whether it is a test, a document or a setting, and not the product's own code."""
    return bool(_SUPPORTING.search(path))


def _is_code(path: str) -> bool:
    return not (is_incidental(path) or is_supporting(path))


class CodeAreas:
    """The parts of a project: the first folder or module with a telling name, below the project's own folder."""

    def __init__(self, files: Iterable[str]) -> None:
        code = [path.split("/") for path in files if _is_code(path)]
        self._sizes = Counter("/".join(parts[:end]) for parts in code for end in range(1, len(parts) + 1))
        self._total = sum(len(parts) > 1 for parts in code)

    def of(self, paths: Sequence[str]) -> list[str]:
        """Return the one or two parts that hold most of these files. A change that is spread widely has none."""
        counts = Counter(filter(None, map(self._part_of, filter(_is_code, paths))))
        # A module is a weaker sign than a folder, since a change often touches a second file in passing.
        return [
            name
            for (name, is_file), count in counts.most_common(2)
            if count > (0.5 if is_file else _AREA_SHARE) * counts.total()
        ]

    def _part_of(self, path: str) -> tuple[str, bool] | None:
        """Return the part's name, and whether it is a single module."""
        parts = path.split("/")
        for end, part in enumerate(parts, 1):
            is_file, size = end == len(parts), self._sizes["/".join(parts[:end])]
            name = part.partition(".")[0].strip("_") if is_file else part
            if not size:  # it has been removed or moved since
                return None
            if not _ARRANGEMENT.fullmatch(name) and (is_file or size < _PROJECT_SHARE * self._total):
                return name, is_file
        return None
