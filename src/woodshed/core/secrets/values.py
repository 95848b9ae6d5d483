"""What a value looks like: random, made up by a person, or a stand-in for the real thing."""

import re
from functools import lru_cache

from woodshed.core.secrets.names import Holds

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SPOKEN = re.compile(r"(?i)(?=.*[aeiouy])(?!.*[^aeiouy]{5})(?!.*q[^ul]).{3,}")
_STAND_IN = re.compile(
    r"""(?x)
      \$[{(] | \$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]+)*|\d)(?:$|[\s/:.\\"'-])
    | \{\{ | [#%]?\{[\w.:\[\]'"()\ ]*\}?$ | <[\w\ ./|-]+(?:>|$) | %\w+%$ | %[sqvd]$ | %\( | `
    | .*(?:\[redacted|\*\*\*|\$\(|\\[|{]|\.\.\.|…|•••|[xX]{5}) | \W*$ | \\[nt(`] | \[\$ | ,\s
    | (?:~|\.\.?|[A-Z]:)[/\\] | /(?:home|Users|tmp)/ | /[a-z][\w.@-]*(?:/[\w.@-]*)*$
    | [a-z][a-z0-9+]*:// | arn:
    | @?[\w./-]+\.(?:json|ya?ml|toml|txt|pem|key|env|md|tsx?|jsx?|py|go|rs|sh|p12|crt)(?::\d+)*$
    | (?:os|process|self|this|secrets|env|var|config|settings|import\.meta)\.[A-Za-z_]
    | [~^<>=v]*\d+\.\d+(?:\.\d+)?(?:-[\w.]+)?$
    | (?i:(?:your|my|some|the|test|fake|dummy|mock|example|sample|invalid|wrong|bad|valid|new|old)
        [a-z_ -]*(?:key|token|here|value)[_-]?\d{0,3}$ | your[_ -] | (?:env|file):)
    """
)
_PLAIN = frozenset(
    "any bool boolean bytes dummy empty error expired fail failed false hidden incorrect inherit "
    "int invalid is key masked missing nil no none not null number object off ok on optional pass "
    "passed passwd password placeholder present prompt read redacted required secret set str "
    "string test text the todo token true undefined unknown unset value varchar write yes".split()
)
_SENTENCE = re.compile(
    r"(?i)\b(?:is|are|must|should|the|your|enter|invalid|required|not|no|to|for|of|password)\b"
)
_WORDS = re.compile(r"[A-Za-z]+(?:[-_./: ]+[A-Za-z]+)*[.:]?")
_CODE = re.compile(r"[&*!]*[A-Za-z_][\w$]*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*(?:[(\[<].*|[!?]?)")
_CALL = re.compile(r"[(\[<.]|::|->")
_HEX = re.compile(r"(?:0x)?[0-9a-fA-F-]{16,}")
_SYMBOL = re.compile(r"[A-Za-z0-9][!@#$%^&*+?~]|[!#$%^&*+?~][A-Za-z0-9]")
_NOT_IN_A_PASSWORD = re.compile(r"[/\\(){}\[\]<>|=:,;]|^[-@#$*.]|\.[a-z]{1,5}$|@v?\d+\.|\*\*")


@lru_cache(maxsize=4096)
def is_random(value: str) -> bool:
    """Names are made of words. In a random text, few characters are part of one."""
    if _HEX.fullmatch(value):
        return not value.replace("-", "").isdigit() and len(set(value)) > 5
    pieces = _PIECE.findall(value)
    size = sum(map(len, pieces))
    if size < 8 or len(pieces) < 4:
        return False
    spoken = sum(len(each) for each in pieces if _SPOKEN.match(each) and not each.isupper())
    joins = len(pieces) - len(re.findall(r"[A-Za-z0-9]+", value))
    if value in (value.lower(), value.upper()):
        return joins >= max(3, size / 8)
    return joins >= max(3, size / 5) and spoken < 0.65 * size


def is_hex(value: str) -> bool:
    return _HEX.fullmatch(value) is not None


def is_made_up(word: str) -> bool:
    """Like a password, and unlike any word or name: `Summer2024!`, `hunter22`, `Tr0ub4dor`."""
    if len(word) < 6 or _NOT_IN_A_PASSWORD.search(word) or is_stand_in(word):
        return False
    letters, digits = sum(map(str.isalpha, word)), sum(map(str.isdigit, word))
    return letters >= 3 and bool(digits or _SYMBOL.search(word.rstrip("!?*")) or is_random(word))


def is_printed_secret(value: str) -> bool:
    """For a word alone on a line, which in one case is more likely a hash, a branch or a pod."""
    mixed = value not in (value.lower(), value.upper())
    return mixed and not value.startswith("/") and is_random(value)


def is_stand_in(value: str) -> bool:
    """A variable, a path, a placeholder or a type."""
    return value.lower().rstrip(".:!?") in _PLAIN or _STAND_IN.match(value) is not None


def is_code(value: str) -> bool:
    """A name, a call or an attribute, if it stood in a program without quotes."""
    if not _CODE.fullmatch(value):
        return False
    head = _CALL.split(value)[0]
    if is_random(head):
        return False
    return head != value or not re.search(r"\d\d|\d[a-z]|[a-z]\d!?$", value)


def is_secret(value: str, kind: Holds) -> bool:
    """Whether a literal value is a secret, under a name of this kind."""
    if not kind or len(value) < 3 or is_stand_in(value):
        return False
    if kind is Holds.MAYBE:
        return len(value) >= 16 and " " not in value and is_random(value)
    if " " in value and _SENTENCE.search(value):
        return False
    if kind is Holds.PASSWORD:
        return len(value) > 3 or value.isalpha()
    if len(value) < 8 or value.count(" ") > 1:
        return False
    if _WORDS.fullmatch(value):
        longest = max(map(len, _PIECE.findall(value)))
        return is_random(value) or longest >= 16 or (len(value) >= 24 and "-" in value)
    return True
