"""Finds the value that a setting or a sentence gives to a credential's name."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from memfold.secrets import english, values
from memfold.secrets.names import KINDS, Mention
from memfold.secrets.reading import Word, end_of, words_from
from memfold.secrets.subjects import Subject, Tie, parts_of
from memfold.secrets.values import SAMPLE, Found

Span = tuple[int, int]

_MOST_WORDS = 22
# Where this many names follow each other with nothing between them, only the last ones are read.
_CROWD = 8
# What joins a name to its value in shells, code, JSON, YAML, XML and Kubernetes manifests.
_SIGN = r"""(?x) (?P<close> \\?["'`]\]? | \*\*? | __? )?
    (?: [ \t]{0,40}+ (?::[ ]?(?:str|string)[ ]?)? (?P<sign> := | => | \?= | =(?!=) | :(?!:) ) (?:(?:\*\*?|__?)(?=\s))?
      | (?P<markup> >(?=[^<\n]{1,200}</)
        | (?<=[A-Z]["']),(?=[ ]?["'][^"'\n]{1,200}["']\);)
        | ,?\s{1,40}+["']?[Vv]alue["']?[ ]?[:=] ) ) [ \t]{0,40}+"""
# A name with anything else after it is part of a path, an address or an expression.
_END_OF_WORD = r"""[`*_"]{0,2}(?:'(?!s ))?(?=[\s,.?]|'s |[^\x00-\x7f]|\([a-z ]+\):)"""
_VALUE_FIRST = r"""(?x) (?<![!-~]) [`"'*]*+ (?P<value>[!-~]{4,}?) [`"'*]*+
    (?: [ ] (?: (?:is|as|for) [ ] (?:the|my|our|your|his|her|their) | as ) [ ] (?:[\w'-]++[ ]){0,3}
      | [ ]? (?:是|作为) \w{0,8} ) $"""
_NEXT_SENTENCE_GOES_ON = r"(?i)\W{1,4}(?:it's|it’s|it is|(?:the )?new one|use )"
_END_OF_CLAUSE = r"""[*_`"']*(?:[.,;。，]?(?:\r?\n|$)|[.;。，](?![A-Za-z])| [(—]|,? (?:and |but )?(?:the )?user)"""
_END_OF_LINE = r"""[`*"' ]*(?:\r?\n|$)"""
_CODE = r"(?:(?=[A-Za-z-]{0,12}\d)[A-Za-z\d]{4,12}(?:-[A-Za-z\d]{4,6}){0,5}|\w{4,5}-\w{4,5})"
_CODES = rf"(?!\d{{4}}-\d\d-\d\d)(?:{_CODE}(?:[,\s`*-]{{1,8}}{_CODE})++|\d{{1,4}}(?:[ -]\d{{1,4}}){{2,7}})"


def find(text: str, mentions: Sequence[Mention]) -> Iterator[Found]:
    for sort in dict.fromkeys(mention.sort for mention in mentions):
        end, own = 0, [mention for mention in mentions if mention.sort == sort]
        starts = [mention.start for mention in own] + [len(text) + SAMPLE] * _CROWD
        for place, mention in enumerate(own):
            is_crowded = starts[place + _CROWD] - mention.start < 10 * _CROWD
            if mention.start >= end and not is_crowded and (subject := Subject(text, mention)).is_credential:
                if sort == "login":
                    spans = _second_of_a_pair(text, subject)
                else:  # the next mention reads on from where it stands, so few words are read twice
                    spans = [*_before_name(text, subject), *_Sentence(text, subject).values(starts[place + 1])]
                for span in spans:
                    end = max(end, span[1])
                    yield KINDS[sort], *span


def _second_of_a_pair(text: str, subject: Subject) -> list[Span]:
    """The password in `admin / …`, `admin:…` or "log in as admin with …"."""
    if subject.lead.endswith(("/", ".", "-", "_")):
        return []
    joint = r"""(?<![^\s`"'(：是])(?!SHA256:)[\w.@-]{2,60}+[`"'*]{0,2}(?:/|:| / )(?=[^\s/])"""
    name = subject.name.lower()
    if name.startswith(english.SIGNING_IN):
        joint += r"|\b(?:with|using) " + r"|\band " * name.startswith(("log", "sign", "cred"))
    line = text[subject.start : subject.end + 100].partition("\n")[0]
    words = (next(words_from(text, subject.start + match.end()), None) for match in re.finditer(joint, line))
    return [
        (word.start, end_of(text, word))
        for word in words
        if word and (values.is_chosen(word.text) or (name == "unlock" and re.fullmatch(r"\d{4,8}", word.text)))
    ]


def _before_name(text: str, subject: Subject) -> list[Span]:
    """The value in "use … as the password" and "… is the PIN"."""
    if subject.is_vague or not any(cue in subject.lead for cue in (" is ", " as ", " for ", "是", "作为")):
        return []
    match = re.compile(_VALUE_FIRST).search(text, max(subject.start - SAMPLE, 0), subject.start)
    if not match or not english.ATTRIBUTES.isdisjoint(parts_of(text[subject.end : subject.end + 20])[:1]):
        return []
    tie = Tie.NEAR if " for " in match[0] else Tie.LINKED
    return [match.span("value")] if subject.accepts(match["value"], tie) else []


class _Sentence:
    """Reads the words after a name, and keeps track of how plainly the next one would be given as its value."""

    def __init__(self, text: str, subject: Subject) -> None:
        self.text, self.subject = text, subject
        self.tie = Tie.LINKED
        # What was read last if it leads to a value: ":", "=", "is" or "to".
        self.link = ""
        # The other words so far, and whether the credential is still what they speak of.
        self.between: list[str] = []
        self.is_about_it = True
        self.is_on_own_line = False

    def values(self, limit: int) -> Iterator[Span]:
        at = self._open()
        for word in islice(words_from(self.text, at), _MOST_WORDS) if at else ():
            if word.form == "break":
                goes_on = self._cross_line(word)
            elif span := self._several_words(word):
                yield span
                return
            elif self._is_value(word):
                yield word.start, end_of(self.text, word)
                goes_on = self.tie < Tie.ASSIGNED and not self.is_on_own_line and self._pass(word)
            else:
                goes_on = self.link != "=" and not self.is_on_own_line and self._pass(word)
            if not goes_on or word.end > limit:
                return

    def _open(self) -> int:
        """Reads what follows the name. Gives the place of the first word, or 0 if there can be no value."""
        text, subject = self.text, self.subject
        is_option = "--" in subject.lead and not subject.suffix and re.search(r"(?<![\w-])--[\w-]*$", subject.lead)
        if sign := re.compile(_SIGN).match(text, subject.end):
            is_colon = sign["sign"] == ":"
            is_quoted = text.startswith(('"', "'", '\\"'), sign.end())
            is_string = is_quoted and (not is_colon or (sign["close"] or "").endswith(('"', "'")))
            is_variable = subject.name.isupper() and (subject.lead.endswith("_") or not is_colon)
            if is_variable and sign[0].startswith("= "):
                return 0  # as in `PASSWORD= ./run`
            self.tie = Tie.ASSIGNED if sign["markup"] or is_option or is_string or is_variable else Tie.STATED
            self.link = ":" if is_colon else "="
            return sign.end()
        is_argument = is_option and re.match(r""" (?:["']|[a-z]+(?: -|`|$))""", text[subject.end : subject.end + 40])
        if is_argument or (subject.name == "PASSWORD" and text.startswith(" '", subject.end)):
            self.tie, self.link = Tie.ASSIGNED, "="
        ending = re.compile(_END_OF_WORD).match(text, subject.end)
        return ending.end() if ending else 0 if subject.name.isascii() else subject.end

    def _cross_line(self, word: Word) -> bool:
        """Whether the next line goes on: it is wrapped prose, or holds the value that a label or heading announces."""
        if word.raw == "\n" and re.match("[a-z]+ ", self.text[word.end : word.end + 20]):
            self.tie = Tie.LINKED if self.link else Tie.NEAR
            return self.link != "="
        is_heading = not self.between and self.subject.lead.lstrip().startswith(("#", "**"))
        self.is_on_own_line, self.tie = self.link != "is", Tie.LINKED
        return self.link in (":", "is") or (is_heading and not self.link)

    def _pass(self, word: Word) -> bool:
        """Takes note of a word, and says whether the sentence goes on after it."""
        said, raw = word.text.lower().replace("’", "'"), word.raw.rstrip("*_")
        if "…" in raw or (self.tie == Tie.ASSIGNED and said not in ("|", ">", "|-", ">-", "")):
            return False
        if said in english.ATTRIBUTES and self.tie == Tie.LINKED and not (self.between or self.link):
            return False
        if raw.endswith((".", "?", "。", ";")) and not re.compile(_NEXT_SENTENCE_GOES_ON).match(self.text, word.end):
            return False
        is_link = said in english.LINKS or said.endswith(english.LINK_ENDINGS)
        is_change = said == "to" and self._tells_of_change()
        if said[:1].isalnum() and not (is_link or is_change or (self.link and said in english.FILLERS)):
            opens_aside = said in english.PREPOSITIONS or said in english.ASIDES or raw.startswith("(")
            self.is_about_it &= not self.link and bool(self.between or opens_aside)
        if is_link or is_change or said in english.WEAK_LINKS or raw.endswith((":", "=")):
            self.link = "to" if is_change else ":" if raw.endswith((":", "：", "|", ">", "|-")) else "is"
            is_plain = self.is_about_it and not is_change and said not in english.WEAK_LINKS
            self.tie = Tie.STATED if is_plain else Tie.LINKED
            if not is_link and said.strip("(").isalpha():
                self.between.append(said.strip("("))
        elif said and not (self.link and said in english.FILLERS) and (word.form != "other" or said.isalpha()):
            self.is_about_it &= not self.link
            self.link, self.tie = "", Tie.LINKED if said in english.ASIDES and not self.between else Tie.NEAR
            self.between.append(said)
        elif not self.link and raw == ",":
            self.tie = Tie.NEAR
        return True

    def _tells_of_change(self) -> bool:
        before = parts_of(self.subject.lead.rpartition(" ")[0])
        return not english.CHANGES.isdisjoint([*before, *self.between])

    def _is_value(self, word: Word) -> bool:
        if word.form == "other" or len(word.text) < 3 or (self.tie == Tie.LINKED and re.search(r"[{}]", word.text)):
            return False
        if self.tie == Tie.NEAR and self.between[-1:] and self.between[-1] in english.NOT_BEFORE_A_VALUE:
            return False
        if self.is_on_own_line and not re.compile(_END_OF_LINE).match(self.text, word.end):
            return len(word.text) >= SAMPLE and values.is_key(word.text)
        if not self.link and re.match(r"[A-Za-z_]{3,}=[^=]", word.text):
            return False  # the next setting
        return self.subject.accepts(word.text, self.tie, self.between) or self._is_plain_word(word)

    def _is_plain_word(self, word: Word) -> bool:
        """A password of letters alone counts only where the text leaves nothing else for it to be."""
        if self.subject.sort not in ("password", "phrase") or self.subject.is_vague or self.subject.suffix:
            return False
        if self.tie == Tie.NEAR or (self.link == "=" and not self._is_a_setting(word)):
            return False
        is_given = self.tie == Tie.STATED or self.link == "to"
        stands_out = word.form == "quoted" or re.compile(_END_OF_CLAUSE).match(self.text, word.end)
        is_chain = word.text.count("-") > (1 if self.link else 2)
        is_quoted_in_place = word.form == "quoted" and not self.between and word.raw[0] in "\"'“"
        return bool((is_given and stands_out) or is_chain or is_quoted_in_place) and english.is_plain_password(
            word.text
        )

    def _is_a_setting(self, word: Word) -> bool:
        """Whether `name=word` is part of a connection string or a line of a settings file, and so not code."""
        if self.text[word.start - 2] == " " or word.raw.endswith((",", ")")):
            return False
        return bool(re.search(r"[;&?.]$|^[\s>+-]*[\w.-]*$", self.subject.lead))

    def _several_words(self, first: Word) -> Span | None:
        """A passphrase without quotes, a list of recovery codes, or digits in groups."""
        sort = self.subject.sort
        if self.tie == Tie.NEAR or sort == "key" or not (self.link or self.is_on_own_line):
            return None
        if sort in ("pin", "code"):
            codes = re.compile(_CODES).match(self.text, first.start)
            return codes.span() if codes and (self.tie >= Tie.STATED or self.is_on_own_line) else None
        match = re.compile(r"[a-z]++(?: [a-z]++(?![\w/-])){2,30}").match(self.text, first.start)
        if not match or first.form == "quoted" or self.subject.suffix:
            return None
        said = match[0].split()
        if sort == "phrase" and len(said) >= 12 and sum(word in english.FUNCTION_WORDS for word in said) <= 2:
            return match.span()
        phrase = list(takewhile(lambda word: word not in english.FUNCTION_WORDS, said))
        shortest = 3 if sort == "phrase" and phrase == said else 4
        is_given = (self.tie >= Tie.STATED or self.link == "to") and not self.subject.is_vague
        if is_given and len(phrase) >= shortest and not english.is_description(phrase):
            return first.start, first.start + len(" ".join(phrase))
        return None
