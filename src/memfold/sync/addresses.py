"""The addresses of git repositories: checking one, showing it without its password, and comparing two."""

import os
import re

from memfold.errors import UsageError
from memfold.secrets import redacted
from memfold.storage.settings import real_path

_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*)://(?:[^/]*@)?(?P<host>[^/]*?)(?::\d*)?(?P<path>/.*)?", re.IGNORECASE)
# The short form for ssh, as in git@example.org:me/memory.git. One letter before the colon is a Windows drive.
_SHORT_FORM = re.compile(r"(?:[^/]*@)?(?P<host>[^/\\:]{2,}):(?P<path>.*)")
_CREDENTIALS = re.compile(r"([a-z][a-z0-9+.-]*://)([^\s/]*)@", re.IGNORECASE)
# A password with a slash or a space in it, which git would take for a part of the host or path.
_UNESCAPED_PASSWORD = re.compile(r"(?<=://)[^/:@\[]*:(?!\d*/)[^@]*[/ ].*@")
_QUERY = re.compile(r"(https?://[^\s?]*)\?[^\s']*", re.IGNORECASE)
# The name of a remote helper before a URL, as in hg::https://example.org/code.
_HELPER = re.compile(r"^[\w+.-]+::(?=.*://)")


def checked_remote(given: str) -> str:
    """Return the address to keep for a remote. Refuse one that git would take for an option or a command."""
    address = given.strip()
    if not address or not address.isprintable() or re.match(r"-|(?:ext|fd)::", address, re.IGNORECASE):
        raise UsageError("bad-remote", "that is not the address of a git repository. Give --remote a URL or a folder.")
    if _UNESCAPED_PASSWORD.search(address):
        problem = "git cannot read the password in that address"
        raise UsageError(
            "bad-remote", f"{problem}. Write a slash as %2F and a space as %20, or use a credential helper."
        )
    return address if _URL.fullmatch(address) or _SHORT_FORM.fullmatch(address) else str(real_path(address))


def without_password(text: str) -> str:
    """Remove the credentials from every URL in a text. Over HTTP, the user name or the query may hold a token."""

    def kept(found: re.Match[str]) -> str:
        return f"{found[1]}{found[2].partition(':')[0]}@" if "ssh" in found[1].lower() else found[1]

    return _QUERY.sub(r"\1", _CREDENTIALS.sub(kept, text)) if "://" in text else text


def safe_to_show(text: str, remote: str) -> str:
    """Return what git said without any password, also where it repeats the remote's outside a URL."""
    text = without_password(text)
    if (found := _CREDENTIALS.match(remote)) and (password := found[2].partition(":")[2]):
        text = text.replace(password, "[redacted password]")
    return redacted(text)


def normalised(address: str, checkout: str) -> str:
    """Return a form of an address that is the same for ssh and https, and has no credentials."""
    address = without_password(_UNESCAPED_PASSWORD.sub("", _HELPER.sub("", address)))
    found = _URL.fullmatch(address) or _SHORT_FORM.fullmatch(address)
    if found and found["host"]:
        # Hosts ignore letter case, and some take ssh on a subdomain.
        place = f"{found['host'].lower().removeprefix('ssh.')}/{(found['path'] or '').lstrip('/')}".lower()
    else:
        place = real_path(os.path.join(checkout, (found["path"] or "") if found else address)).as_posix()
    return place.rstrip("/").removesuffix(".git").rstrip("/")
