"""Finds the words that name a credential, such as `password` in a sentence or `KEY` in `API_KEY`."""

import re
from typing import Literal, NamedTuple

from memfold.secrets.values import oddities

Sort = Literal["password", "phrase", "key", "pin", "code", "login"]
KINDS: dict[Sort, str] = {
    "password": "password",
    "phrase": "passphrase",
    "key": "key or token",
    "pin": "PIN or code",
    "code": "PIN or code",
    "login": "password",
}


class Mention(NamedTuple):
    start: int
    end: int
    sort: Sort


# These count at the end of any word, as in PGPASSWORD.
_ENDINGS: dict[Sort, str] = {
    "password": "password,passwd,passcode,passwort,kennwort,contraseña,mot de passe,wachtwoord,пароль,"
    "secret word,bindpw,rootpw,snmp-server community,community string,密码,密碼,口令,パスワード,비밀번호",
    "phrase": "passphrase,pass phrase,seed phrase,recovery phrase,mnemonic,seed words,助记词",
    "key": "secret,token,apikey,authkey,accesskey,secretkey,appkey,密钥,秘钥,密鑰,金鑰,令牌,私钥,凭证,授权码",
    "pin": "解锁码,安全码,門禁碼,门禁码,暗証番号",
}
# These count only as a word, or as a part of a name such as dbPass.
_WORDS: dict[Sort, str] = {
    "password": "pass,pwd,pw,p/w,pword,psk,senha",
    "key": "key,pat,auth,credential,seed,salt",
    "pin": "pin,cvv,cvc,puk,keypad,lockbox,padlock",
    "code": "code,combination,combo",
    "login": "login,logon,log in,log into,logs in,sign in,sign into,credential,cred,authenticate,unlock,decrypt,"
    "connect,ssh,wifi,wi-fi,account,admin,root,user,username,账号,帳號,账户",
}
_NAMES = [
    (name, sort, table is _WORDS and name.isascii())
    for table in (_ENDINGS, _WORDS)
    for sort, names in table.items()
    for name in names.split(",")
]
_ASCII_NAMES = [each for each in _NAMES if each[0].isascii()]
# A code or a combination is a secret only if it opens something.
_LOCKS = r"""(?x) \b(?:door|gate|alarm|garage|lockbox|padlock|keypad|locker|wi-?fi|voicemail|unlock|2fa|mfa
  |the[ ]safe|lock|get[ ]in(?:to)?|(?:office|building|flat|apartment|room|house|phone)(?=[ ]is\b))\b
  | \b(?:access|security|entry|safe|lock|building|recovery|backup|pass|pin)[ _-](?:code|comb)"""


def mentions(text: str, lowered: str) -> list[Mention]:
    """The mentions that may have a value, in order of position."""
    found = []
    for name, sort, stands_alone in _ASCII_NAMES if text.isascii() else _NAMES:
        end = 0
        while (start := lowered.find(name, end)) >= 0:
            end = start + len(name)
            end += lowered.startswith("s", end) and _is_boundary(text, end + 1)
            starts = not stands_alone or _is_boundary(text, start) or _is_variable(text, start, end)
            if starts and (not name.isascii() or _is_boundary(text, end)):
                found.append(Mention(start, end, sort))
    return sorted(mention for mention in found if _may_have_value(text, lowered, mention))


def _may_have_value(text: str, lowered: str, mention: Mention) -> bool:
    """A quick test that spares most prose the reading of its sentences."""
    start, end = max(mention.start - 60, 0), mention.end + 160
    lead = text[max(mention.start - 32, 0) : mention.start]
    is_attached = len(lead) == 32 and " " not in lead and not lead.endswith(("\n", "_"))
    if is_attached and re.fullmatch(r"[\w+/\r\n-]+", lead) and oddities(lead) >= 2 and mention.end - mention.start < 5:
        return False  # letters in encoded data
    if mention.sort in ("password", "phrase"):
        return True
    if mention.sort == "key":
        return bool(re.search(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]|[A-Z]{12}|[=|]|[-_!@#$%&*]\d|\t", text[start:end]))
    if mention.sort == "login" and not lowered.startswith("unlock", mention.start):
        return bool(re.search(r"[A-Za-z][-_.]?\d|\d[A-Za-z]|\w[!@#$%&*]\w", text[mention.start : end]))
    if not re.search(r"\d", text[start:end]):
        return False
    return mention.sort != "code" or bool(re.search(_LOCKS, lowered[start : mention.end + 40]))


def _is_boundary(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) < 2 or not (pair.isascii() and pair.isalpha()) or (pair[0].islower() and pair[1].isupper())


def _is_variable(text: str, start: int, end: int) -> bool:
    """Whether it ends a name such as `SSHPASS=`."""
    return text.startswith("=", end) and text[start:end] in ("PASS", "PWD", "KEY") and text[start - 2 : start] != "BY"
