"""Find the value that a sentence or a setting gives for a credential, as in "the password is …" or `PASSWORD=…`."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import Literal, NamedTuple

from memfold.secrets import english, values
from memfold.secrets.credentials import Credential, Evidence, split_words
from memfold.secrets.cues import KINDS, Found, Mention
from memfold.secrets.values import SAMPLE_LENGTH

Span = tuple[int, int]

_MAX_WORDS = 22
# A mention is crowded if this many more follow within ten characters each. Skipping those saves time on odd input.
_CROWD_SIZE = 8
# What joins a name to its value in shells, code, JSON, YAML, XML and Kubernetes manifests.
_ASSIGNMENT = r"""(?x) (?P<close> \\?["'`]\]? | \*\*? | __? )?
    (?: [ \t]{0,40}+ (?::[ ]?(?:str|string)[ ]?)? (?P<sign> := | => | \?= | =(?!=) | :(?!:) ) (?:(?:\*\*?|__?)(?=\s))?
      | (?P<markup> >(?=[^<\n]{1,200}</)
        | (?<=[A-Z]["']),(?=[ ]?["'][^"'\n]{1,200}["']\);)
        | ,?\s{1,40}+["']?[Vv]alue["']?[ ]?[:=] ) ) [ \t]{0,40}+"""
# A name with anything else after it is part of a path, an address or an expression.
_END_OF_WORD = r"""[`*_"]{0,2}(?:'(?!s ))?(?=[\s,.?]|'s |[^\x00-\x7f]|\([a-z ]+\):)"""
_VALUE_FIRST = r"""(?x) (?<![!-~]) [`"'*]*+ (?P<value>[!-~]{4,}?) [`"'*]*+
    (?: [ ] (?: (?:is|as|for) [ ] (?:the|my|our|your|his|her|their) | as ) [ ] (?:[\w'-]++[ ]){0,3}
      | [ ]? (?:是|作为) \w{0,8} ) $"""
_NEXT_SENTENCE_CONTINUES = r"(?i)\W{1,4}(?:it's|it’s|it is|(?:the )?new one|use )"
_END_OF_CLAUSE = r"""[*_`"']*(?:[.,;。，]?(?:\r?\n|$)|[.;。，](?![A-Za-z])| [(—]|,? (?:and |but )?(?:the )?user)"""
_END_OF_LINE = r"""[`*"' ]*(?:\r?\n|$)"""
_CODE = r"(?:(?=[A-Za-z-]{0,12}\d)[A-Za-z\d]{4,12}(?:-[A-Za-z\d]{4,6}){0,5}|\w{4,5}-\w{4,5})"
_CODES = rf"(?!\d{{4}}-\d\d-\d\d)(?:{_CODE}(?:[,\s`*-]{{1,8}}{_CODE})++|\d{{1,4}}(?:[ -]\d{{1,4}}){{2,7}})"

_QUOTED = r"""(?:\*\*|[*_(])? (?: (?P<mark> \\?["'`] | \*\* ) | [“‘「«] ) (?!\s) (?P<quoted> [^\r\n]{1,200}? )
    (?(mark) (?P=mark) | [”’」»] ) (?![A-Za-z0-9]) [*_]{0,2}"""
# A bare word ends where the next setting or tag starts, or where the string around it ends.
_BARE = r"""(?: [^\s"'`,;&<\\“”—\u3000-\U0010ffff]++ | [,;&] (?! [\w ]{1,30}=[^=\s] | ["'] ) | <(?!/|br) | \\(?![nr"])
    | ["'](?=[A-Za-z0-9]) )++"""
# A line break includes a code fence or a bullet at the start of the next line.
_BREAK = r"\n \s*+ (?: (?:```|~~~) \w*+ \s++ | [-*][ ] )?"
_WORD = (
    rf"(?x) [^\S\n]*+ (?: (?P<break>{_BREAK}) | {_QUOTED} | (?P<bare>{_BARE}) | (?P<other> [^\x00-\u2fff]++ | \S ) )"
)


class _Word(NamedTuple):
    """A word without its quotes, emphasis or punctuation, at `start:end`. `raw` is the word as written.

    Of a very long word, `text` is only the start.
    """

    form: Literal["bare", "quoted", "break", "other"]
    text: str
    raw: str
    start: int
    end: int


def find(text: str, mentions: Sequence[Mention], *, skip_crowded: bool) -> Iterator[Found]:
    for category in dict.fromkeys(mention.category for mention in mentions):
        end, own = 0, [mention for mention in mentions if mention.category == category]
        starts = [mention.start for mention in own] + [len(text) + SAMPLE_LENGTH] * _CROWD_SIZE
        for index, mention in enumerate(own):
            is_crowded = skip_crowded and starts[index + _CROWD_SIZE] - mention.start < 10 * _CROWD_SIZE
            if mention.start >= end and not is_crowded and (credential := Credential(text, mention)).is_secret:
                if category == "login":
                    spans = _password_after_user(text, credential)
                else:
                    spans = _value_before_name(text, credential)
                    # Stop at the next mention, so that few words are read twice.
                    spans += _Sentence(text, credential).values(limit=starts[index + 1])
                for span in spans:
                    end = max(end, span[1])
                    yield KINDS[category], *span


def _password_after_user(text: str, credential: Credential) -> list[Span]:
    """Find the password in `admin / …`, `admin:…` or "log in as admin with …"."""
    if credential.before.endswith(("/", ".", "-", "_")):
        return []
    separator = r"""(?<![^\s`"'(：是])(?!SHA256:)[\w.@-]{2,60}+[`"'*]{0,2}(?:/|:| / )(?=[^\s/])"""
    name = credential.name.lower()
    if name.startswith(english.LOGIN_VERBS):
        separator += r"|\b(?:with|using) " + r"|\band " * name.startswith(("log", "sign", "cred"))
    line = text[credential.start : credential.end + 100].partition("\n")[0]
    words = (next(_words_from(text, credential.start + match.end()), None) for match in re.finditer(separator, line))
    return [
        (word.start, _end_of(text, word))
        for word in words
        if word and (values.is_likely_password(word.text) or (name == "unlock" and re.fullmatch(r"\d{4,8}", word.text)))
    ]


def _value_before_name(text: str, credential: Credential) -> list[Span]:
    """Find the value in "use … as the password" or "… is the PIN"."""
    if credential.is_vague or not any(cue in credential.before for cue in (" is ", " as ", " for ", "是", "作为")):
        return []
    match = re.compile(_VALUE_FIRST).search(text, max(credential.start - SAMPLE_LENGTH, 0), credential.start)
    if not match or not english.ATTRIBUTES.isdisjoint(split_words(text[credential.end : credential.end + 20])[:1]):
        return []
    evidence = Evidence.NEAR if " for " in match[0] else Evidence.IMPLIED
    return [match.span("value")] if credential.accepts(match["value"], evidence) else []


class _Sentence:
    """Reads the words after a credential's name, and tracks the evidence that the next word is its value."""

    def __init__(self, text: str, credential: Credential) -> None:
        self.text, self.credential = text, credential
        self.evidence = Evidence.IMPLIED
        # The connector that was just read, if any: ":", "=", "is" or "to".
        self.connector = ""
        # The other words read so far, and whether the credential is still their subject.
        self.between: list[str] = []
        self.is_about_credential = True
        self.is_on_own_line = False

    def values(self, limit: int) -> Iterator[Span]:
        """Yield the span of each value, and stop at the first word that ends after `limit`."""
        at = self._read_after_name()
        for word in islice(_words_from(self.text, at), _MAX_WORDS) if at else ():
            if word.form == "break":
                continues = self._read_line_break(word)
            elif span := self._multiword_value(word):
                yield span
                return
            elif self._is_value(word):
                yield word.start, _end_of(self.text, word)
                continues = self.evidence < Evidence.ASSIGNED and not self.is_on_own_line and self._read_word(word)
            else:
                continues = self.connector != "=" and not self.is_on_own_line and self._read_word(word)
            if not continues or word.end > limit:
                return

    def _read_after_name(self) -> int:
        """Read any `=` or `:` after the name. Return where the first word starts, or 0 if no value can follow."""
        text, credential, before = self.text, self.credential, self.credential.before
        is_option = "--" in before and not credential.suffix and re.search(r"(?<![\w-])--[\w-]*$", before)
        if sign := re.compile(_ASSIGNMENT).match(text, credential.end):
            is_colon = sign["sign"] == ":"
            is_quoted = text.startswith(('"', "'", '\\"'), sign.end())
            is_string = is_quoted and (not is_colon or (sign["close"] or "").endswith(('"', "'")))
            is_variable = credential.name.isupper() and (before.endswith("_") or not is_colon)
            if is_variable and sign[0].startswith("= "):
                return 0  # as in `PASSWORD= ./run`
            is_assigned = sign["markup"] or is_option or is_string or is_variable
            self.evidence = Evidence.ASSIGNED if is_assigned else Evidence.STATED
            self.connector = ":" if is_colon else "="
            return sign.end()
        after = text[credential.end : credential.end + 40]
        is_argument = is_option and re.match(r""" (?:["']|[a-z]+(?: -|`|$))""", after)
        if is_argument or (credential.name == "PASSWORD" and after.startswith(" '")):
            self.evidence, self.connector = Evidence.ASSIGNED, "="
        ending = re.compile(_END_OF_WORD).match(text, credential.end)
        return ending.end() if ending else 0 if credential.name.isascii() else credential.end

    def _read_line_break(self, word: _Word) -> bool:
        """Return whether to read the next line: it is wrapped prose, or follows a label or a heading."""
        if word.raw == "\n" and re.match("[a-z]+ ", self.text[word.end : word.end + 20]):
            self.evidence = Evidence.IMPLIED if self.connector else Evidence.NEAR
            return self.connector != "="
        is_heading = not self.between and self.credential.before.lstrip().startswith(("#", "**"))
        self.is_on_own_line, self.evidence = self.connector != "is", Evidence.IMPLIED
        return self.connector in (":", "is") or (is_heading and not self.connector)

    def _read_word(self, word: _Word) -> bool:
        """Update the evidence for a word, and return whether the sentence continues after it."""
        lowered, raw = word.text.lower().replace("’", "'"), word.raw.rstrip("*_")
        if "…" in raw or (self.evidence == Evidence.ASSIGNED and lowered not in ("|", ">", "|-", ">-", "")):
            return False
        if lowered in english.ATTRIBUTES and self.evidence == Evidence.IMPLIED and not (self.between or self.connector):
            return False
        if raw.endswith((".", "?", "。", ";")) and not re.compile(_NEXT_SENTENCE_CONTINUES).match(self.text, word.end):
            return False
        is_connector = lowered in english.CONNECTORS or lowered.endswith(english.CONNECTOR_ENDINGS)
        is_change = lowered == "to" and self._mentions_change()
        is_filler = self.connector and lowered in english.FILLERS
        if lowered[:1].isalnum() and not (is_connector or is_change or is_filler):
            is_clarification = lowered in english.PREPOSITIONS or lowered in english.CLARIFIERS or raw.startswith("(")
            self.is_about_credential &= not self.connector and bool(self.between or is_clarification)
        if is_connector or is_change or lowered in english.WEAK_CONNECTORS or raw.endswith((":", "=")):
            self.connector = "to" if is_change else ":" if raw.endswith((":", "：", "|", ">", "|-")) else "is"
            is_clear = self.is_about_credential and not is_change and lowered not in english.WEAK_CONNECTORS
            self.evidence = Evidence.STATED if is_clear else Evidence.IMPLIED
            if not is_connector and lowered.strip("(").isalpha():
                self.between.append(lowered.strip("("))
        elif lowered and not is_filler and (word.form != "other" or lowered.isalpha()):
            self.is_about_credential &= not self.connector
            self.connector = ""
            self.evidence = Evidence.IMPLIED if lowered in english.CLARIFIERS and not self.between else Evidence.NEAR
            self.between.append(lowered)
        elif not self.connector and raw == ",":
            self.evidence = Evidence.NEAR
        return True

    def _mentions_change(self) -> bool:
        before = split_words(self.credential.before.rpartition(" ")[0])
        return not english.CHANGES.isdisjoint([*before, *self.between])

    def _is_value(self, word: _Word) -> bool:
        if word.form == "other" or len(word.text) < 3:
            return False
        if self.evidence == Evidence.IMPLIED and re.search(r"[{}]", word.text):
            return False
        if self.evidence == Evidence.NEAR and self.between[-1:] and self.between[-1] in english.NOT_BEFORE_A_VALUE:
            return False
        if self.is_on_own_line and not re.compile(_END_OF_LINE).match(self.text, word.end):
            return len(word.text) >= SAMPLE_LENGTH and values.is_key(word.text)
        if not self.connector and re.match(r"[A-Za-z_]{3,}=[^=]", word.text):
            return False  # the next setting
        return self.credential.accepts(word.text, self.evidence, self.between) or self._is_word_password(word)

    def _is_word_password(self, word: _Word) -> bool:
        """Whether a word of letters alone is the password. The text must leave no other reading."""
        if self.credential.category not in ("password", "phrase") or self.credential.is_vague or self.credential.suffix:
            return False
        if self.evidence == Evidence.NEAR or (self.connector == "=" and not self._is_setting(word)):
            return False
        is_given = self.evidence == Evidence.STATED or self.connector == "to"
        stands_out = word.form == "quoted" or re.compile(_END_OF_CLAUSE).match(self.text, word.end)
        is_chain = word.text.count("-") > (1 if self.connector else 2)
        is_quoted_in_place = word.form == "quoted" and not self.between and word.raw[0] in "\"'“"
        return bool((is_given and stands_out) or is_chain or is_quoted_in_place) and english.is_word_password(word.text)

    def _is_setting(self, word: _Word) -> bool:
        """Whether `name=word` is in a connection string or a settings file, rather than in code."""
        if self.text[word.start - 2] == " " or word.raw.endswith((",", ")")):
            return False
        return bool(re.search(r"[;&?.]$|^[\s>+-]*[\w.-]*$", self.credential.before))

    def _multiword_value(self, first: _Word) -> Span | None:
        """Find an unquoted passphrase, a list of recovery codes, or digits in groups."""
        category = self.credential.category
        if self.evidence == Evidence.NEAR or category == "key" or not (self.connector or self.is_on_own_line):
            return None
        if category in ("pin", "code"):
            is_given = self.evidence >= Evidence.STATED or self.is_on_own_line
            return codes.span() if is_given and (codes := re.compile(_CODES).match(self.text, first.start)) else None
        match = re.compile(r"[a-z]++(?: [a-z]++(?![\w/-])){2,30}").match(self.text, first.start)
        if not match or first.form == "quoted" or self.credential.suffix:
            return None
        words = match[0].split()
        if category == "phrase" and len(words) >= 12 and sum(word in english.FUNCTION_WORDS for word in words) <= 2:
            return match.span()
        phrase = list(takewhile(lambda word: word not in english.FUNCTION_WORDS, words))
        min_words = 3 if category == "phrase" and phrase == words else 4
        is_given = (self.evidence >= Evidence.STATED or self.connector == "to") and not self.credential.is_vague
        if is_given and len(phrase) >= min_words and not english.is_description(phrase):
            return first.start, first.start + len(" ".join(phrase))
        return None


def _words_from(text: str, at: int) -> Iterator[_Word]:
    pattern = re.compile(_WORD)
    while match := pattern.match(text, at, at + SAMPLE_LENGTH + 20):
        at, raw = match.end(), match[0].strip(" \t\r")
        if match["bare"]:
            start, end = _without_punctuation(match["bare"], match.start("bare"))
            yield _Word("bare", text[start:end], raw, start, end)
        elif match["quoted"]:
            start, end = match.span("quoted")
            inset = len(match["quoted"]) > 2 and text[start] == text[end - 1] == "`"
            yield _Word("quoted", text[start + inset : end - inset], raw, start + inset, end - inset)
        elif match["other"]:
            yield _Word("other", match["other"], raw, *match.span("other"))
        else:
            yield _Word("break", "", raw, at, at)


def _end_of(text: str, word: _Word) -> int:
    """Return the real end of a word, even if only its start was read."""
    if word.form != "bare" or len(word.raw) < SAMPLE_LENGTH - 20:
        return word.end
    whole = re.compile(_BARE, re.VERBOSE).match(text, word.start)
    return _without_punctuation(whole[0], word.start)[1] if whole else word.end


def _without_punctuation(word: str, start: int) -> tuple[int, int]:
    word = word.rstrip(".,;:")
    if len(word) > 2 and word[0] + word[-1] in ("()", "**", "__"):
        return start + 1, start + len(word) - 1
    if word.endswith((")", "}")) and "(" not in word and "{" not in word:
        word = word[:-1].rstrip(".,")
    return start, start + len(word)
