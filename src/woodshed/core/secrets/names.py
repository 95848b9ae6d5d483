"""What a name says about the value beside it."""

import re
from enum import IntEnum
from functools import lru_cache


class Holds(IntEnum):
    NOTHING = 0
    MAYBE = 1
    """A secret only if it looks random: `key`, `session`, `salt`."""
    TOKEN = 2
    """Made by a machine, so never a few plain words."""
    PASSWORD = 3
    """Chosen by a person, so anything at all."""


CLUE = (
    r"pass|pwd|pw\b|psw|psk|secret|token|key|cred|auth|pat\b|pin\b|jwt|bearer|salt|pepper|hmac"
    r"|sess|sid\b|cookie|sig\b|signature|licen[sc]e|otp|sas\b|csrf|xsrf|kennwort|contrase|senha"
)
"""Every name that holds something has one of these in it, in lower case."""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-zñ]+")
_PASSWORD = re.compile(
    r".*(?:passw(?:or)?d|passwort|passphrase|passcode|secret)|pass|pwd?|psw(?:rd|d)?|psk|pin"
    r"|(?:ssh|store|key|require|db|user|admin|root|smtp|ftp|pg|bind|mysql)(?:pass|pwd?)"
    r"|masterauth|kennwort|contraseña|senha|passe"
)
_TOKEN = re.compile(
    r".*token|(?:api|app|access|auth|private|secret|license|master|preshared)key"
    r"|credentials?|creds|auth|authorization|pat|jwt|bearer|pepper"
)
_MAYBE = re.compile(
    r"keys?|.*tokens|secrets|passwords|salt|hmac|session|sessionid|.+sessid|jsessionid|sid|cookie"
    r"|sig|signature|licen[sc]e|t?otp|sas|csrf|xsrf"
)
_KINDS_OF_KEY = frozenset(
    "api app application access account admin auth client consumer crypto decryption deploy "
    "encryption hmac ingest jwt licence license master private secret service session shared "
    "signing subscription unseal webhook write".split()
)
_PLAIN_KEYS = frozenset(
    "cache foreign host idempotency issue lookup map object partition primary project pub public "
    "publishable query range routing row s sort storage unique".split()
)
_QUALIFIERS = frozenset(
    "b base bytes current data dev development hex live local new old plain plaintext prod "
    "production raw stage staging str string test text v val value".split()
)
_ABOUT = frozenset(
    "arn at budget count dir endpoint env error expires expiry field file fingerprint format hash "
    "header helper hint id ids index kind label len length limit manager method mode name names "
    "path policy prefix prompt provider ref regex required scope sha size source stdin store "
    "timeout ttl type uri url usage user username var version".split()
)
_COUNTED = frozenset("by first second next page last one per single max min num".split())


@lru_cache(maxsize=4096)
def holds(name: str) -> Holds:
    words = [word.lower() for word in _WORD.findall(name)]
    while len(words) > 1 and words[-1] in _QUALIFIERS:
        words.pop()
    if not words:
        return Holds.NOTHING
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    if last == "id":
        return Holds.MAYBE if before == "secret" else Holds.NOTHING
    if last == "key":
        if before in _KINDS_OF_KEY:
            return Holds.TOKEN
        if before in _PLAIN_KEYS:
            return Holds.NOTHING
        return Holds.TOKEN if before and name.isupper() else Holds.MAYBE
    if name in ("PASS", "Pass") or (before in _COUNTED and last in ("pass", "token")):
        return Holds.NOTHING
    if found := _of_word(last):
        return found
    if last in _ABOUT:
        return Holds.NOTHING
    # DB_PASSWORD_REPLICA is a password, and passwordField is not.
    inner = max(map(_of_word, words))
    if inner is Holds.MAYBE:
        return Holds.MAYBE if "key" in words else Holds.NOTHING
    return min(inner, Holds.TOKEN if name.isupper() else Holds.MAYBE)


def _of_word(word: str) -> Holds:
    if _PASSWORD.fullmatch(word):
        return Holds.PASSWORD
    if _TOKEN.fullmatch(word):
        return Holds.TOKEN
    return Holds.MAYBE if _MAYBE.fullmatch(word) else Holds.NOTHING
