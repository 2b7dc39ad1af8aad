"""The model-labelled secrets in `secrets.toml`, assembled from a seed, and real paragraphs that hold none.

No token-shaped string is committed. The file has one table for each secret:

    [[secret]]
    group = "cloud"
    text = "Text that someone might save, with «prefix-‹alnum 32›» in it."

`«…»` marks the secret itself, once in each text. `‹…›` is drawn at random, inside the marks or outside them:

- `‹ALPHABET N›` is N characters of one of `ALPHABETS`, and `‹[abc#] N›` is N of the characters listed.
- `‹word›`, `‹Word›` and `‹WORD›` are an ordinary English word.
- `‹›` is nothing. It splits a fixed string that a scanner would otherwise flag in the file.
"""

import json
import random
import re
import string
import tarfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.quality import locomo
from benchmarks.timing import BenchmarkError

FILE = Path(__file__).with_suffix(".toml")
_ALPHANUMERIC = string.ascii_letters + string.digits
ALPHABETS = {
    "digits": string.digits,
    "lower": string.ascii_lowercase,
    "upper": string.ascii_uppercase,
    "letters": string.ascii_letters,
    "alnum": _ALPHANUMERIC,
    "lowernum": string.ascii_lowercase + string.digits,
    "uppernum": string.ascii_uppercase + string.digits,
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "base32": string.ascii_uppercase + "234567",
    "base64": _ALPHANUMERIC + "+/",
    "base64url": _ALPHANUMERIC + "-_",
    "symbols": "!@#$%^&*",
    "password": _ALPHANUMERIC + "!@#$%^&*",
}
_WORDS = """acorn anchor autumn badger banjo biscuit blue breeze cactus candle castle cobalt coffee comet dolphin dragon
ember forest garden ginger glacier hammer honey island jungle kettle lemon maple monkey morning orange otter pepper
piano purple rabbit river rocket saddle silver spring summer thunder tiger tulip velvet violin window winter yellow"""


class Sample(NamedTuple):
    """The secret stands at `start:end` in the text."""

    group: str
    text: str
    start: int
    end: int


def samples(seed: int) -> list[Sample]:
    chance = random.Random(seed)
    labelled = tomllib.loads(FILE.read_text(encoding="utf-8"))["secret"]
    return [_assembled(each["group"], each["text"], chance) for each in labelled]


def _assembled(group: str, template: str, chance: random.Random) -> Sample:
    parts = re.fullmatch("([^«»]*)«([^«»]+)»([^«»]*)", template)
    if not parts:
        raise BenchmarkError(f"{template!r} in {FILE.name} must mark exactly one secret with «…».")
    before, secret, after = (re.sub("‹(.*?)›", lambda slot: _drawn(slot[1], chance), part) for part in parts.groups())
    return Sample(group, before + secret + after, len(before), len(before) + len(secret))


def _drawn(slot: str, chance: random.Random) -> str:
    if not slot:
        return ""
    if spell := {"word": str.lower, "Word": str.title, "WORD": str.upper}.get(slot):
        return spell(chance.choice(_WORDS.split()))
    name, _, length = slot.rpartition(" ")
    alphabet = name[1:-1] if name.startswith("[") else ALPHABETS.get(name)
    if not alphabet or not length.isdecimal():
        raise BenchmarkError(
            f"‹{slot}› in {FILE.name} is not known. Use a length after one of: {', '.join(ALPHABETS)}."
        )
    return "".join(chance.choices(alphabet, k=int(length)))


def vault_paragraphs(data: Path) -> Iterator[str]:
    """What lies between blank lines in each note, its header included."""
    for file in sorted((data / "vaults").glob("*.tar.gz")):
        with tarfile.open(file) as archive:
            for member in archive:
                if member.name.endswith(".md") and (note := archive.extractfile(member)):
                    yield from filter(str.strip, re.split(r"\n\s*\n", note.read().decode()))


def locomo_paragraphs(data: Path) -> Iterator[str]:
    """Each turn of the conversations, and each observation."""
    for sample in json.loads((data / locomo.FILE).read_bytes()):
        for turns in sample["conversation"].values():
            yield from (turn["text"] for turn in turns) if isinstance(turns, list) else ()
        for speakers in sample["observation"].values():
            yield from (text for said in speakers.values() for text, _ in said)
