"""Finds credentials by their place in a fixed form, such as a command line, an HTTP header or a call."""

import re
from collections.abc import Callable, Iterator

from memfold.secrets.values import Found, is_chosen, is_key, is_placeholder

# One shell word. The group `quoted` or `bare` is the secret.
_WORD = r"""(?:(?P<quote>["'])(?P<quoted>[^\r\n]{1,200}?)(?P=quote)|(?P<bare>[^\s"'`]++))"""
# The same for the second half of `user:password`.
_AFTER_USER = (
    r"""[ =]*+(?P<quote>["'])?[^\s"'`:%]{0,100}+[:%]"""
    r"""(?:(?P<quoted>[^\r\n]{1,200}?)(?P=quote)|["']?(?P<bare>[^\s"'`]++))"""
)
_TOKEN = r"(?P<bare>(?:[.:|!]?[\w~+/%-])++=*+)"

# The programs, and the option that takes a password.
_OPTIONS = (
    (("curl",), rf"(?:-[A-Za-z]{{0,4}}[uU]|--(?:proxy-)?user){_AFTER_USER}"),
    (("http ", "https ", "xh "), rf"(?:-a|--auth){_AFTER_USER}"),
    (("smbclient", "rpcclient"), rf"-U{_AFTER_USER}"),
    (("lftp",), rf"-u [\w.@-]+,{_WORD}"),
    (("mysql", "mariadb", "7z", "unrar"), rf"-p(?!rint|ort|\d+:\d){_WORD}"),
    (("sshpass",), rf"(?<=sshpass )-p *{_WORD}"),
    (("login ", "mongo", "cqlsh", "cypher-shell", "winrm"), rf"-p +(?![\d.:]+(?![^\s`])){_WORD}"),
    (("redis-cli", "valkey-cli"), rf"(?:-a|AUTH) +{_WORD}"),
    (("sqlcmd", "bcp ", "zip ", "mosquitto_", "ipmitool"), rf"-P *{_WORD}"),
    (("ldapsearch", "ldapadd", "ldapmodify", "ldapwhoami", "add-generic-password"), rf"-w +{_WORD}"),
    (("ssh-keygen",), rf"-[NP] +{_WORD}"),
    (("openssl enc",), rf"-k +{_WORD}"),
    (("keytool", "jarsigner"), rf"-(?:src|dest)?(?:store|key)pass +{_WORD}"),
    (("htpasswd",), rf"-[A-Za-z]{{0,4}}b[A-Za-z]{{0,4}} +(?:\S*[./]\S* +)?[\w.@-]+ +{_WORD}"),
    (("rabbitmqctl",), rf"(?:add_user|change_password) +[\w.@-]+ +{_WORD}"),
    (("net user",), rf"user +[\w.@-]+ +(?!/){_WORD}"),
)
_COMMAND_END = r"(?<!\\)(?<!\\\r)\n|`| (?:\||&&) |[;.] |\Z"


def _is_password(value: str) -> bool:
    return len(value) >= 4 and not is_placeholder(value)


def _is_credential(value: str) -> bool:
    return is_key(value, 12)


# The kind, the cues, the pattern, and the test that the value must pass.
_FORMS: tuple[tuple[str, tuple[str, ...], str, Callable[[str], bool]], ...] = (
    ("authorization header", ("bearer",), rf"(?i)bearer[ `*]{{1,4}}{_TOKEN}", _is_credential),
    (
        "authorization header",
        ("authorization",),
        rf"""(?i)authorization["'`*\]]{{0,3}} ?[:=,]?[ "'`*]{{1,4}}basic {_TOKEN}""",
        lambda value: len(value) >= 12 and not value[1:].islower() and not is_placeholder(value),
    ),
    (
        "authorization header",
        ("authorization",),
        rf"""(?i)authorization["'`*\]]{{0,3}} ?[:=,][ "'`*]{{0,4}}(?:[a-z-]{{2,20}} )?{_TOKEN}""",
        _is_credential,
    ),
    (
        "session cookie",
        ("sess", "sid="),
        rf"(?i)(?:sess(?:ion)?(?:id)?|[._]sid|; sid|: sid)=(?![\da-f]{{8}}-){_TOKEN}",
        is_key,
    ),
    ("key or token", ("curl",), r"""\s(?:-u|--user) ["']?(?P<bare>[\w-]++):""", is_key),
    ("password", ("identified ",), rf"(?i)identified (?:with \w+ )?by (?='){_WORD}", _is_password),
    ("password", ("requirepass", "masterauth"), rf"(?:requirepass|masterauth) +(?![a-z]+ [a-z]){_WORD}", _is_password),
    ("password", ("-securestring",), rf"(?i)convertto-securestring +(?:-string +)?{_WORD}", _is_password),
    (
        "password",
        ("chpasswd", "sudo -s", "-stdin", "--with-token"),
        r"""(?:echo|printf) +(?:-n +)?["']?(?:\w{1,32}:)?(?P<bare>[^\s"']{1,200}+)["']? *\|"""
        r"[^|\n]{0,120}?(?:chpasswd|sudo -S|-stdin|--with-token)",
        _is_password,
    ),
    (
        "password",
        ("auth=(", "auth(", "login(", "credential("),
        rf"""(?i)(?:auth=?|login|credential)\(["'][^"'\n]{{1,100}}["'], *(?=["']){_WORD}""",
        _is_password,
    ),
    ("key or token", ("sonar.login",), rf"sonar\.login={_TOKEN}", is_key),
    (
        "key or token",
        ("vault login ", "wandb login ", "cargo login "),
        rf"(?:vault|wandb|cargo) login {_TOKEN}",
        is_key,
    ),
    ("password", (" / ",), r"@[\w-]++\.[\w.-]++[`*]{0,2} / [`*]{0,2}(?P<bare>[^\s`]++)", is_chosen),
    # A sentence that was made into a tag or a file's name.
    (
        "password",
        ("-is-", "-was-"),
        r"(?i)(?:password|passphrase|passcode)-(?:[a-z]{1,20}-){0,4}?(?:is|was)-(?P<bare>[\w!@#$%^&*-]++)",
        is_chosen,
    ),
    # A line of .pgpass.
    ("password", (":5432:", ":5433:", ":6432:"), r":[56]43[23]:[\w*-]+:[\w.*-]+:(?P<bare>[^\s`\"']++)", _is_password),
)


def find(text: str, lowered: str) -> Iterator[Found]:
    for kind, cues, pattern, confirms in _FORMS:
        if any(cue in lowered for cue in cues):
            for match in re.finditer(pattern, text):
                start, end = _span(match)
                if confirms(text[start:end]):
                    yield kind, start, end
    if " -" in text or "rabbitmqctl" in text or "net user" in text:
        for programs, option in _OPTIONS:
            for program in programs:
                if program in text:
                    yield from _options(text, program, option)


def _options(text: str, program: str, option: str) -> Iterator[Found]:
    end = 0
    while (start := text.find(program, end)) >= 0:
        stop = re.compile(_COMMAND_END).search(text, start)
        end = stop.end() if stop else len(text)
        for match in re.compile(rf"(?<=\s){option}").finditer(text, start, end):
            first, last = _span(match)
            if _is_password(text[first:last]):
                yield "password", first, last


def _span(match: re.Match[str]) -> tuple[int, int]:
    """Where the value is, without the punctuation of a sentence around it."""
    if match["bare"] is None:
        return match.span("quoted")
    return match.start("bare"), match.start("bare") + len(match["bare"].rstrip(".,;。，"))
