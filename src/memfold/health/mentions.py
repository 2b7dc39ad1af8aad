"""Find the paths, symbols, flags and URLs that a note mentions.

The sentence around each name, in English or Chinese, shows whether the note claims that it exists in the project.
`before` and `after` are the parts of that sentence on each side of the name.
"""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from memfold.markdown.note import Note
from memfold.markdown.outline import Span, covers

Kind = Literal["path", "symbol", "flag", "url"]

# Patterns for the sentence around a name, which is read up to this many characters in each direction.
_CONTEXT_LENGTH = 240
_SENTENCE_BREAK = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)[.!?;](?=\s)|[。！？；]|\n\s*\n|\n[ \t]*(?:[-*+]\s|\d+[.)]\s|[#|]|```)|^#.*\n", re.MULTILINE
)
_GONE = "removed|deleted|dropped|renamed|moved|replaced|retired|merged|split|superseded|gone|obsolete|dead"
_NOUN = "(?:file|folder|director(?:y|ie)|module|script|function|method|class|helper|flag|option|page|link)s?"
_FILLER = f"and|or|the|an?|both|new|unused|{_NOUN}"
_NAME = r"`[^`]*`|\b[\w-]+[./][\w./-]*\w\b"
# What may come between a word such as "removed" and a name: other names and filler words.
_GAP = rf"(?:{_NAME}|[\s,:(*、和]|\b(?:{_FILLER})\b)*+"
_ABSENT_BEFORE = re.compile(
    rf"(?:\b(?:(?:{_GONE}|migrated)(?: from)?|formerly|previously|former|old|no|not|never|without"
    r"|instead of|rather than|(?:was|were|lived|used to (?:be|live))(?: in| at| called| named)?"
    r"|no longer \w+|replaces|got rid of"
    r"|(?:will|to|should|todo:?|never|not|don't) (?:add|create|write|recreate|commit|use)|planned"
    r"|(?:will|would) (?:be|go|live)(?: in| at)?|(?-i:GET|POST|PUT|PATCH|DELETE))\b"
    rf"|~~|(?:[删刪移]除|去掉)了?|原[来來先]的?|[旧舊]的?|不再\w{{0,2}}){_GAP}$",
    re.IGNORECASE,
)
_ABSENT_AFTER = re.compile(
    rf"{_GAP}(?:[—–)|-]\s*|which |that |but (?:it |that )?)*"
    rf"(?:(?:(?:is|are|was|were|has|have|had|been|got|now|since|long|later|all)\s+)*(?:{_GONE})\b"
    r"(?!\s+(?!(?:in|on|to|into|by|with|from|as|at|and|when|after|during|last|because|since|for|now|\w+day)\b)[a-z])"
    r"|(?:is |are )?no longer|(?:does|do)(?: not|n't) exist|(?:is |are )?not (?:yet|there)|used to\b|became\b"
    r"|is now `|will be (?:added|created|written)|is planned|→|->"
    r"|已?[经經]?被?(?:[删刪移]除|改名|重命名|移到|不存在|[废廢][弃棄]))",
    re.IGNORECASE,
)
_ABSENT_LIST = re.compile(
    rf"^(?:#+ +|\**)(?:(?:{_GONE}|planned|to create)(?: {_NOUN}| in .*)?:?\**"
    rf"|.*\b(?:{_GONE})(?: these| {_NOUN})*:\**)\s*\n"
    r"(?:[ \t]*[-*+] .*\n)*+[ \t]*[-*+] [`*]*\Z",
    re.IGNORECASE | re.MULTILINE,
)
_HYPOTHETICAL = re.compile(
    r"\b(?:e\.g\.|for (?:example|instance)|such as|like|say|if|would|will|plans?|next steps?|todo|propos\w+"
    r"|decided against)(?!\w)|\b(?:add|create|avoid)(?: an?| the)?$|例如|比如|[計计][畫划劃]",
    re.IGNORECASE,
)
_ELSEWHERE = re.compile(
    r"\b(?:(?:on|in|inside) (?:the|a|each|our|my|their) (?:[\w-]+ ){0,2}(?:server|host|machine|box|laptop|vm|container"
    r"|image|bucket|archive)|(?!(?:this|the|our)\b)[\w-]+`? (?:repo|repository)|(?:other|another|sibling) project"
    r"|upstream|branch|their|ssh|generate[sd]|creates|writes|written to|outputs?)\b|伺服器|服务器|分支",
    re.IGNORECASE,
)
_CODE_NOUN = r"\b(?:function|method|class|helper|constant|decorator|fixture|component|flag)\b|函[数數式]|方法"
_TOOL = re.compile(
    r"\b(?:git|gh|pip|uv|npm|npx|pnpm|yarn|node|cargo|docker|kubectl|helm|terraform|curl|pytest|ruff|mypy|jest|rsync"
    r"|library|package|built-?in|stdlib|sdk)\b|(?<=[a-z,] )[A-Z][A-Za-z]|\w['’]s\b"
)


# Patterns for the names themselves.
_SOURCE_TYPES = (
    "c cc cjs cpp cs dart ex exs go h hpp java js jsx kt lua mjs php py rb rs scala sh svelte swift ts tsx vue"
)
_OTHER_TYPES = (
    "cfg conf css csv gradle graphql html ini ipynb json md mdx proto ps1 rst scss sql svg tf toml txt xml yaml yml"
)
SOURCE_SUFFIXES = tuple(f".{suffix}" for suffix in _SOURCE_TYPES.split())
FILE_SUFFIXES = (*SOURCE_SUFFIXES, *(f".{suffix}" for suffix in _OTHER_TYPES.split()))

_URL = re.compile(r"\bhttps?://[^\s`\"'|\]\u3000-\u303f\uff00-\uffef]+")
_LINK = re.compile(r"\[\[[^\[\]\n]*\]\]|\[[^\[\]\n]*\]\([^()\n]*\)|^ {0,3}\[[^\[\]\n^]+\]: .*", re.MULTILINE)
_DESCRIPTION = re.compile(r"^description:(.*)", re.MULTILINE | re.IGNORECASE)
_WORD_IN_CODE = re.compile(r"[^\s`\"']+")
# Chinese and Japanese put no spaces around a path, so their characters end one.
_PATH_CHARACTER = r"[^\s`\"'|“”‘’—\u3000-\u9fff\uff00-\uffef]"
_PATH_LIKE_IN_PROSE = re.compile(rf"(?<!{_PATH_CHARACTER}){_PATH_CHARACTER}*?(?:/|\.\w){_PATH_CHARACTER}*")
# What may follow a path: `:42`, `:10-20`, `#L42`, `::test_login`, `:main()`.
_PATH = re.compile(
    r"(?:\(|\*\*)*(?:\./)?(/?(?:[\w.-]+/)*[\w.-]*[\w/])(?:[:#]:?\w[\w:.,-]*(?:\(\))?)?(?:[).,;:!?]|\*\*)*"
)
_PLACEHOLDER = re.compile(r"path/to|\.\.|//|YYYY|(?<![a-zA-Z])(?i:foo|bar|baz|x{3,}|n{3,}|your)(?![a-z])")
_SYMBOL = re.compile(r"(?:\w+(?:\.|::|#))*([A-Za-z_]\w{3,})(\([^()]*\))?", re.ASCII)
_SEVERAL_WORDS = re.compile(r"[^\W_]_[^\W_]|[a-z][A-Z][a-z]")
_FLAG = re.compile(r"--[a-z][a-z\d]*(?:-[a-z\d]+)*(?==|$)")
_HTTP_REQUEST = re.compile(r"(?:GET|POST|PUT|PATCH|DELETE) ")
_MAX_NAME_LENGTH = 300


class Mention(NamedTuple):
    kind: Kind
    name: str
    start: int
    # The inline code that contains it, if any.
    code: str = ""
    # Whether it is in an example or a sentence about some other place. If so, only git history can show that it belongs
    # to this project.
    may_be_external: bool = False
    # For a symbol or flag: whether its sentence calls it a function, class or similar, and the source files that the
    # sentence names.
    is_called_code: bool = False
    nearby_files: tuple[str, ...] = ()


def mentions_in(note: Note, is_relevant: Callable[[Mention], bool]) -> list[Mention]:
    """Return one mention of each name, preferring one that is not just an example.

    A name is left out if the note says that it was removed or is only planned. Analysing a sentence is slow, so it is
    done only for mentions that `is_relevant` accepts.
    """
    if not re.search(r"[/`]|\.\w", note.text):
        return []
    found: dict[tuple[Kind, str], Mention] = {}
    absent = set()
    for mention, (start, end) in _candidates(note):
        key = mention.kind, mention.name
        if key in absent or not is_relevant(mention):
            continue
        before, after = _sentence_around(note.text, start, end)
        if _says_absent(before, after) or _is_listed_as_absent(note.text, start):
            absent.add(key)
        elif key not in found or found[key].may_be_external:
            found[key] = _with_context(mention, before, after)
    return [mention for key, mention in found.items() if key not in absent]


def with_path_renamed(note: Note, old: str, new: str) -> str:
    """Return a note's text with every mention of a path replaced. A longer path that ends the same way is left."""
    starts = sorted({each.start for each, _ in _candidates(note) if (each.kind, each.name) == ("path", old)})
    kept = zip([0, *(start + len(old) for start in starts)], [*starts, None], strict=True)
    return new.join(note.text[start:end] for start, end in kept)


def _with_context(mention: Mention, before: str, after: str) -> Mention:
    mention = mention._replace(may_be_external=mention.may_be_external or _points_elsewhere(before, after))
    if mention.kind not in ("symbol", "flag"):
        return mention
    is_plain_call = mention.code == f"{mention.name}()" and bool(_SEVERAL_WORDS.search(mention.name))
    is_called_code = (is_plain_call or _calls_it_code(before, after)) and not _names_a_product(before, after)
    paths = (_PATH.fullmatch(word) for word in _PATH_LIKE_IN_PROSE.findall(f"{before} {after}"))
    nearby_files = tuple(path[1] for path in paths if path and path[1].endswith(SOURCE_SUFFIXES))
    return mention._replace(is_called_code=is_called_code, nearby_files=nearby_files)


def _candidates(note: Note) -> Iterator[tuple[Mention, Span]]:
    """Yield each possible mention, with the span that it takes up in its sentence. Inline code counts as a whole."""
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
        url = _trim_url(found[0])
        yield Mention("url", url, found.start()), (found.start(), found.start() + len(url))
    for word in _PATH_LIKE_IN_PROSE.finditer(text, start, end):
        if path := _path_in(word):
            yield path, (path.start, path.start + len(path.name))


def _in_code(text: str, start: int, end: int) -> Iterator[tuple[Mention, Span]]:
    """Yield the paths, flags and symbols in code. URLs are skipped, since in code they are endpoints or settings."""
    is_inline = text.startswith("`", start) and not text.startswith("```", start) and end - start < _MAX_NAME_LENGTH
    code = text[start:end].strip("` ") if is_inline else ""
    if _HTTP_REQUEST.match(code):
        return
    for word in _WORD_IN_CODE.finditer(text, start, end):
        if path := _path_in(word):
            yield path._replace(code=code, may_be_external=not is_inline), (start, end) if is_inline else word.span()
        elif is_inline and (flag := _FLAG.match(word[0])):
            yield Mention("flag", flag[0], word.start(), code), (start, end)
    symbol = _SYMBOL.fullmatch(code)
    is_name = symbol and (symbol[2] or _SEVERAL_WORDS.search(symbol[1])) and not _PLACEHOLDER.search(symbol[1])
    if symbol and is_name:
        yield Mention("symbol", symbol[1], text.index(code, start) + symbol.start(1), code), (start, end)


def _path_in(word: re.Match[str]) -> Mention | None:
    found = ("/" in word[0] or "." in word[0]) and len(word[0]) < _MAX_NAME_LENGTH and _PATH.fullmatch(word[0])
    if not found or _PLACEHOLDER.search(found[1]):
        return None
    *folders, name = found[1].split("/")
    lists_alternatives = any(folder.endswith(FILE_SUFFIXES) for folder in folders)  # as in `setup.py/setup.cfg`
    is_path = (folders and not lists_alternatives) or (not folders and name.endswith(FILE_SUFFIXES))
    return Mention("path", found[1], word.start() + found.start(1)) if is_path else None


def _trim_url(url: str) -> str:
    """Remove closing punctuation, and everything from a closing bracket that the URL did not open."""
    depth = 0
    for index, character in enumerate(url):
        depth += (character in "(<") - (character in ")>")
        if depth < 0:
            url = url[:index]
            break
    return url.rstrip(".,;:!?*_~")


def _sentence_around(text: str, start: int, end: int) -> tuple[str, str]:
    before = _SENTENCE_BREAK.split(text[max(start - _CONTEXT_LENGTH, 0) : start])[-1]
    after = _SENTENCE_BREAK.split(
        text[end : end + _CONTEXT_LENGTH].replace("#", " ", text.startswith("#", end)), maxsplit=1
    )[0]
    return " ".join(before.split()), " ".join(after.split())


def _says_absent(before: str, after: str) -> bool:
    """Tell whether the sentence says that the name is gone, unwanted or planned. A move's destination is not."""
    return bool(_ABSENT_BEFORE.search(before) or _ABSENT_AFTER.match(after))


def _is_listed_as_absent(text: str, start: int) -> bool:
    """Tell whether the name starts a list item under a line such as `Removed:`."""
    opens_an_item = text[max(start - 4, 0) : start].rstrip("`*").endswith(("- ", "* ", "+ "))
    return opens_an_item and bool(_ABSENT_LIST.search(text, max(start - 8 * _CONTEXT_LENGTH, 0), start))


def _points_elsewhere(before: str, after: str) -> bool:
    """Tell whether the name is an example, a plan, generated output, or in another repository, branch or machine."""
    return bool(_HYPOTHETICAL.search(before) or _ELSEWHERE.search(f"{before} {after}"))


def _calls_it_code(before: str, after: str) -> bool:
    return bool(re.search(rf"(?:{_CODE_NOUN})$", before, re.IGNORECASE) or re.match(_CODE_NOUN, after))


def _names_a_product(before: str, after: str) -> bool:
    """Tell whether the sentence names a tool, an owner or a proper noun that the code may belong to."""
    return bool(_TOOL.search(f"{before} it {after}"))
