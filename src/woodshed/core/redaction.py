"""Removes secrets from text. Everything from a transcript passes here before it is written."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from woodshed.core.clues import Clues

MARK = "[redacted]"

_SECRET_WORDS = (
    r"(?:pass(?:word|wd|phrase)|[_-]pass|[_-]pwd|secret|token|credentials?|[_-]auth"
    r"|(?:api|access|private|secret|account|signing|encryption|master|license|auth)[_-]?key)"
)
_SECRET_NAME = re.compile(rf"(?i:{_SECRET_WORDS}(?:[_-](?:key|base|value|id))*|^authorization)$")
_VALUE = r"""(?P<secret>\\?"[^"\n]{1,2000}"|'[^'\n]{1,2000}'|[^\s"'`,;&|<>(){}\[\]]+)"""
_NOT_A_SECRET = re.compile(
    r"(?i)[$<{%*]|\[redacted|(?:true|false|none|null|nil|str|string|bytes|required|optional)$"
    r"|(?:os\.|process\.|self\.|this\.|secrets\.|env\.)"
)

_Replace = Callable[[re.Match[str]], str]


def _hide(match: re.Match[str]) -> str:
    text = match.string
    start, end = match.span("secret")
    return text[match.start() : start] + MARK + text[end : match.end()]


def _hide_value(match: re.Match[str]) -> str:
    return match[0] if _NOT_A_SECRET.match(match["secret"].strip("\\\"'")) else _hide(match)


def _hide_assigned(match: re.Match[str]) -> str:
    """`token = next_token` is code and `token: expired` is an error; neither is a secret."""
    name, value = match["name"], match["secret"]
    literal = value[0] in "\\\"'" or name.isupper() or match["sign"] == "="
    wordlike = value.replace("_", "").replace(".", "").isalpha() and len(value) < 20
    if "pass" in name.lower():
        wordlike = wordlike and value.lower().strip(".") in _AFTER_PASSWORD
    elif len(value) < 6:
        return match[0]
    return _hide_value(match) if literal or not wordlike else match[0]


_AFTER_PASSWORD = {"no", "yes", "invalid", "missing", "incorrect", "password", "is", "not", "the"}


def _hide_if_random(match: re.Match[str]) -> str:
    value = match["secret"]
    return _hide_value(match) if len(value) >= 6 and re.search(r"\d", value) else match[0]


def _hide_if_mixed(match: re.Match[str]) -> str:
    value = match["secret"]
    mixed = value != value.lower() and value != value.upper() and re.search(r"\d", value)
    return _hide(match) if mixed and value.count("/") < 6 else match[0]


_Rule = tuple[str, str, _Replace]


def _rule(clue: str, pattern: str, replace: _Replace = _hide) -> _Rule:
    return clue, pattern, replace


def _token(clue: str, pattern: str) -> _Rule:
    return _rule(clue, rf"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))(?P<secret>{pattern})")


# A pattern runs only on text that holds its clue, in any letter case.
_RULES = (
    _rule(
        "-----begin",
        r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{0,50}-----|\Z))",
    ),
    _token("sk-", r"sk-[\w-]{20,}"),
    _token("k_live|k_test|whsec_", r"(?:[sr]k_(?:live|test)|whsec)_\w{10,}"),
    _token("gh[pousr]_|_pat_", r"(?:gh[pousr]|github_pat|dckr_pat)_[\w-]{20,}"),
    _token("glpat-|pypi-|xox|xapp-", r"(?:glpat-|pypi-Ag|xox[a-z]-|xapp-)[\w-]{10,}"),
    _token("npm_|hf_|gsk_|xai-", r"(?:npm_|hf_|gsk_|xai-)[A-Za-z0-9]{30,}"),
    _token("lin_api_|shpat_|_v1_", r"(?:lin_api_|shpat_|do[opr]_v1_)[A-Za-z0-9]{30,}"),
    _token("akia|asia", r"(?:AKIA|ASIA)[A-Z0-9]{16}"),
    _token("aiza|ya29|gocspx-", r"(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}"),
    _token(r"sg\.", r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    _token("eyj", r"eyJ[\w-]{8,4000}\.[\w-]{8,}\.[\w-]*"),
    _rule(
        r"hooks\.slack|api/webhooks",
        r"(?:hooks\.slack\.com/services|/api/webhooks)/(?P<secret>[\w/-]{16,})",
    ),
    _rule(r"://\S*@", r"://[^\s:/@]{0,200}:(?P<secret>[^\s/\"']{1,500})@", _hide_value),
    _rule(r"://\S*@", r"://(?P<secret>[\w-]{20,500})@"),
    _rule(
        "(?:key|sig|signature)=",
        r"(?i)[?&](?:key|sig|(?:x-amz-)?signature)=(?P<secret>[\w%+/=-]{12,})",
    ),
    _rule(
        "authorization|cookie",
        r"""(?i)(?:authorization\\?["']?\s?[:=]\s?\\?["']?(?:[a-z]{3,10} )?|cookie: )"""
        r"""(?P<secret>(?<=cookie: )[^\n"']{8,}|[^\s"'\\]{8,})""",
        _hide_value,
    ),
    _rule("bearer", r"(?i)bearer (?P<secret>[\w.~+/=-]{12,})", _hide_if_random),
    _rule(
        r"""(?:pass|pwd|secret|token|credential|auth|key)[\w-]*\\?["']?[ \t]*[:=]""",
        rf"(?P<name>(?i:{_SECRET_WORDS}(?:[_-](?:key|base|value))*)|_KEY)"
        rf"""\\?["']?(?P<sign>[ \t]{{0,20}}(?:=>|:=|[:=])[ \t]{{0,20}}){_VALUE}""",
        _hide_assigned,
    ),
    _rule(
        r"--[a-z-]*(?:password|pass|secret|token|key) ",
        rf"(?i)--(?:[a-z]{{1,12}}-){{0,2}}(?:password|pass|secret|token|api-?key) (?!-){_VALUE}",
        _hide_value,
    ),
    _rule(
        r"(?:password|passphrase|secret|token|key)(?: is:?)? (?:\S*\d|\\?[\"']|\S*[^\x00-\x7f])",
        rf"(?i)(?:password|passphrase|secret|token|api key|_key)(?: is:?)? `?(?![-/.]){_VALUE}",
        _hide_if_random,
    ),
    _rule("curl", r"""(?: -u ?| --user[ =])["']?[^\s:"']*:(?P<secret>[^\s"']+)""", _hide_value),
    _rule("mysql|mariadb", rf"(?:mysql|mariadb)[^\n|;&]{{0,200}}? -p{_VALUE}", _hide_value),
    _rule(
        "sshpass| login.* -p", rf"(?:sshpass| login[^\n|;&]{{0,200}}?) -p ?{_VALUE}", _hide_value
    ),
    _rule("redis-cli", rf"redis-cli[^\n|;&]{{0,200}}? -a {_VALUE}", _hide_value),
    # The body of a key whose first line was cut off, or never printed.
    _rule(
        "^[a-z0-9+/]{60}", r"\n(?P<secret>[A-Za-z0-9+/]{60,80}={0,2})(?=\r?\n|\Z)", _hide_if_mixed
    ),
)
_CLUES = Clues(f"(?i){clue}" for clue, _, _ in _RULES)
_compile = cache(re.compile)


def redact(text: str) -> str:
    for index in _CLUES.found_in(text):
        _, pattern, replace = _RULES[index]
        hide = _compile(pattern).sub
        if replace is _hide_assigned and "\n" in text:  # The slowest rule, and the commonest clue.
            lines = text.split("\n")
            text = "\n".join(hide(replace, x) if index in _CLUES.found_in(x) else x for x in lines)
        else:
            text = hide(replace, text)
    return text


@lru_cache(maxsize=1024)
def names_a_secret(name: str) -> bool:
    """Whether a field of this name holds a secret, whatever its value looks like."""
    return _SECRET_NAME.search(name) is not None
