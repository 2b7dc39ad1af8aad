"""How often `remember` names the fact that a new one repeats or updates, and how often one that it does not."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import memfold

LABELS = ("repeat", "update", "unrelated")
Case = dict[str, str]


def parts() -> dict[str, list[Case]]:
    return tomllib.loads(Path(__file__).with_name("pairs.toml").read_text(encoding="utf-8"))


def stock(store: Path, cases: Sequence[Case]) -> None:
    """Leave these facts in the store, and no others. A file's name is its fact's place."""
    for file in store.glob("*.md"):
        file.unlink()
    for place, case in enumerate(cases):
        (store / f"{place}.md").write_text(f"{case['fact']}\n", encoding="utf-8")


def flagged(memory: memfold.Memory, case: Case, place: int) -> Counter[str]:
    """By label. A repeat or an update must name its own fact, and an unrelated one counts if it names any."""
    found: Counter[str] = Counter()
    for label in LABELS:
        similar = memory.remember(case[label], dry_run=True).similar
        found[label] += any(label == "unrelated" or each.id == str(place) for each in similar)
    return found


def advice_given(memory: memfold.Memory, store: Path) -> dict[str, Counter[str]]:
    """For each kind of pair, how often `remember` calls the second fact a repeat, an update or neither."""
    kinds = tomllib.loads(Path(__file__).with_name("pairs.advice.toml").read_text(encoding="utf-8"))
    given: dict[str, Counter[str]] = {kind: Counter() for kind in kinds}
    for kind, texts in kinds.items():
        for saved, new in texts:
            stock(store, [{"fact": saved}])
            result = memory.remember(new, dry_run=True, allow_secret=True)
            verdict = next((each.kind for each in result.similar), "neither")
            given[kind]["repeat" if result.action == "unchanged" else verdict] += 1
    return given
