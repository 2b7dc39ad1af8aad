"""How often `remember` names the fact that a new one repeats or updates, and how often one that it does not."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.library import opened

LABELS = ("repeat", "update", "unrelated")
Case = dict[str, str]


def parts() -> dict[str, list[Case]]:
    return tomllib.loads(Path(__file__).with_name("pairs.toml").read_text(encoding="utf-8"))


def flagged(bench: Bench, cases: Sequence[Case], others: Sequence[Case] = ()) -> Counter[str]:
    """By label, in one store of the facts of `cases` and `others`. Any flag on an unrelated fact counts against it."""
    store = bench.fresh_home("pairs-store")
    store.mkdir(parents=True)
    found: Counter[str] = Counter()
    with opened(store, bench.fresh_home("pairs"), layout="claude") as memory:
        ids = {case["fact"]: memory.remember(case["fact"], type="project").id for case in (*others, *cases)}
        for case in cases:
            for label in LABELS:
                # With a name of its own, it cannot be taken for a correction of the first.
                similar = memory.remember(case[label], name="new", type="project", dry_run=True).similar
                found[label] += any(label == "unrelated" or each.id == ids[case["fact"]] for each in similar)
    return found
