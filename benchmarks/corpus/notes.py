"""The text of generated notes. A note depends only on its number and the seed, and links to earlier notes."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import cache
from random import Random
from typing import NamedTuple

from benchmarks.corpus import vocabulary

TYPES = ("project", "reference", "feedback", "user")
_AREAS = ("projects", "meetings", "people", "research", "runbooks", "decisions", "reading", "journal")
_NOTES_A_FOLDER = 50
_FIRST_DAY = date(2022, 1, 1)
_CJK_SHARE = 0.05


class Subject(NamedTuple):
    """What other notes, an index and a log know of a note."""

    number: int
    folder: str
    slug: str
    title: str
    description: str
    type: str
    day: date
    tags: tuple[str, ...]


@cache
def subject(number: int, seed: int = 0) -> Subject:
    random = Random(f"subject {seed} {number}")
    words = vocabulary.content(random, random.randint(2, 5))
    return Subject(
        number=number,
        folder=_folder(number // _NOTES_A_FOLDER, seed),
        slug=f"{'-'.join(words[:3]).lower()}-{number}",
        title=" ".join(words).capitalize(),
        description=sentence(random, 6, 11),
        type=random.choice(TYPES),
        day=_FIRST_DAY + timedelta(random.randrange(1400)),
        tags=tuple(dict.fromkeys(word.lower() for word in vocabulary.content(random, random.randint(1, 3)))),
    )


@cache
def _folder(number: int, seed: int) -> str:
    random = Random(f"folder {seed} {number}")
    name = f"{vocabulary.content(random, 1)[0].lower()}-{number}"
    year = [str(random.randint(2022, 2025))] if random.random() < 0.6 else []
    return "/".join([random.choice(_AREAS), *year, name])


def sentence(random: Random, shortest: int = 6, longest: int = 22) -> str:
    text = " ".join(vocabulary.prose(random, random.randint(shortest, longest)))
    return f"{text[0].upper()}{text[1:]}."


def body(number: int, path_to: Callable[[Subject], str], seed: int = 0) -> str:
    """About 1.8 KB on average, with a long tail. `path_to` gives a Markdown link's target."""
    random = Random(f"body {seed} {number}")
    length = min(random.lognormvariate(7.25, 0.55), 20_000)
    script = random.choice(("chinese", "chinese", "japanese", "korean")) if random.random() < _CJK_SHARE else None

    def link() -> str:
        other = subject(random.randrange(number), seed)
        styles = (f"[[{other.slug}]]", f"[[{other.slug}|{other.title}]]", f"[{other.title}]({path_to(other)})")
        return random.choice(styles)

    def line() -> str:
        text, roll = sentence(random), random.random()
        if roll < 0.12 and number:
            return f"{text[:-1]}, see {link()}."
        return f"{text[:-1]} {identifier(random)}." if roll > 0.85 else text

    blocks = [f"# {subject(number, seed).title}", f"{sentence(random, 12, 22)} {line()}"]
    written = sum(map(len, blocks))
    while written < length:
        if random.random() < 0.35:
            blocks.append(f"## {' '.join(vocabulary.content(random, random.randint(1, 3))).capitalize()}")
        blocks.append(block(random, line, script))
        written += len(blocks[-1].encode())
    return "\n\n".join(blocks) + "\n"


def block(random: Random, line: Callable[[], str], script: str | None) -> str:
    roll, count = random.random(), random.randint(2, 5)
    if script and roll < 0.7:
        return "".join(vocabulary.cjk_sentence(random, script) for _ in range(count)).strip()
    if roll < 0.58:
        return " ".join(line() for _ in range(count))
    if roll < 0.82:
        marker = random.choice(("-", "-", "*", "1.", "- [ ]"))
        return "\n".join(f"{marker} {line()}" for _ in range(count))
    if roll < 0.92:
        calls = ("{}_{} = {}.{}({})".format(*vocabulary.content(random, 5)).lower() for _ in range(count))
        return "\n".join(["```python", *calls, "```"])
    if roll < 0.96:
        rows = ("| {} {} | {} |".format(*vocabulary.content(random, 2), random.randrange(900)) for _ in range(count))
        return "\n".join(["| item | count |", "|---|---|", *rows])
    return f"> {line()}"


def identifier(random: Random) -> str:
    first, second, third = (word.lower() for word in vocabulary.content(random, 3))
    return random.choice(
        (
            f"{random.choice(('COE', 'OPS', 'WEB', 'DATA'))}-{random.randrange(1, 9000)}",
            f"`get_{first}_by_{second}`",
            f"`{first}{second.title()}{third.title()}`",
            f"`src/{first}/{second}.py`",
            f"v{random.randrange(9)}.{random.randrange(30)}.{random.randrange(12)}",
            f"<https://example.com/{first}/{second}>",
            f"on {_FIRST_DAY + timedelta(random.randrange(1400))}",
            f"#{first}",
        )
    )
