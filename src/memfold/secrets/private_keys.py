"""Finds private keys in the text forms of PEM, OpenSSH, OpenPGP and PuTTY."""

import re
from collections.abc import Iterator

from memfold.secrets.values import Found, is_masked

_ARMOURED = r"""(?xs)
    -{4,5}[ ]?BEGIN[ ][A-Z\d ]{0,20}PRIVATE[ ]KEY(?:[ ]BLOCK)?[ ]?-{4,5}+
    (?> (?:(?!----).){0,200}? (?P<material>[A-Za-z\d+/]{16,}+) )       # a mere mention has no key material
    (?: (?:(?!----).)*+ -{4,5}[ ]?END[ ][A-Z\d ]{1,40}+-{4,5}
      | (?: (?:[\s>]|\\[rn])++ [A-Za-z\d+/=]{16,}+ )*+                 # cut short: as far as the material goes
        (?: \r?\n [A-Za-z\d+/]++ =*+ (?![^\r\n]) )? =*+ )
"""
_PUTTY = r"Private-Lines: \d+\s+(?P<material>[A-Za-z\d+/=]{16,}+)(?:\s++[A-Za-z\d+/=]++(?![^\r\n]))*+"


def find(text: str, lowered: str) -> Iterator[Found]:
    for cue, pattern in (("PRIVATE KEY", _ARMOURED), ("Private-Lines", _PUTTY)):
        for match in re.finditer(pattern, text) if cue in text else ():
            if not is_masked(match["material"][:16]):
                yield "private key", *match.span()
