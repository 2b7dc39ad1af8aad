"""How many secrets a write would be refused for, and how many paragraphs that hold none."""

from collections import defaultdict
from statistics import fmean

from benchmarks.bench import Bench
from benchmarks.quality import locomo, secrets
from benchmarks.report import Report
from memfold.secrets import secrets_in

_SEEDS = range(10)


def measure(bench: Bench) -> Report:
    report = Report()
    if secrets.FILE.is_file():
        _catch(report)
    else:
        report.skipped.append(f"the share of secrets caught, since {secrets.FILE.name} is missing")
    if bench.data and (bench.data / locomo.FILE).is_file() and (bench.data / "vaults").is_dir():
        sources = {"shared vaults": secrets.vault_paragraphs, "LoCoMo": secrets.locomo_paragraphs}
        passed = []
        for name, paragraphs in sources.items():
            refused = [bool(secrets_in(paragraph)) for paragraph in paragraphs(bench.data)]
            passed += [not each for each in refused]
            report.rows.append(
                {"text": f"paragraphs: {name}", "count": f"{len(refused):,}", "refused": f"{sum(refused)}"}
            )
        report.check("paragraphs without a secret that pass", 100 * fmean(passed), "%", 99.9)
    else:
        report.skipped.append(f"false refusals, since --data names no folder with vaults/ and {locomo.FILE}")
    return report


def _catch(report: Report) -> None:
    """A secret is caught if a part of it is found, and whole if one finding covers all of it."""
    marks: dict[str, list[tuple[bool, bool]]] = defaultdict(list)
    for group, text, start, end in (sample for seed in _SEEDS for sample in secrets.samples(seed)):
        found = [each for each in secrets_in(text) if each.start < end and start < each.end]
        marks[group].append((bool(found), any(each.start <= start and end <= each.end for each in found)))
    everything = [mark for group in marks.values() for mark in group]
    for name, own in [*marks.items(), ("all", everything)]:
        caught, whole = (f"{fmean(column):.1%}" for column in zip(*own, strict=True))
        count = f"{len(own) // len(_SEEDS):,}"
        report.rows.append({"text": f"secrets: {name}", "count": count, "refused": caught, "redacted whole": whole})
    report.check("secrets caught", 100 * fmean(caught for caught, _ in everything), "%", 95)
