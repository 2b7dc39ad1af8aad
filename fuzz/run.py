"""Fuzz the splicers and parsers with atheris: `python fuzz/run.py [SECONDS [TARGET ...]]`.

The targets share the time. Each kind of failure is shrunk and printed once, and the exit status is then 1.
Keep it as a case in tests/reliability/test_fuzz_findings.py.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

try:
    import atheris
except ImportError:
    sys.exit("The fuzzer needs atheris: pip install atheris")

TOKENS = ["---\\x0a", "\\x0d\\x0a", ": ", "- ", "## ", "[[", "]]", "](", ".md)", "```", "<!--", "-->", "%%", "? ", " #"]


def failure_of(target, text, choice):
    """Where and how the target fails, if it does. A refusal is an answer, not a failure."""
    from memfold import MemfoldError

    try:
        target(text, choice)
    except MemfoldError:
        return None
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        cause = error if isinstance(error, AssertionError) else type(error).__name__
        return f"{Path(frame.filename).name}:{frame.lineno}: {cause}"
    return None


def shrunk(target, text, choice, failure):
    for size in (64, 16, 8, 4, 3, 2, 1, 2, 1):
        for at in reversed(range(len(text))):
            if failure_of(target, shorter := text[:at] + text[at + size :], choice) == failure:
                text = shorter
    return text


def fuzz(name, seconds, scratch):
    """libFuzzer takes over the process, and never returns."""
    with atheris.instrument_imports(include=["memfold"]):
        import targets

        target, seeds = targets.TARGETS[name]
        for seed in seeds:  # much of memfold is imported on first use
            failure_of(target, seed, 0)
    (corpus := scratch / name).mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(b"\0" + seed.encode())
    (scratch / "tokens").write_text("".join(f'"{token}"\n' for token in TOKENS))
    seen = {None}

    def try_input(data):
        text, choice = data[1:].decode(errors="ignore"), sum(data[:1])
        if targets.MARK not in text.lower() and (failure := failure_of(target, text, choice)) not in seen:
            seen.add(failure)
            print(f"{name}: {failure}\n  {shrunk(target, text, choice, failure)!r}, {choice}", flush=True)

    flags = [f"-max_total_time={seconds}", "-max_len=400", "-timeout=20", f"-dict={scratch / 'tokens'}"]
    atheris.Setup([name, str(corpus), f"-artifact_prefix={scratch}/", *flags], try_input)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", nargs="?", type=int, default=400)
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--scratch", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.scratch:
        fuzz(options.targets[0], options.seconds, options.scratch)
    from targets import TARGETS

    names, failed = options.targets or list(TARGETS), False
    if unknown := set(names) - set(TARGETS):
        parser.error(f"no target {', '.join(unknown)}; choose from {', '.join(TARGETS)}")
    with tempfile.TemporaryDirectory() as scratch:
        # Some targets write files and open stores.
        environment = os.environ | dict.fromkeys(("HOME", "MEMFOLD_HOME", "TMPDIR"), scratch)
        for name in names:
            command = [sys.executable, __file__, str(max(options.seconds // len(names), 1)), name, "--scratch", scratch]
            run = subprocess.run(command, capture_output=True, text=True, errors="replace", env=environment)
            ending = run.stderr[-3000:] if run.returncode else run.stderr.splitlines()[-1]
            print(f"{run.stdout}{name}: {ending}", flush=True)
            failed |= bool(run.stdout or run.returncode)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
