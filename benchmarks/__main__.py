"""Measure memfold, and print each result beside its target."""

import argparse
import compileall
import shutil
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import memfold
from benchmarks import tables
from benchmarks.bench import LARGE_SIZE, TARGET_SIZE, Bench
from benchmarks.conditions import conditions
from benchmarks.report import Report
from benchmarks.sections import SECTIONS
from benchmarks.timing import BenchmarkError
from benchmarks.tools import version_of

_DOCS = Path(__file__).parent.parent / "docs"
_SMALLEST_SIZE = 100


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    work = Path(tempfile.gettempdir(), "memfold-bench")
    add("--data", type=Path, metavar="DIR", help="the folder that holds recall/, with LoCoMo and CMRC")
    add("--only", nargs="*", choices=SECTIONS, default=list(SECTIONS), metavar="SECTION", help="any of: %(choices)s")
    add("--sizes", nargs="+", type=int, default=[1000, TARGET_SIZE, LARGE_SIZE], metavar="N", help="notes in a store")
    add("--work", type=Path, default=work, metavar="DIR", help="where corpora and results are kept (%(default)s)")
    add("--qmd", default="qmd", metavar="PATH", help="the qmd program, if it is not on PATH")
    add("--basic-memory", default="basic-memory", metavar="PATH", help="the basic-memory program, likewise")
    add("--publish", nargs="?", type=Path, const=_DOCS, metavar="DIR", help="write every saved result to docs/, or DIR")
    arguments = parser.parse_args()
    if min(arguments.sizes) < _SMALLEST_SIZE:
        parser.error(f"a size is at least {_SMALLEST_SIZE}")
    if arguments.publish and not find_spec("matplotlib"):
        parser.error("--publish needs matplotlib, which is in the `bench` extra")
    return arguments


def _peer(name: str) -> Path | None:
    program = shutil.which(name)
    if program and version_of(program):
        return Path(program).absolute()
    print(f"{name} {'does not run' if program else 'was not found'}, so comparisons with it are skipped.")
    return None


def _measure(name: str, bench: Bench, file: Path) -> bool:
    """Whether the section ran to its end. One that fails leaves no result, and does not stop the others."""
    print(f"\n## {name}\n", flush=True)
    file.unlink(missing_ok=True)
    start = time.monotonic()
    try:
        report = SECTIONS[name](bench)
    except (BenchmarkError, memfold.MemfoldError) as error:
        print(f"{name} failed: {error}", file=sys.stderr)
        return False
    report.conditions = conditions(bench)
    report.save(file)
    parts = [tables.figures(report), tables.verdicts(report.checks), f"({time.monotonic() - start:.0f} s)"]
    print("\n\n".join(filter(None, parts)), flush=True)
    return True


def main() -> int:
    """A missed target is a result. Only a failed measurement gives status 1."""
    arguments = _arguments()
    peers = (_peer("rg"), _peer(arguments.qmd), _peer(arguments.basic_memory)) if arguments.only else (None,) * 3
    bench = Bench(arguments.work.resolve(), arguments.data, sorted(set(arguments.sizes)), *peers)
    files = {name: bench.work / "results" / f"{name}.json" for name in SECTIONS}
    compileall.compile_dir(Path(memfold.__file__).parent, quiet=1)
    if arguments.only:
        shutil.rmtree(bench.homes, ignore_errors=True)
    failed = [name for name in SECTIONS if name in arguments.only and not _measure(name, bench, files[name])]
    if failed:
        print(
            f"\nFailed: {', '.join(failed)}.{' Nothing was published.' if arguments.publish else ''}", file=sys.stderr
        )
        return 1
    if arguments.publish:
        from benchmarks.page.publish import publish

        reports = {name: Report.load(file) for name, file in files.items() if file.exists()}
        written = publish(reports, arguments.publish)
        print(f"\nWrote {', '.join(written)} in {arguments.publish}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
