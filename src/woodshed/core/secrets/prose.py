"""Secrets that a person tells the agent in a sentence."""

import re
from collections.abc import Iterator

from woodshed.core.secrets.names import Holds
from woodshed.core.secrets.rules import WORD, Finder, Rule, Span, placed
from woodshed.core.secrets.values import (
    is_code,
    is_hex,
    is_made_up,
    is_printed_secret,
    is_random,
    is_secret,
)

_PASSWORD = (
    r"pass(?:word|wd|phrase|code|wort)|pwd?|creds|credentials?"
    r"|(?:log|sign) ?in\b(?: is| with| as| to| using)"
    r"|(?:wifi|db|admin|root|and|my) pass|contraseña|senha|mot de passe"
)
_TOKEN = r"(?:api)?key|token|secret|(?:t?otp|2fa|mfa|authenticator)(?: seed)?"
_PLAIN_KEY = re.compile(r"(?i)(?:cache|public|primary|host|idempotency|gpg|pgp) key")
_SUBJECT = re.compile(
    rf"(?i)(?<![\w./-])(?:(?P<password>{_PASSWORD})|{_TOKEN})(?=[\s:,?)]|\.\s|\.?$)"
)
_CANDIDATE = re.compile(r"""[^\s"'`“”‘’(),;]{6,}""")
_LEADS_ON = re.compile(
    r"""(?i)(?:\b(?:is|was|to|it's|its|be|use|try|with|now|ist|es|est)|[:=—–/>-])\s*["'`“‘]?$"""
)
_LEADS_BACK = re.compile(r"""(?i)["'`”’]? (?:as|is|for) (?:\w+ ){0,3}$""")
_HASH = re.compile(r"(?i)commit|sha|hash|\bid\b|digest|fingerprint|cache|public|session|request")
_TECHNICAL = re.compile(
    r"(?i)(?:sha|md|aes|rsa|ed|utf|base|argon|pbkdf|oauth|x|pkcs|[hre]s|u?int|python|ipv|http)"
    r"-?\d+[a-z]{0,2}(?:[-_]\w+)*|\d+[a-z-]+|.*\w@[\w-]+\.\w.*"
)
_DESCRIBES = re.compile(
    r"(?i)\w+(?:ed|ing|ly|ble|ive|ent|ant|ory|ary|al|ous|less)|wrong|right|correct|blank|weak"
    r"|strong|short|long|there|here|below|above|unique|secure|insecure|valid|known|shown|given"
    r"|stale|random|ready|plaintext|written|broken|default|unsafe|useful"
)
_REACH = 100


def _near_a_subject(text: str) -> Iterator[Span]:
    for subject in _SUBJECT.finditer(text):
        if _PLAIN_KEY.search(text, max(0, subject.start() - 12), subject.end()):
            continue
        line_start = text.rfind("\n", 0, subject.start()) + 1
        line_end = text.find("\n", subject.end() + 3)  # The value may have the next line.
        last = len(text) if line_end < 0 else line_end
        for word in _CANDIDATE.finditer(text, max(line_start, subject.start() - 300), last):
            if word.start() > subject.end() + _REACH:
                break
            value = word[0].rstrip(".:?")
            if word.start() >= subject.end():
                between = text[subject.end() : word.start()]
                pointed = not between.strip(" \"'`") or _LEADS_ON.search(between) is not None
            elif _LEADS_BACK.fullmatch(text, word.end(), subject.start()):
                between, pointed = "", True
            else:
                continue
            if _is_told(value, between, pointed, bool(subject["password"])):
                yield word.start(), word.start() + len(value)


def _is_told(value: str, between: str, pointed: bool, password: bool) -> bool:
    if _TECHNICAL.fullmatch(value) or "=" in value.rstrip("="):
        return False
    if is_hex(value):
        return pointed and is_random(value) and not _HASH.search(between)
    if re.fullmatch(r"[\w+/=.~-]{16,}", value) and is_secret(value, Holds.MAYBE):
        if value.islower() and value.count("-") > 1:
            return False
        return pointed or not (_HASH.search(between) or "/" in value or "." in value)
    if not is_made_up(value):
        return False
    marked = bool(re.search(r"[!@#$%^&*]", value) and re.search(r"\d", value))
    if "\n" in between.lstrip(" :\n"):
        return False
    return (pointed or marked) if password else (pointed and marked)


def _is_plain_password(value: str, match: re.Match[str]) -> bool:
    quoted = match["secret"] != value
    return is_secret(value, Holds.PASSWORD) and (
        not is_code(value) or value.isalpha() if quoted else not _DESCRIBES.fullmatch(value)
    )


RULES = (
    Rule(
        rf"(?:^|[^\w./-])(?:{_PASSWORD}|{_TOKEN})[\s:,.?)]\s?\s?.*"
        r"(?:[a-z]\S*[0-9!@#$%&*]|[0-9]\S*[a-z]|(?-i:[a-z][A-Z]\S*[A-Z]))"
        rf"|[0-9!]\S* (?:as|is|for) (?:\w+ ){{0,3}}(?:{_PASSWORD}|{_TOKEN})",
        _near_a_subject,
    ),
    Rule(
        "pass(?:word|phrase) ",
        Finder(
            r"(?im)pass(?:word|phrase) (?:(?:(?:for|on|of) (?:\S+ ){1,4})?is:?"
            r"""(?: now| just| still)?|to(?= ["'`])) (?P<secret>"[^"\n]+"|'[^'\n]+'|`[^`\n]+`"""
            r"|[^\W\d][\w-]{5,}(?=[.,;]?$|[.,;] | -| and )|(?:[a-z]{4} ){3}[a-z]{4}\b)",
            _is_plain_password,
        ),
    ),
    placed(
        r"\b(?:pin|passcode|otp|2fa code)[ :]",
        r"(?i)\b(?:(?-i:PIN)|passcode|otp|2fa code)(?: \w+){0,4}?(?: is|:) (?P<secret>\d{4,10})\b",
    ),
    placed(
        r"mnemonic|(?:seed|recovery)[ _]phrase",
        r"""(?i:mnemonic|(?:seed|recovery)[ _]phrase)(?: is)?[\s:="']+"""
        r"(?P<secret>(?:[a-z]{3,8} ){11,23}[a-z]{3,8})",
    ),
    placed(
        r"""(?:unlock|decrypt|unzip)[\w ]* with ["'`]""",
        r"""(?i)(?:unlock|decrypt|unzip)[\w ]{0,30} with ["'](?P<secret>[^\s"']{8,})["']""",
    ),
    # What a command printed that was asked for a secret.
    Rule(
        r"\n[\w+/=-]+$",
        Finder(
            r"(?im)(?:secret|password|token).{0,200}\n(?P<secret>[\w+/=-]{12,})$",
            lambda value, _match: is_printed_secret(value),
        ),
    ),
    placed(r"\blogin \S+\s+password ", rf"\b(?:machine \S+|default)\s+login \S+\s+password {WORD}"),
)
