"""The paths, code symbols, flags and URLs that a note names, judged by their shape and the words around them."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from memfold.markdown.note import Note
from memfold.markdown.outline import Span, covers
from memfold.upkeep import cues

Kind = Literal["path", "symbol", "flag", "url"]

_SOURCE = "c cc cjs cpp cs dart ex exs go h hpp java js jsx kt lua mjs php py rb rs scala sh svelte swift ts tsx vue"
_OTHER = (
    "cfg conf css csv gradle graphql html ini ipynb json md mdx proto ps1 rst scss sql svg tf toml txt xml yaml yml"
)
SOURCE_ENDINGS = tuple(f".{ending}" for ending in _SOURCE.split())
FILE_ENDINGS = (*SOURCE_ENDINGS, *(f".{ending}" for ending in _OTHER.split()))

_URL = re.compile(r"\bhttps?://[^\s`\"'|\]\u3000-\u303f\uff00-\uffef]+")
_LINK = re.compile(r"\[\[[^\[\]\n]*\]\]|\[[^\[\]\n]*\]\([^()\n]*\)|^ {0,3}\[[^\[\]\n^]+\]: .*", re.MULTILINE)
_DESCRIPTION = re.compile(r"^description:(.*)", re.MULTILINE | re.IGNORECASE)
_WORD_IN_CODE = re.compile(r"[^\s`\"']+")
# Chinese and Japanese set no space around a path.
_IN_A_WORD = r"[^\s`\"'|“”‘’—\u3000-\u9fff\uff00-\uffef]"
_PATH_LIKE_IN_PROSE = re.compile(rf"(?<!{_IN_A_WORD}){_IN_A_WORD}*?(?:/|\.\w){_IN_A_WORD}*")
# What may follow a path: `:42`, `:10-20`, `#L42`, `::test_login`, `:main()`.
_PATH = re.compile(
    r"(?:\(|\*\*)*(?:\./)?(/?(?:[\w.-]+/)*[\w.-]*[\w/])(?:[:#]:?\w[\w:.,-]*(?:\(\))?)?(?:[).,;:!?]|\*\*)*"
)
_PLACEHOLDER = re.compile(r"path/to|\.\.|//|YYYY|(?<![a-zA-Z])(?i:foo|bar|baz|x{3,}|n{3,}|your)(?![a-z])")
_SYMBOL = re.compile(r"(?:\w+(?:\.|::|#))*([A-Za-z_]\w{3,})(\([^()]*\))?", re.ASCII)
_SEVERAL_WORDS = re.compile(r"[^\W_]_[^\W_]|[a-z][A-Z][a-z]")
_FLAG = re.compile(r"--[a-z][a-z\d]*(?:-[a-z\d]+)*(?==|$)")
_REQUEST = re.compile(r"(?:GET|POST|PUT|PATCH|DELETE) ")
_LONGEST = 300


class Mention(NamedTuple):
    kind: Kind
    name: str
    start: int
    # The inline code that it stands in, if any.
    code: str = ""
    # Whether it is in an example, or in a sentence about some other place. Only history can show it to be ours.
    is_doubtful: bool = False
    # For a symbol or flag: whether it is called a function, a class or the like, and the files in its sentence.
    is_called_code: bool = False
    beside: tuple[str, ...] = ()


def mentions_in(note: Note, matters: Callable[[Mention], bool]) -> list[Mention]:
    """Each name once, where it is first used in earnest. One that the note says is gone, or is to come, is left out.

    Reading a sentence is the slow part, and is done only for a mention that `matters`.
    """
    if not re.search(r"[/`]|\.\w", note.text):
        return []
    found: dict[tuple[Kind, str], Mention] = {}
    absent = set()
    for mention, (start, end) in _candidates(note):
        key = mention.kind, mention.name
        if key in absent or not matters(mention):
            continue
        before, after = cues.sentence_around(note.text, start, end)
        if cues.says_absent(before, after) or cues.is_listed_as_absent(note.text, start):
            absent.add(key)
        elif key not in found or found[key].is_doubtful:
            found[key] = _in_sentence(mention, before, after)
    return [mention for key, mention in found.items() if key not in absent]


def _in_sentence(mention: Mention, before: str, after: str) -> Mention:
    mention = mention._replace(is_doubtful=mention.is_doubtful or cues.points_elsewhere(before, after))
    if mention.kind not in ("symbol", "flag"):
        return mention
    is_plain_call = mention.code == f"{mention.name}()" and bool(_SEVERAL_WORDS.search(mention.name))
    is_called_code = (is_plain_call or cues.calls_it_code(before, after)) and not cues.names_a_product(before, after)
    paths = (_PATH.fullmatch(word) for word in _PATH_LIKE_IN_PROSE.findall(f"{before} {after}"))
    beside = tuple(path[1] for path in paths if path and path[1].endswith(SOURCE_ENDINGS))
    return mention._replace(is_called_code=is_called_code, beside=beside)


def _candidates(note: Note) -> Iterator[tuple[Mention, Span]]:
    """Each with the span that its sentence sees: for inline code, all of it."""
    text, position = note.text, note.header.body_start
    links = [found.span() for found in _LINK.finditer(text, position)]
    code = note.outline.code if "`" in text or "~~~" in text or "\n    " in text else []
    for start, end in [*code, (len(text), len(text))]:
        for mention, span in (*_in_prose(text, position, start), *_in_code(text, start, end)):
            if not covers(note.outline.comments, span[0]) and (mention.kind == "url" or not covers(links, span[0])):
                yield mention, span
        position = end
    if description := _DESCRIPTION.search(text, 0, note.header.body_start):
        yield from _in_prose(text, *description.span(1))


def _in_prose(text: str, start: int, end: int) -> Iterator[tuple[Mention, Span]]:
    for found in _URL.finditer(text, start, end):
        url = _without_closing(found[0])
        yield Mention("url", url, found.start()), (found.start(), found.start() + len(url))
    for word in _PATH_LIKE_IN_PROSE.finditer(text, start, end):
        if path := _path_in(word):
            yield path, (path.start, path.start + len(path.name))


def _in_code(text: str, start: int, end: int) -> Iterator[tuple[Mention, Span]]:
    """A URL here is an endpoint or a setting, and no page to visit."""
    is_inline = text.startswith("`", start) and not text.startswith("```", start) and end - start < _LONGEST
    code = text[start:end].strip("` ") if is_inline else ""
    if _REQUEST.match(code):
        return
    for word in _WORD_IN_CODE.finditer(text, start, end):
        if path := _path_in(word):
            yield path._replace(code=code, is_doubtful=not is_inline), (start, end) if is_inline else word.span()
        elif is_inline and (flag := _FLAG.match(word[0])):
            yield Mention("flag", flag[0], word.start(), code), (start, end)
    symbol = _SYMBOL.fullmatch(code)
    is_name = symbol and (symbol[2] or _SEVERAL_WORDS.search(symbol[1])) and not _PLACEHOLDER.search(symbol[1])
    if symbol and is_name:
        yield Mention("symbol", symbol[1], text.index(code, start) + symbol.start(1), code), (start, end)


def _path_in(word: re.Match[str]) -> Mention | None:
    found = ("/" in word[0] or "." in word[0]) and len(word[0]) < _LONGEST and _PATH.fullmatch(word[0])
    if not found or _PLACEHOLDER.search(found[1]):
        return None
    *folders, name = found[1].split("/")
    is_a_choice = any(folder.endswith(FILE_ENDINGS) for folder in folders)  # as in `setup.py/setup.cfg`
    is_path = (folders and not is_a_choice) or (not folders and name.endswith(FILE_ENDINGS))
    return Mention("path", found[1], word.start() + found.start(1)) if is_path else None


def _without_closing(url: str) -> str:
    """Punctuation ends the sentence, and a bracket that the URL did not open ends a link or an aside."""
    depth = 0
    for index, character in enumerate(url):
        depth += (character in "(<") - (character in ")>")
        if depth < 0:
            url = url[:index]
            break
    return url.rstrip(".,;:!?*_~")
