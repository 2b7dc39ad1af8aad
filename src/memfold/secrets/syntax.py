"""Find secrets by their place in a URL, a command line, an HTTP header or a function call."""

import re
from collections.abc import Callable, Iterator

from memfold.secrets.cues import Found
from memfold.secrets.values import is_generated, is_key, is_likely_password, is_placeholder

_USER_PART = r"""://(?P<user>[^\s:/?#"'<>]{0,200}+)(?::(?P<rest>(?:(?!://)[^\s"`])++))?"""
_AT_HOST = r"@(?:[\w-]++(?:(?:\.[\w-]++)++(?::\d+)?|:\d+)|localhost)(?=[/?,;')>\]]|\.?$)"
_PORT = r"(?:\d{1,5}|\$\{?\w+\}?|[<{]\w+[>}]|port)(?:[/?#,;')>\]]|$)|[\da-f:]*\]"
# The connection strings of Go and Oracle, which have no `://`.
_DSN = r"""(?:(?<=\w):(?=[^\s:]{1,100}@(?:tcp|unix)\()|(?:thin:|sqlplus )\w{1,60}/)(?P<value>[^\s"'`]{1,100})@"""
_QUERY_NAMES = ("sig=", "signature=", "key=", "code=", "auth=", "appid=", "sessionid=", "hmac=")
_QUERY = (
    r"(?i)(?:[?&]|&amp;)(?:x-\w{2,8}-)?(?:sig|signature|key|code|auth|appid|sessionid|hmac)=(?P<value>[\w%+/=~-]++)"
)
# URLs that are secrets themselves: anyone who knows one can post to it, or use up a quota.
_SECRET_URL_CUES = ("hook", "ifttt.", "hc-ping.", "infura.", "alchemy.", "quiknode.")
_SECRET_URL = r"""(?x) //hooks?\. | /(?:web)?hooks?(?:b2)?/ | /(?:build|deploy)_hooks/
  | maker\.ifttt\.com/ | hc-ping\.com/ | \.infura\.io/ | \.g\.alchemy\.com/ | \.quiknode\.pro/"""

# One shell word. The group `quoted` or `bare` is the secret.
_WORD = r"""(?:(?P<quote>["'])(?P<quoted>[^\r\n]{1,200}?)(?P=quote)|(?P<bare>[^\s"'`]++))"""
# The same for the second half of `user:password`.
_AFTER_USER = (
    r"""[ =]*+(?P<quote>["'])?[^\s"'`:%]{0,100}+[:%]"""
    r"""(?:(?P<quoted>[^\r\n]{1,200}?)(?P=quote)|["']?(?P<bare>[^\s"'`]++))"""
)
_TOKEN = r"(?P<bare>(?:[.:|!]?[\w~+/%-])++=*+)"

# Programs, and their option that takes a password.
_OPTIONS = (
    (("curl",), rf"(?:-[A-Za-z]{{0,4}}[uU]|--(?:proxy-)?user){_AFTER_USER}"),
    (("http ", "https ", "xh "), rf"(?:-a|--auth){_AFTER_USER}"),
    (("smbclient", "rpcclient"), rf"-U{_AFTER_USER}"),
    (("lftp",), rf"-u [\w.@-]+,{_WORD}"),
    (("mysql", "mariadb", "7z", "unrar"), rf"-p(?!rint|ort|\d+:\d){_WORD}"),
    (("sshpass",), rf"(?<=sshpass )-p *{_WORD}"),
    (("login ", "mongo", "cqlsh", "cypher-shell", "winrm"), rf"-p +(?![\d.:]+(?![^\s`])){_WORD}"),
    (("redis-cli", "valkey-cli"), rf"(?:-a|AUTH(?! +command)) +{_WORD}"),
    (("sqlcmd", "bcp ", "zip ", "mosquitto_", "ipmitool"), rf"-P *{_WORD}"),
    (("ldapsearch", "ldapadd", "ldapmodify", "ldapwhoami", "add-generic-password"), rf"-w +{_WORD}"),
    (("ssh-keygen",), rf"-[NP] +{_WORD}"),
    (("openssl enc",), rf"-k +{_WORD}"),
    (("keytool", "jarsigner"), rf"-(?:src|dest)?(?:store|key)pass +{_WORD}"),
    (("htpasswd",), rf"-[A-Za-z]{{0,4}}b[A-Za-z]{{0,4}} +(?:[^\s./]*+[./]\S*+ +)?[\w.@-]+ +{_WORD}"),
    (("rabbitmqctl",), rf"(?:add_user|change_password) +[\w.@-]+ +{_WORD}"),
    (("net user",), rf"user +[\w.@-]+ +(?!/){_WORD}"),
)
# Most text has no option, and need not be searched for each program. `find` names the entries above that are no option.
_ANY_OPTION = r"-(?<=\s-)-?[A-Za-z]"
_COMMAND_END = r"(?<!\\)(?<!\\\r)\n|`| (?:\||&&) |[;.] |\Z"


def _is_password(value: str) -> bool:
    return len(value) >= 4 and not is_placeholder(value)


def _is_header_token(value: str) -> bool:
    return is_key(value, 12)


# Each rule has a kind, cues of which the lower-case text must contain one, a pattern, and a test for the value.
_RULES: tuple[tuple[str, tuple[str, ...], str, Callable[[str], bool]], ...] = (
    ("authorization header", ("bearer",), rf"(?i)bearer[ `*]{{1,4}}{_TOKEN}", _is_header_token),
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
        _is_header_token,
    ),
    (
        "session cookie",
        ("sess=", "session=", "sessid=", "sessionid=", "sid="),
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
    ("password", (" / ",), r"@[\w-]++\.[\w.-]++[`*]{0,2} / [`*]{0,2}(?P<bare>[^\s`]++)", is_likely_password),
    # A sentence that was turned into a tag or a file name.
    (
        "password",
        ("-is-", "-was-"),
        r"(?i)(?:password|passphrase|passcode)-(?:[a-z]{1,20}-){0,4}?(?:is|was)-(?P<bare>[\w!@#$%^&*-]++)",
        is_likely_password,
    ),
    # A line of .pgpass.
    ("password", (":5432:", ":5433:", ":6432:"), r":[56]43[23]:[\w*-]+:[\w.*-]+:(?P<bare>[^\s`\"']++)", _is_password),
)


def find(text: str, lowered: str) -> Iterator[Found]:
    yield from _find_in_urls(text, lowered)
    for kind, cues, pattern, is_secret in _RULES:
        if any(cue in lowered for cue in cues):
            for match in re.finditer(pattern, text):
                start, end = _value_span(match)
                if is_secret(text[start:end]):
                    yield kind, start, end
    if re.search(_ANY_OPTION, text) or any(cue in text for cue in ("-cli AUTH ", "rabbitmqctl", "net user")):
        for programs, option in _OPTIONS:
            for program in programs:
                if program in text:
                    yield from _find_in_options(text, program, option)


def _find_in_urls(text: str, lowered: str) -> Iterator[Found]:
    """Find secrets in the user part or query of a URL, in a webhook's path, and in connection strings."""
    if "://" in text:
        if any(cue in lowered for cue in _SECRET_URL_CUES):
            yield from _find_secret_urls(text)
        if "@" in text:
            yield from _find_in_user_parts(text)
    if "=" in text and any(name in lowered for name in _QUERY_NAMES):
        for match in re.finditer(_QUERY, text):
            if is_key(match["value"], 12):
                yield "key in a URL", *match.span("value")
    if "@" in text and any(cue in text for cue in ("@tcp(", "@unix(", "thin:", "sqlplus ")):
        for match in re.finditer(_DSN, text):
            if not is_placeholder(match["value"]):
                yield "password in a URL", *match.span("value")


def _find_in_user_parts(text: str) -> Iterator[Found]:
    for url in re.finditer(_USER_PART, text):
        user, at, _ = url["user"].partition("@")
        rest = url["rest"] or ""
        password = (
            ""
            if re.match(_PORT, rest) and not re.match(r"\d+[/#][^/@=]+@[\w-]+[.:]", rest)
            else _password_before_host(rest)
        )
        if (at or "@" in rest) and is_key(user) and not text.endswith("ssh", 0, url.start()):
            yield "key in a URL", url.start("user"), url.start("user") + len(user)
        if len(password) > 3 and password not in (user, "x-oauth-basic") and not is_placeholder(password):
            yield "password in a URL", url.start("rest"), url.start("rest") + len(password)


def _password_before_host(rest: str) -> str:
    """Return the text before the host. People paste passwords unescaped, so one may contain `/` and `@`."""
    host = re.search(_AT_HOST, rest)
    return rest[: host.start()] if host else rest.rpartition("@")[0]


def _find_secret_urls(text: str) -> Iterator[Found]:
    for url in re.finditer(r"https?://[\w.:/@%=+~-]++", text, re.ASCII):
        address = url[0].rstrip(".:")
        if (mark := re.search(_SECRET_URL, address)) and not re.search(r"/(?:blob|tree|commit|docs?)/", address):
            path = address[mark.end() :]
            if any(map(is_generated, path.split("/"))) or re.search(r"/hooks/catch/\d+/\w{5}", address):
                kind = "Slack token" if "//hooks.slack.com/" in address else "secret URL"
                yield kind, url.start(), url.start() + len(address)


def _find_in_options(text: str, program: str, option: str) -> Iterator[Found]:
    """Find the password option in each command line that runs `program`."""
    end = 0
    while (start := text.find(program, end)) >= 0:
        stop = re.compile(_COMMAND_END).search(text, start)
        end = stop.end() if stop else len(text)
        for match in re.compile(rf"(?<=\s){option}").finditer(text, start, end):
            first, last = _value_span(match)
            if _is_password(text[first:last]):
                yield "password", first, last


def _value_span(match: re.Match[str]) -> tuple[int, int]:
    """Return the span of the matched value, without any punctuation that ends the sentence."""
    if match["bare"] is None:
        return match.span("quoted")
    return match.start("bare"), match.start("bare") + len(match["bare"].rstrip(".,;。，"))
