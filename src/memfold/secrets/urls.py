"""Finds credentials in URLs and connection strings: in the user part, the query, or a webhook's path."""

import re
from collections.abc import Iterator

from memfold.secrets.values import Found, is_generated, is_key, is_placeholder

_USER_PART = r"""://(?P<user>[^\s:/?#"'<>]{0,200}+)(?::(?P<rest>(?:(?!://)[^\s"`])++))?"""
_AT_HOST = r"@(?:[\w-]++(?:(?:\.[\w-]++)++(?::\d+)?|:\d+)|localhost)(?=[/?,;')>\]]|\.?$)"
_PORT = r"(?:\d{1,5}|\$\{?\w+\}?|[<{]\w+[>}]|port)(?:[/?#,;')>\]]|$)|[\da-f:]*\]"
# Go's and Oracle's forms, which have no `://`.
_DSN = r"""(?:(?<=\w):(?=[^\s:]{1,100}@(?:tcp|unix)\()|(?:thin:|sqlplus )\w{1,60}/)(?P<value>[^\s"'`]{1,100})@"""
_QUERY_NAMES = ("sig=", "signature=", "key=", "code=", "auth=", "appid=", "sessionid=", "hmac=")
_QUERY = (
    r"(?i)(?:[?&]|&amp;)(?:x-\w{2,8}-)?(?:sig|signature|key|code|auth|appid|sessionid|hmac)=(?P<value>[\w%+/=~-]++)"
)
# Addresses that let whoever knows them post, or spend a quota.
_CAPABILITY_CUES = ("hook", "ifttt.", "hc-ping.", "infura.", "alchemy.", "quiknode.")
_CAPABILITY = r"""(?x) //hooks?\. | /(?:web)?hooks?(?:b2)?/ | /(?:build|deploy)_hooks/
  | maker\.ifttt\.com/ | hc-ping\.com/ | \.infura\.io/ | \.g\.alchemy\.com/ | \.quiknode\.pro/"""


def find(text: str, lowered: str) -> Iterator[Found]:
    if "://" in text:
        if any(cue in lowered for cue in _CAPABILITY_CUES):
            yield from _webhooks(text)
        if "@" in text:
            yield from _user_parts(text)
    if "=" in text and any(name in lowered for name in _QUERY_NAMES):
        for match in re.finditer(_QUERY, text):
            if is_key(match["value"], 12):
                yield "key in a URL", *match.span("value")
    if "@" in text and any(cue in text for cue in ("@tcp(", "@unix(", "thin:", "sqlplus ")):
        for match in re.finditer(_DSN, text):
            if not is_placeholder(match["value"]):
                yield "password in a URL", *match.span("value")


def _user_parts(text: str) -> Iterator[Found]:
    for url in re.finditer(_USER_PART, text):
        user, at, _ = url["user"].partition("@")
        rest = url["rest"] or ""
        password = "" if re.match(_PORT, rest) and not re.match(r"\d+[/#][^/@=]+@[\w-]+[.:]", rest) else _password(rest)
        if (at or "@" in rest) and is_key(user) and not text.endswith("ssh", 0, url.start()):
            yield "key in a URL", url.start("user"), url.start("user") + len(user)
        if len(password) > 3 and password not in (user, "x-oauth-basic") and not is_placeholder(password):
            yield "password in a URL", url.start("rest"), url.start("rest") + len(password)


def _password(rest: str) -> str:
    """What stands before the host. People paste passwords unescaped, so `/` and `@` may be part of one."""
    host = re.search(_AT_HOST, rest)
    return rest[: host.start()] if host else rest.rpartition("@")[0]


def _webhooks(text: str) -> Iterator[Found]:
    for url in re.finditer(r"https?://[\w.:/@%=+~-]++", text, re.ASCII):
        address = url[0].rstrip(".:")
        if (mark := re.search(_CAPABILITY, address)) and not re.search(r"/(?:blob|tree|commit|docs?)/", address):
            path = address[mark.end() :]
            if any(map(is_generated, path.split("/"))) or re.search(r"/hooks/catch/\d+/\w{5}", address):
                kind = "Slack token" if "//hooks.slack.com/" in address else "secret URL"
                yield kind, url.start(), url.start() + len(address)
