"""Classify a value by how it looks: as a placeholder, a generated key, or a password that a person chose."""

import re

_UUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
# Only this many characters of a value are examined. The rest of a longer value is assumed to be similar.
SAMPLE_LENGTH = 200

_MASKED = r"(?i)x{6}|0{12}|[_-]your[_-]|…"
# Templates, variables, options, paths, code, and text such as `your-key-here`.
_REFERENCE = r"""(?x)
    ^(?: <[\w .:/|-]+(?:>|$) | \[[A-Za-z _-]+(?:\]|$) | \{\{ | \{[\w.\[\]'"]*(?:\}|$) | \([a-z ]+(?:\)|$) | \[\[
       | \\?\$[{(] | \#\{ | %\( | %[A-Za-z_]+%?$ | ![A-Za-z]+$ | --?[a-z][a-z-]*(?:=|$)
       | \\?\$(?:env:)?(?: [A-Z_]+\d? | [a-z_]+(?:[A-Z][a-z]+)*\d? | [A-Z\d]+(?:_[A-Z\d]+)+ )(?:$|[/:."']) )
  | ^(?: ~?/[a-z.][a-z\d_.-]*(?:/|$) | /Users/ | [.~]\.?/ | [A-Z]:\\ | \w+://
       | arn: | (?:env|file|vault|ssm): | ENC[\[(] )
  | ^[a-z][a-z\d_-]*(?:/[a-z][a-z_.-]*\d{0,4})+/?$
  | ^[\w./-]*\.(?:md|txt|json|ya?ml|toml|env|pem|key|kdbx|gpg|conf|cfg|ini|py|js|ts|sh|html?|com|org|net|io)$
  | ^[A-Za-z_][a-z_]+(?:[A-Z][a-z]+|\d\d[a-z]*)*(?:\.[A-Za-z_]\w*)*
       [(\[](?:["'$)\]]|[\w.]*(?:[,()\]]+|$)$|[a-z_]+=)
  | ^(?:[a-z][a-z\d]*[_.][a-z_.\d]+|(?:[A-Z][a-z]+){2,}|[a-z]+\d\d[a-z]{4,})\( | ^[a-z]{3,}/[a-z_]{3,}[\w./#-]*$
  | ^[A-Za-z_][a-z_]+(?:\??\.[A-Za-z_]+\d?)+!?$ | ^_*[A-Z][A-Z\d]*(?:_+[A-Z]+\d?)+$
  | ^(?:[a-z]+_+)+(?:password|passwd|pass|secret|token|key)$
  | (?i: x{4} | \*{3} | \.{3} | … | • | ^your | [_-]here$ | example | placeholder | redacted | (?:change|replace).?me )
"""
_DUMMY_WORDS = r"""(?xi)(?: [\W_] | x | my | the | some | new | old | db | user(?:name)? | admin(?=.) | api | access
  | auth | key | pass(?:word|wd|phrase)? | pwd? | secret | token | test | dummy | fake | sample | foo | bar | todo | tbd
  | string | str | none | null | nil | true | false | yes | no | required | optional | unset | hidden | value )*+"""
# Technical terms, dates, amounts and addresses that mix letters with digits or symbols.
_TECHNICAL_TERM = r"""(?xi)
    \d+(?:\.\d+)?\+?-?(?:st|nd|rd|th|[kmg]i?b|ms|[smhdkx]|am|pm|(?:bit|byte|char|character|digit|day|hour|min)s?)?
      (?:-[a-z-]+)?
  | \d{4}-\d\d-\d\d[\d:TZ.+-]* | v?\d+(?:\.[\dx]+)+[\w+-]* | 1password\S* | (?-i:[A-Z]{2,10}-\d[\d-]*) | \#\d+
  | (?:[a-z]+-)*(?:argon|pbkdf|sha|aes|base|utf|oauth|md|rsa|pkcs|ed|rfc|iso|ipv|tls|x|fido|[hre]s|u?int|win)[#_-]?\d+
      (?:id|[id]|[_/-][\w/-]*)?
  | [\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,} | \$(?:\d[a-z]?|argon2\w*|y|apr1)\$.* | [a-z_.-]+\(\d\w?\)?
"""
# Rare in words and names: a digit beside a letter, a capital that starts no word, or unpronounceable letters.
_RANDOM_FEATURE = r"""(?x) [A-Za-z](?=\d) | \d(?=[A-Za-z]) | [a-z](?=[A-Z](?![a-z]{2}|[A-Z]{2}|$))
  | (?i: q[^u] | [jvz][^aeiouy\d] | [^aeiouy\d]{5} )"""


def is_masked(value: str) -> bool:
    """Whether part of the value was blanked out, as with `xxxxxx`."""
    return bool(re.search(_MASKED, value[:SAMPLE_LENGTH]))


def is_placeholder(value: str) -> bool:
    """Whether the value only stands for a secret, as a template, a variable, code or a path does."""
    value = value[:SAMPLE_LENGTH]
    return bool(re.fullmatch(_DUMMY_WORDS, value) or re.search(_REFERENCE, value))


def randomness(value: str) -> int:
    """Count the features that suggest a generated value. Short parts are skipped, so `k8s-s3-backup` has none."""
    return sum(len(re.findall(_RANDOM_FEATURE, part)) for part in re.findall(r"[A-Za-z0-9]{6,}", value[:SAMPLE_LENGTH]))


def is_generated(value: str, min_length: int = 16) -> bool:
    """Whether the value looks random. `prod-signing-2031` does not."""
    value = value[:SAMPLE_LENGTH]
    if len(value) < min_length or not value.isascii() or " " in value or is_masked(value):
        return False
    if randomness(value) >= max(3, min(len(value) // 10, 8)):
        return True
    # A licence key, or a UUID.
    return bool(re.fullmatch(r"[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){3,}", value) or re.fullmatch(_UUID, value))


def is_key(value: str, min_length: int = 16) -> bool:
    """Whether the value looks random and is not a placeholder."""
    return is_generated(value, min_length) and not is_placeholder(value)


def is_identifier(value: str) -> bool:
    """Whether the value could be a hash or a UUID."""
    return bool(re.fullmatch(r"(?i)(?:0x|sha\d+[:-].*|md5:)?[\da-f-]*", value[:SAMPLE_LENGTH]))


def is_mixed(value: str) -> bool:
    """Whether the value mixes letters with digits or symbols, and is not a technical term or a placeholder."""
    value = value[:SAMPLE_LENGTH]
    if len(value) < 6 or " " in value or not re.search(r"[^\W\d_]", value):
        return False
    mixes = re.search(r"\d|[!@#$%^&*+=?~].{0,40}\w|[@#$%^&*]$", value) or randomness(value) >= 2
    return bool(mixes) and not (re.fullmatch(_TECHNICAL_TERM, value) or is_placeholder(value))


def is_likely_password(value: str) -> bool:
    """Whether the value is words followed by a number, or is an obvious password."""
    has_number = re.fullmatch(r"(?:[a-z]{4,}+|(?:[A-Z][a-z]{2,}+[_.-]?){1,4})\d{2,6}[!?]?", value)
    return bool(has_number and is_mixed(value)) or is_obvious_password(value)


def is_obvious_password(value: str) -> bool:
    """Whether the value looks so much like a password that a nearby mention of one is evidence enough."""
    if len(value) < 8 or not is_mixed(value) or is_identifier(value) or re.search(r"[(\[/=]|::|\w\.\w+\.", value[:12]):
        return False
    has_symbol = re.search(r"[!@#$%^&*]", value) and re.search(r"[a-z]", value) and re.search(r"[\dA-Z]", value[1:])
    has_year = re.fullmatch(r"[a-z]{4,}\d{4}|(?:[A-Z][a-z]{2,}+[_-]?){1,3}\d{4}", value)
    return bool(has_symbol or has_year) or (randomness(value) >= 4 and not re.search(r"[a-z]{3}[_-]\w+[_-]", value))
