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
_REPEATED_SHARE = 0.5
_LISTINGS = (
    ("sql", "select t.{}_id, count(*) as {} from `{}.{}` t group by 1;"),
    ("sh", "{} {} --{}=$PWD/{}.json  # once"),
    ("json", '  {{"{}_{}": ["{}", "{}"]}},'),
    ("ts", "  const {} = await this.{}.{}({{ {}: true }});"),
)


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


class _Genre(NamedTuple):
    """A kind of note: the share of its sentences that have each sort of markup, and of its blocks that are special."""

    links: float
    urls: float
    code: float
    special_blocks: float


# A journal or meeting note, a technical page, and a clipping or a page of links; and how often each occurs.
_GENRES = {_Genre(0.12, 0.02, 0.08, 0.03): 4, _Genre(0.15, 0.08, 0.95, 0.3): 4, _Genre(0.5, 0.5, 0.1, 0.1): 2}


def body(number: int, path_to: Callable[[Subject], str], seed: int = 0) -> str:
    """About 3 KB on average, from two sentences to over 100 KB. `path_to` gives a Markdown link's target."""
    return _Page(number, path_to, seed).write()


class _Page:
    def __init__(self, number: int, path_to: Callable[[Subject], str], seed: int) -> None:
        self._number, self._path_to, self._seed = number, path_to, seed
        self._random = random = Random(f"body {seed} {number}")
        self._length = min(random.lognormvariate(7, 1.3), 200_000)
        [self._genre] = random.choices(list(_GENRES), list(_GENRES.values()))
        # A page keeps coming back to the same few names.
        self._names = [identifier(random) for _ in range(3 + int(self._length / 400))]
        self._used = vocabulary.content(random, 8)

    def write(self) -> str:
        random = self._random
        script = random.choice(("chinese", "chinese", "japanese", "korean")) if random.random() < _CJK_SHARE else None
        blocks = [f"# {subject(self._number, self._seed).title}", f"{sentence(random, 12, 22)} {self._line()}"]
        special = (self._table, self._table, self._listing, self._listing, self._outline, self._aside)
        written = sum(map(len, blocks))
        while written < self._length:
            if random.random() < 0.35:
                blocks.append(f"{random.choice(('##', '##', '###'))} {self._words(1, 3).capitalize()}")
            is_special = random.random() < self._genre.special_blocks
            blocks.append(random.choice(special)() if is_special else block(random, self._line, script))
            written += len(blocks[-1].encode())
        return "\n\n".join(blocks) + "\n"

    def _words(self, fewest: int, most: int, joiner: str = " ") -> str:
        return joiner.join(self._content(self._random.randint(fewest, most)))

    def _content(self, count: int) -> list[str]:
        return list(map(self._recurring, vocabulary.content(self._random, count)))

    def _recurring(self, word: str) -> str:
        """Return the word or, as often as in real pages, one that this page has already used."""
        if word in vocabulary.FUNCTION_WORDS or not word.isascii():
            return word
        is_repeat = self._random.random() < _REPEATED_SHARE
        self._used.append(self._random.choice(self._used) if is_repeat else word)
        return self._used[-1]

    def _line(self) -> str:
        random, genre = self._random, self._genre
        words = list(map(self._recurring, vocabulary.prose(random, random.randint(6, 22))))
        words[0] = words[0].capitalize()
        markup = (
            (genre.links, self._link),
            (genre.urls, self._web_link),
            (genre.code, self._name),
            (0.2, self._stress),
        )
        for share, make in markup:
            if random.random() < share:
                words.insert(random.randint(1, len(words)), make())
        return f"{' '.join(words)}."

    def _name(self) -> str:
        return self._random.choice(self._names) if self._random.random() < 0.4 else f"`{self._words(1, 2, '_')}`"

    def _stress(self) -> str:
        return self._random.choice(("**{}**", "*{}*", "({})", '"{}"', "“{}”", "— {},", "{}'s")).format(
            self._words(1, 3)
        )

    def _link(self) -> str:
        if not self._number:
            return self._web_link()
        other = subject(self._random.randrange(self._number), self._seed)
        styles = (f"[[{other.slug}]]", f"[[{other.slug}|{other.title}]]", f"[{other.title}]({self._path_to(other)})")
        return self._random.choice(styles)

    def _web_link(self) -> str:
        random = self._random
        ending = random.choice((self._words(1, 4, "-"), random.randrange(50_000), f"{random.getrandbits(40):010x}"))
        address = f"https://{self._words(1, 1)}.example.org/{self._words(1, 2, '/')}/{ending}".lower()
        return address if random.random() < 0.2 else f"[{self._words(1, 4)}]({address})"

    def _table(self) -> str:
        random = self._random
        rows = (
            f"| `{self._words(1, 3, '_').lower()}` | {random.randrange(9000) / 10} | {sentence(random, 3, 9)} |"
            for _ in range(2 + int(random.expovariate(1 / 5)))
        )
        return "\n".join(["| Field | Value | Meaning |", "| :--- | ---: | --- |", *rows])

    def _listing(self) -> str:
        random = self._random
        language, pattern = random.choice(_LISTINGS)
        lines = (pattern.format(*self._content(4)).lower() for _ in range(random.randint(2, 12)))
        return "\n".join([f"```{language}", *lines, "```"])

    def _outline(self) -> str:
        return "\n".join(f"- {self._line()}\n  - {self._link()}" for _ in range(self._random.randint(2, 6)))

    def _aside(self) -> str:
        asides = ("<!-- {} -->", "%% {} %%", "> [!note]\n> {}", "<details><summary>More</summary>\n\n{}\n\n</details>")
        return self._random.choice(asides).format(sentence(self._random))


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
