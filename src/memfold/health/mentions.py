"""What a sentence says about a name in it, in English or Chinese. `before` and `after` are its words on each side."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from memfold.markdown.note import Note, Span, covers

_REACH = 240
_BREAK = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)[.!?;](?=\s)|[。！？；]|\n\s*\n|\n[ \t]*(?:[-*+]\s|\d+[.)]\s|[#|]|```)|^#.*\n", re.MULTILINE
)
_GONE = "removed|deleted|dropped|renamed|moved|replaced|retired|merged|split|superseded|gone|obsolete|dead"
_NOUN = "(?:file|folder|director(?:y|ie)|module|script|function|method|class|helper|flag|option|page|link)s?"
_SMALL = f"and|or|the|an?|both|new|unused|{_NOUN}"
_NAME = r"`[^`]*`|\b[\w-]+[./][\w./-]*\w\b"
# Between a cue and a name there may be more names, and small words.
_OTHERS = rf"(?:{_NAME}|[\s,:(*、和]|\b(?:{_SMALL})\b)*+"
_ABSENT_BEFORE = re.compile(
    rf"(?:\b(?:(?:{_GONE}|migrated)(?: from)?|formerly|previously|former|old|no|not|never|without"
    r"|instead of|rather than|(?:was|were|lived|used to (?:be|live))(?: in| at| called| named)?"
    r"|no longer \w+|replaces|got rid of"
    r"|(?:will|to|should|todo:?|never|not|don't) (?:add|create|write|recreate|commit|use)|planned"
    r"|(?:will|would) (?:be|go|live)(?: in| at)?|(?-i:GET|POST|PUT|PATCH|DELETE))\b"
    rf"|~~|(?:[删刪移]除|去掉)了?|原[来來先]的?|[旧舊]的?|不再\w{{0,2}}){_OTHERS}$",
    re.IGNORECASE,
)
_ABSENT_AFTER = re.compile(
    rf"{_OTHERS}(?:[—–)|-]\s*|which |that |but (?:it |that )?)*"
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
_SUPPOSED = re.compile(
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


def sentence_around(text: str, start: int, end: int) -> tuple[str, str]:
    before = _BREAK.split(text[max(start - _REACH, 0) : start])[-1]
    after = _BREAK.split(text[end : end + _REACH].replace("#", " ", text.startswith("#", end)), maxsplit=1)[0]
    return " ".join(before.split()), " ".join(after.split())


def says_absent(before: str, after: str) -> bool:
    """Whether the name is said to be gone, unwanted or still to come. What it was moved to is not."""
    return bool(_ABSENT_BEFORE.search(before) or _ABSENT_AFTER.match(after))


def is_listed_as_absent(text: str, start: int) -> bool:
    """Whether the name opens an item of a list under a line such as `Removed:`."""
    opens_an_item = text[max(start - 4, 0) : start].rstrip("`*").endswith(("- ", "* ", "+ "))
    return opens_an_item and bool(_ABSENT_LIST.search(text, max(start - 8 * _REACH, 0), start))


def points_elsewhere(before: str, after: str) -> bool:
    """Whether this is an example, a plan, a program's output, or a thing in another repository, branch or machine."""
    return bool(_SUPPOSED.search(before) or _ELSEWHERE.search(f"{before} {after}"))


def calls_it_code(before: str, after: str) -> bool:
    return bool(re.search(rf"(?:{_CODE_NOUN})$", before, re.IGNORECASE) or re.match(_CODE_NOUN, after))


def names_a_product(before: str, after: str) -> bool:
    """Whether a tool, an owner or a proper name is near, whose code this may be."""
    return bool(_TOOL.search(f"{before} it {after}"))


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
        before, after = sentence_around(note.text, start, end)
        if says_absent(before, after) or is_listed_as_absent(note.text, start):
            absent.add(key)
        elif key not in found or found[key].is_doubtful:
            found[key] = _in_sentence(mention, before, after)
    return [mention for key, mention in found.items() if key not in absent]


def _in_sentence(mention: Mention, before: str, after: str) -> Mention:
    mention = mention._replace(is_doubtful=mention.is_doubtful or points_elsewhere(before, after))
    if mention.kind not in ("symbol", "flag"):
        return mention
    is_plain_call = mention.code == f"{mention.name}()" and bool(_SEVERAL_WORDS.search(mention.name))
    is_called_code = (is_plain_call or calls_it_code(before, after)) and not names_a_product(before, after)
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
