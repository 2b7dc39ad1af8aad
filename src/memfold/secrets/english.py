"""Word lists and tests that tell a sentence that states a password from one that only talks about it."""

import re
from collections.abc import Sequence

from memfold.secrets.values import is_placeholder


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that connect a credential's name to its value.
CONNECTORS = _word_set("is was 's becomes became remains reads equals it's its ist est es é -> => → – —")
CONNECTOR_ENDINGS = ("是", "为", "為", "：", "成", "成了", "为了", "如下", "用", "は", "는", "＝")
# Words that sometimes do.
WEAK_CONNECTORS = _word_set("are were be been - | > |- >- type enter try use")
# Words that say which credential is meant: "PIN number", "the password I set".
CLARIFIERS = _word_set("number code of i we that which 码")
# Words that may come between a connector and the value.
FILLERS = _word_set("now still just currently simply always literally actually set here below follows value then again")
# After one of these, "to" is a connector.
CHANGES = _word_set("set sets reset change changed changes update updated rotate rotated switched default defaults")
# These introduce what the credential is for, or where it is kept.
PREPOSITIONS = _word_set("for of on in at to from by under via into inside per about since until after before see ask")
FUNCTION_WORDS = (
    PREPOSITIONS
    | CONNECTORS
    | _word_set("are were be been being")
    | _word_set(
        """a an the this that these those it i we you he she they my our your his her their and or but so if not no
        as with than too very when where which what who how has have had can may must will should would do does
        only also all any each every never same up out off there because unless while"""
    )
)
# After a credential's name, these show that something else is meant: `password_file`, "the token limit".
ATTRIBUTES = _word_set(
    """id ids name names file files path dir url uri endpoint arn ref hash hashes digest fingerprint checksum length
    len size count limit limits budget usage type kind format policy policies rule rules manager field prompt page
    form input label header prefix pattern regex expiry expiration expires ttl timeout lifetime age version strength
    hint env var command cmd stdin provider store storage method mode algorithm scheme encoder hashing hasher
    authentication flow bug fix ticket issue commit link email required enabled address contract column min max
    point rotation validation complexity change changes callback helper class handler error"""
)
# Before `key` or `token`, these show that it is not a secret.
PUBLIC_QUALIFIERS = _word_set(
    """public pub publishable site host foreign cache idempotency partition category object row dedup lookup
    page next continuation cursor pagination sync lock cancellation resume issue"""
)
# Before `key`, these show that a hash or a UUID is only an identifier.
IDENTIFIER_QUALIFIERS = _word_set("primary unique gpg pgp kms ssh recv commit random")
# Before `key`, these show that it is a secret.
SECRET_QUALIFIERS = _word_set("api secret access private account auth master signing encryption admin license licence")
IDENTIFIERS = _word_set("commit sha hash checksum digest fingerprint id uuid revision")
NOT_BEFORE_A_VALUE = PREPOSITIONS | ATTRIBUTES | IDENTIFIERS | _word_set("user username named called item entry")
# The starts of login words that can be followed by "with" and a password.
LOGIN_VERBS = ("log", "sign", "cred", "authenticate", "unlock", "decrypt", "connect", "ssh", "wi")
# Words that describe a password or say where it is. Many more are recognised by their endings.
DESCRIPTIONS = _word_set(
    """wrong right correct incorrect invalid valid empty blank weak strong long short secure insecure safe unsafe
    known unknown given shown sent kept set unset reset lost forgotten stolen gone written chosen taken read
    private public random unique same different similar simple complex easy hard good bad fine okay stale old new
    mandatory necessary unnecessary present absent default standard plain plaintext cleartext clear case ready
    elsewhere somewhere anywhere nowhere everywhere here there above below today tomorrow yesterday none nothing
    something anything whatever important enough temporary permanent personal confidential identical critical
    essential obsolete legacy longer shorter stronger weaker better worse faster slower broken overwritten dynamic
    static automatic manual current secret bytes text boolean integer number object undefined callable instead
    vault bitwarden lastpass keepass keepassxc keychain keyring dashlane keeper doppler gopass infisical nordpass
    bcrypt scrypt argon postgres mysql root admin guest"""
)
_DESCRIBING_ENDINGS = ("ed", "ing", "ly", "able", "ible", "ive", "less", "ful", "ous", "tion", "specific", "proof")


def is_word_password(word: str) -> bool:
    """Whether a word, or several joined by hyphens, could be a password rather than a description of one."""
    parts = re.split(r"[-._]", word.lower())
    if len(word) < 5 or not word.isascii() or not all(map(str.isalpha, parts)):
        return False
    if len(parts) > 2:
        return FUNCTION_WORDS.isdisjoint(parts) and ATTRIBUTES.isdisjoint(parts) and not is_placeholder(parts[-1])
    if "_" in word:
        return False  # a variable
    return not (_describes(parts[-1]) or is_placeholder(word) or re.search(r"[a-z][A-Z][a-z]{1,2}$", word))


def is_description(words: Sequence[str]) -> bool:
    """Whether the words describe a password, as "stored offline somewhere safe" does."""
    return words[0].endswith("ed") or 2 * sum(map(_describes, words)) > len(words)


def is_message(text: str) -> bool:
    """Whether a string is a message for people, such as "Enter your password"."""
    words = text.lower().split()
    return any("password" in word for word in words) or (len(words) < 4 and not FUNCTION_WORDS.isdisjoint(words))


def _describes(word: str) -> bool:
    return word in DESCRIPTIONS or word in FUNCTION_WORDS or word in ATTRIBUTES or word.endswith(_DESCRIBING_ENDINGS)
