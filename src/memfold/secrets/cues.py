"""Cheap searches that decide which rules a text needs. Most text needs none."""

import re
from collections.abc import Collection
from functools import cache
from typing import Literal, NamedTuple

# What a rule finds: the kind of secret, its start and its end.
Found = tuple[str, int, int]
Category = Literal["password", "phrase", "key", "pin", "code", "login"]
# The kind that is reported for a secret of each category.
KINDS: dict[Category, str] = {
    "password": "password",
    "phrase": "passphrase",
    "key": "key or token",
    "pin": "PIN or code",
    "code": "PIN or code",
    "login": "password",
}


class Mention(NamedTuple):
    """A word that names a credential, such as `password` in a sentence or `KEY` in `API_KEY`."""

    start: int
    end: int
    category: Category


# Every token is inside a run of these characters, which is rare in prose.
_RUN_CHARACTERS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.:/=+~$%-"
# A run is found three times as fast once each of its characters is an `x`.
_AS_X = bytes.maketrans(_RUN_CHARACTERS, b"x" * len(_RUN_CHARACTERS))
_LONG_RUN = b"x" * 16 + b"x*"
# Eight letters and digits in a row that are not an ordinary word. Paths, dates and names seldom have that.
_NOT_A_WORD = r"(?<![A-Za-z0-9])(?![A-Z]?[a-z]{1,19}+(?![A-Z0-9]))[A-Za-z0-9]{8}"

# Every rule in `syntax` needs one of these in the text. Add to them when you add a rule.
SYNTAX_CUES = (
    *("=", "@", " -", " / ", "-is-", "-was-", ":5432:", ":5433:", ":6432:", "://", "auth(", "credential(", "login"),
    *("authorization", "bearer", "curl", "identified ", "masterauth", "requirepass", "-securestring"),
    *("chpasswd", "-stdin", "--with-token", "net user", "rabbitmqctl", "-cli auth ", "\t-", "\\\n-", "\\\r\n-"),
)

# These names count at the end of any word, as in PGPASSWORD.
_SUFFIX_NAMES: dict[Category, str] = {
    "password": "password,passwd,passcode,passwort,kennwort,contraseña,mot de passe,wachtwoord,пароль,"
    "secret word,bindpw,rootpw,snmp-server community,community string,密码,密碼,口令,パスワード,비밀번호",
    "phrase": "passphrase,pass phrase,seed phrase,recovery phrase,mnemonic,seed words,助记词",
    "key": "secret,token,apikey,authkey,accesskey,secretkey,appkey,密钥,秘钥,密鑰,金鑰,令牌,私钥,凭证,授权码",
    "pin": "解锁码,安全码,門禁碼,门禁码,暗証番号",
}
# These count only as a whole word, or as one part of an identifier such as dbPass.
_WORD_NAMES: dict[Category, str] = {
    "password": "pass,pwd,pw,p/w,pword,psk,senha",
    "key": "key,pat,auth,credential,seed,salt",
    "pin": "pin,cvv,cvc,puk,keypad,lockbox,padlock",
    "code": "code,combination,combo",
    "login": "login,logon,log in,log into,logs in,sign in,sign into,credential,cred,authenticate,unlock,decrypt,"
    "connect,ssh,wifi,wi-fi,account,admin,root,user,username,账号,帳號,账户",
}
_NAMES = [
    (name, category, table is _WORD_NAMES and name.isascii())
    for table in (_SUFFIX_NAMES, _WORD_NAMES)
    for category, names in table.items()
    for name in names.split(",")
]
# A code or a combination is a secret only if it opens something.
_LOCKS = r"""(?x) \b(?:door|gate|alarm|garage|lockbox|padlock|keypad|locker|wi-?fi|voicemail|unlock|2fa|mfa
  |the[ ]safe|lock|get[ ]in(?:to)?|(?:office|building|flat|apartment|room|house|phone)(?=[ ]is\b))\b
  | \b(?:access|security|entry|safe|lock|building|recovery|backup|pass|pin)[ _-](?:code|comb)"""


def token_runs(text: str) -> list[tuple[int, int]]:
    """Return the span of each run of characters that could hold a token."""
    spans = (run.span() for run in re.finditer(_LONG_RUN, text.encode("ascii", "replace").translate(_AS_X)))
    return [(start, end) for start, end in spans if re.search(_NOT_A_WORD, text[start:end])]


def may_have_private_key(text: str) -> bool:
    return "PRIVATE KEY" in text or "Private-Lines" in text


def may_have_syntax(lowered: str) -> bool:
    return any(cue in lowered for cue in SYNTAX_CUES)


def find_mentions(text: str, lowered: str) -> list[Mention]:
    """Return the mentions of credentials that may have a value nearby, in order of position."""
    found = []
    for name, category, must_start_word in _likely_names(lowered):
        end = 0
        while (start := lowered.find(name, end)) >= 0:
            end = start + len(name)
            end += lowered.startswith("s", end) and _is_boundary(text, end + 1)
            starts = not must_start_word or _is_boundary(text, start) or _is_variable(text, start, end)
            if starts and (not name.isascii() or _is_boundary(text, end)):
                found.append(Mention(start, end, category))
    return sorted(mention for mention in found if _may_have_value(text, lowered, mention))


def _likely_names(lowered: str) -> list[tuple[str, Category, bool]]:
    """Return the entries of `_NAMES` that may be in a text. One search for all is faster than one for each."""
    prefixes = set()
    for is_ascii in {True, lowered.isascii()}:
        search, at = _any_name(is_ascii).search, 0
        while found := search(lowered, at):
            prefixes.add(found[0])
            at = found.start() + 1  # names can overlap
    return [each for prefix in prefixes for each in _names_starting_with(prefix)]


@cache
def _any_name(is_ascii: bool) -> re.Pattern[str]:
    return re.compile(_prefix_tree([name for name, _, _ in _NAMES if name.isascii() == is_ascii]))


def _prefix_tree(words: Collection[str]) -> str:
    """Return a pattern for the shortest of these words at a position, which tests each shared prefix once."""
    if "" in words:
        return ""
    endings: dict[str, list[str]] = {}
    for word in words:
        endings.setdefault(word[0], []).append(word[1:])
    branches = [re.escape(first) + _prefix_tree(rest) for first, rest in endings.items()]
    return f"(?:{'|'.join(branches)})" if branches[1:] else branches[0]


@cache
def _names_starting_with(prefix: str) -> list[tuple[str, Category, bool]]:
    return [each for each in _NAMES if each[0].startswith(prefix) and each[0].isascii() == prefix.isascii()]


def _may_have_value(text: str, lowered: str, mention: Mention) -> bool:
    """Whether anything near the mention could be a value. This saves parsing most sentences."""
    start, end = max(mention.start - 60, 0), mention.end + 160
    if _is_in_encoded_data(text, mention):
        return False
    if mention.category in ("password", "phrase"):
        return True
    if mention.category == "key":
        return bool(re.search(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]|[A-Z]{12}|[=|]|[-_!@#$%&*]\d|\t", text[start:end]))
    if mention.category == "login" and not lowered.startswith("unlock", mention.start):
        return bool(re.search(r"[A-Za-z][-_.]?\d|\d[A-Za-z]|\w[!@#$%&*]\w", text[mention.start : end]))
    if not re.search(r"\d", text[start:end]):
        return False
    return mention.category != "code" or bool(re.search(_LOCKS, lowered[start : mention.end + 40]))


def _is_in_encoded_data(text: str, mention: Mention) -> bool:
    """Whether a short name is just letters that happen to occur in base64 or the like."""
    before = text[max(mention.start - 32, 0) : mention.start]
    if mention.end - mention.start >= 5 or len(before) < 32 or " " in before or before.endswith(("\n", "_")):
        return False
    from memfold.secrets.values import randomness

    return bool(re.fullmatch(r"[\w+/\r\n-]+", before)) and randomness(before) >= 2


def _is_boundary(text: str, at: int) -> bool:
    """Whether a word, or a part of a camelCase name, starts or ends at `at`."""
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) < 2 or not (pair.isascii() and pair.isalpha()) or (pair[0].islower() and pair[1].isupper())


def _is_variable(text: str, start: int, end: int) -> bool:
    """Whether the name is the end of a variable such as `SSHPASS=`."""
    return text.startswith("=", end) and text[start:end] in ("PASS", "PWD", "KEY") and text[start - 2 : start] != "BY"
