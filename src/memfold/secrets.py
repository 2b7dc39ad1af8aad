"""Finding credentials in text.

Tokens that a service issues are recognised by the rules of bc-detect-secrets. Only its patterns are used, never its
scanner, which can ask a service whether a token works. Our own rules fill its gaps. A false hit refuses someone's
write, so randomness alone is no evidence: it takes a known shape, or a name that says what the value is.

Importing the library takes longer than a whole recall, so it waits until a word begins as one of its tokens does.
Every pattern is kept as a string, to be compiled only when a text calls for it.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple


class Secret(NamedTuple):
    """It stands at `start:end`. Its value is never kept."""

    kind: str
    line: int
    start: int
    end: int


def secrets_in(text: str) -> list[Secret]:
    """In order of position. Those that overlap count as one."""
    secrets: list[Secret] = []
    line, counted = 1, 0
    # The sort is stable, so a token keeps its issuer's name when a more general rule finds it too.
    for kind, start, end in sorted([*_tokens(text), *_in_context(text)], key=lambda found: found[1]):
        if secrets and start < secrets[-1].end:
            secrets[-1] = secrets[-1]._replace(end=max(end, secrets[-1].end))
        else:
            line += text.count("\n", counted, start)
            counted = start
            secrets.append(Secret(kind, line, start, end))
    return secrets


def redacted(text: str) -> str:
    """The text with `[redacted KIND]` in place of each secret."""
    pieces, kept = [], 0
    for secret in secrets_in(text):
        pieces += [text[kept : secret.start], f"[redacted {secret.kind}]"]
        kept = secret.end
    return "".join(pieces) + text[kept:]


# Tokens, known by their own shape.

# Kind: how such a token begins, and the library's detector, which decides.
LIBRARY_TOKENS = {
    "Artifactory token": (r"AKC[a-z]", "artifactory.ArtifactoryDetector"),
    "AWS access key": (r"(?:A3T.|ABIA|ACCA|AKIA|ASIA)[A-Z\d]{16}", "aws.AWSKeyDetector"),
    "Discord token": (r"[MNO][\w-]{23,25}\.[\w-]{6}\.", "discord.DiscordBotTokenDetector"),
    "GitHub token": (r"gh[a-z]_", "github_token.GitHubTokenDetector"),
    "JSON web token": (r"eyJ[\w-]++=*+\.e[\w=-]++\.[\w-]{16}", "jwt.JwtTokenDetector"),
    "Mailchimp key": (r"\w{32}-us\d", "mailchimp.MailchimpDetector"),
    "npm token": (r"npm_[A-Za-z\d]{36}", "npm.NpmDetector"),
    "SendGrid key": (r"SG\.", "sendgrid.SendGridDetector"),
    "Slack token": (r"xox[a-z]-|https://hooks\.slack\.com/[\w/]+", "slack.SlackDetector"),
    "Square secret": (r"sq0csp-", "square_oauth.SquareOAuthDetector"),
    "Stripe key": (r"[rs]k_live_", "stripe.StripeDetector"),
}
_OWN_TOKENS = {
    "Anthropic key": r"sk-ant-[a-z]{2,8}\d\d-[\w-]{20}",
    "GitHub token": r"github_pat_[A-Za-z\d]{22}_?[A-Za-z\d]{8}",
    "GitLab token": r"gl(?:pat|dt|rt|ptt)-(?=[\w-]{0,19}[A-Z\d])[\w-]{20}",
    "Google key": r"AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w.-]{40}",
    "Hugging Face token": r"hf_[A-Za-z\d]{34}",
    "Linear key": r"lin_(?:api|oauth)_[A-Za-z\d]{32}",
    "OpenAI key": r"sk-(?:proj|svcacct|admin)-(?=[\w-]{0,39}[A-Z\d])[\w-]{40}|sk-[A-Za-z\d]{40}",
    "PyPI token": r"pypi-AgE[\w-]{70}",
}
# Every token lies within a run like this, and little of prose does.
_LONG_RUN = r"[A-Za-z0-9_.:/=-]{20,}"
_MASKED = r"(?i)x{6}|0{12}|[_-]your[_-]"


def _tokens(text: str) -> Iterator[tuple[str, int, int]]:
    for run in re.finditer(_LONG_RUN, text):
        for match in _token_beginnings().finditer(text, *run.span()):
            word = match[0]
            if len(word) >= 20 and not re.search(_MASKED, word) and (kind := _issuer(word)):
                yield kind, *match.span()


@cache
def _token_beginnings() -> re.Pattern[str]:
    """Takes the word to its end: tokens have outgrown their rules, and no stretch of text is read twice."""
    beginnings = "|".join([*_OWN_TOKENS.values(), *(beginning for beginning, _ in LIBRARY_TOKENS.values())])
    word_start = r"(?<![\w-]) | (?<=\\n) | (?<=(?<![\w-])[_-])"  # also after an escaped newline, `_` or a diff's `-`
    return re.compile(rf"(?:{word_start}) (?:{beginnings}) (?:\.?[\w-])*+", re.ASCII | re.VERBOSE)


def _issuer(word: str) -> str | None:
    for kind, shape in _OWN_TOKENS.items():
        if re.match(shape, word):
            return kind
    for kind, (beginning, detector) in LIBRARY_TOKENS.items():
        if re.match(beginning, word) and any(rule.match(word) for rule in _library_rules(detector)):
            return kind
    return None


@cache
def _library_rules(detector: str) -> list[re.Pattern[str]]:
    module, name = detector.split(".")
    return list(getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist)


# Values, known by what stands around them.

_PLACEHOLDER = r"""(?x)
    ^(?: [<\[{(] | \\?\$[{(] | \\?\$[A-Za-z_]+\d?\b | %[({A-Za-z_] | \#\{ | !\w+$ )  # a template or variable
  | ^(?: ~?/[a-z.][\w.-]*/ | \.\.?/ | \w+:// | arn: | (?:env|file|vault): )          # where it is kept
  | ^[A-Za-z_.]+[(\[]     | ^[A-Za-z_]+(?:\.[A-Za-z_]+)+$ | ^[A-Z]+(?:_[A-Z]+\d?)+$  # code
  | (?i: x{4} | \*{3} | \.{3} | … | • | ^your | [_-]here$ | example | placeholder | redacted | change.?me )
"""
_STAND_INS = r"""(?xi)(?: [\W_] | x | my | the | some | new | old | db | user | admin(?=.) | api | access | auth | key
  | pass(?:word|wd|phrase)? | pwd? | secret | token | test | dummy | fake | sample | foo | bar | todo | tbd | string
  | str | none | null | nil | true | false | yes | no | required | optional | unset | hidden )*+"""


def _is_placeholder(value: str) -> bool:
    return bool(re.search(_PLACEHOLDER, value) or re.fullmatch(_STAND_INS, value))


def _is_generated(value: str) -> bool:
    """Long, and changing between digits and letters more often than a name such as `prod-signing-2031` does."""
    return len(value) >= 16 and len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z](?![a-z]{2})", value)) >= 3


def _is_exported(match: re.Match[str]) -> bool:
    """`NAME=value` is a setting, and never a sentence."""
    return match["name"].isupper() and match["sign"] == "="


def _is_password(match: re.Match[str]) -> bool:
    value = match["value"]
    if _is_placeholder(value) or len(value) < 4:
        return False
    if _is_exported(match) or (match["quote"] in ("'", '"') and "=" in match["sign"] and " " not in value):
        return True
    # What follows "password:" may be prose: "12-character minimum", "argon2id", "1Password", a date.
    prose = r"(?i)\d+-[a-z-]+|[\d:TZ./-]+|(?:argon|pbkdf|sha|aes|base|utf|oauth)-?\d[\w-]*|1password|.*\s.*"
    mixed = re.search(r"\d|\w[!@#$%^&*]\w", value) and re.search(r"[A-Za-z]", value)
    return len(value) >= 6 and bool(mixed) and not re.fullmatch(prose, value)


def _is_spelled_out(match: re.Match[str]) -> bool:
    """After "the password is", only what no word or name looks like: both cases, and digits among the letters."""
    value = match["value"]
    is_jumbled = len(re.findall(r"[A-Za-z]\d+\W?[A-Za-z]|[a-z][A-Z]\d|\w[!@#$%^&*]\w", value)) >= 2
    return is_jumbled and not (value.islower() or value.isupper() or _is_placeholder(value))


def _is_key(match: re.Match[str]) -> bool:
    value = match["value"]
    if _is_placeholder(value) or re.search(_MASKED, value) or not re.fullmatch(r"[!-~]{8,}", value):
        return False
    if _is_exported(match):
        return _is_generated(value) or bool(re.search(r"[A-Za-z]\d|\d[A-Za-z]", value))
    # Locks, cursors and ledgers have tokens too, and those are hashes or UUIDs.
    identifier = match["name"].lower() == "token" and re.fullmatch(r"(?i)(?:0x|sha\d+:)?[\da-f-]+", value)
    return _is_generated(value) and not identifier


def _assignment(names: str) -> str:
    """`name=value` and `name: value`, as shells, code, JSON, YAML and Markdown write them."""
    return rf"""(?xi) (?P<name>{names}) (?:\\?["'`]\]?|\*\*)?
        (?P<sign> [ \t]{{0,20}}+ (?::=|=>|[:=]) (?:\*\*(?=[ ]))? [ \t]{{0,20}}+ ) \\? (?P<quote>["'`])?
        (?P<value> (?(quote) (?:(?!\\?(?P=quote))[^\r\n])++
          | (?: [^\s"'`,;&).:\\] | [,;&).:]++ (?!\w{{1,40}}=[^=\s]) (?=[^\s"'`\]]) | \.{{3,}}+ )++ ) )"""


_PRIVATE_KEY = r"""(?xs)
    (?P<value> -{4,5}[ ]?BEGIN[ ][A-Z\d ]{0,20}PRIVATE[ ]KEY(?:[ ]BLOCK)?[ ]?-{4,5}+
      (?> (?:(?!----).){0,200}? (?P<material>[A-Za-z\d+/]{16,}+) )       # a mere mention has no key material
      (?: (?:(?!----).)*+ -{4,5}[ ]?END[ ][A-Z\d ]{1,40}+-{4,5}
        | (?: (?:[\s>]|\\[rn])++ [A-Za-z\d+/=]{16,}+ )*+                 # cut short: as far as the material goes
          (?: \r?\n [A-Za-z\d+/]++ =*+ (?![^\r\n]) )? =*+ ) )
"""


class _Rule(NamedTuple):
    """The pattern is slow, so it is tried only if a cue matches the lowered text. Its group `value` is the secret."""

    kind: str
    cues: tuple[str, ...]
    pattern: str
    confirms: Callable[[re.Match[str]], object]


_RULES = (
    _Rule("private key", ("private key",), _PRIVATE_KEY, lambda match: not re.match(_MASKED, match["material"])),
    _Rule(
        "password in a URL",
        ("://",),
        r"""://[^\s:/?#"'<>]{0,200}+:(?P<value>[^\s/?#"'`]{1,500})@(?=[\w\[${<])""",
        lambda match: not _is_placeholder(match["value"]),
    ),
    _Rule(
        "authorization header",
        ("bearer", "authorization"),
        r"""(?i)(?:bearer|authorization["']?: ?["']?(?:basic|token)) {1,4}(?P<value>(?:\.?[\w~+/-])++=*)""",
        lambda match: _is_generated(match["value"]) and not _is_placeholder(match["value"]),
    ),
    _Rule(
        "password",
        ("passw", "passphrase", "_pass", "_pwd"),
        _assignment(r"passw(?:or)?d | passphrase | (?-i:_PASS|_PWD)"),
        _is_password,
    ),
    _Rule(
        "password",
        ("password is", "password was"),
        r"""(?i)password (?:is|was)(?: now)? ["'`]?(?P<value>[!#-&(-_a-~]{8,200})(?<![.,;)])""",
        _is_spelled_out,
    ),
    _Rule(
        "key or token",
        tuple(rf"{ending}\W{{0,23}}[:=]" for ending in ("secret", "_base", "token", "key")),
        _assignment(
            r"""secret(?:_key_base)? | (?<!page)(?<!page_)(?<!next)(?<!next_)token
              | (?:api|secret|access|private|account|auth|master|signing|encryption)[ _-]?key"""
        ),
        _is_key,
    ),
)


def _in_context(text: str) -> Iterator[tuple[str, int, int]]:
    lowered = text.lower()
    for rule in _RULES:
        if any(re.search(cue, lowered) for cue in rule.cues):
            for match in re.finditer(rule.pattern, text):
                if rule.confirms(match):
                    yield rule.kind, *match.span("value")
