"""Secrets that stand beside their name: in settings, code, headers, flags and URLs."""

import re
from collections.abc import Iterator

from woodshed.core.secrets.names import CLUE, Holds, holds
from woodshed.core.secrets.rules import LITERAL, QUOTED, Finder, Rule, Span, placed, unquoted
from woodshed.core.secrets.values import is_code, is_made_up, is_random, is_secret, is_stand_in

_CLUE = re.compile(rf"(?:{CLUE})[\w-]{{0,60}}".encode())
_NAME_START = re.compile(r"[\w-]{0,80}$")
_SIGN = re.compile(
    r"""(?x)(?:\\?["'`]|\*\*)?\]?(?:
        (?P<typed>:\ ?&?(?:str|[sS]tring)\ ?=\ ?|\ string\ =\ )
      | (?P<sign>[ \t]{0,40}(?:=>|:=|\?=|:-|=(?!=)|:(?!:)|：)(?:\*\*)?[ \t]{0,40}(?:[|>]-?\n\s+)?)
      | (?P<tag>>)(?=[^<\n]{1,500}</)
      | (?P<call>(?:\(|(?<=["']),\ ?|\)?\ (?:\|\||\?\?|or)\ )(?=\\?["']))
      | (?P<space>[ \t]{1,40}(?:\\\n\s*|[|│][ \t]+)?)
    )(?:(?:[Bb]earer|Basic|[Tt]oken|Bot|ApiKey|Api-Key|Key|SSWS|Splunk|OAuth|DeepL-Auth-Key)\ )?"""
)
_VALUE = re.compile(rf"[bfr]?(?P<quoted>{QUOTED})|`[^`\s]+`|(?:[^\s\"'`\\]|\\[^\snt\"])+")
_END_IN_A_LINE = re.compile(r"&&|[&;,][\w .-]{1,30}[=:]|[;,)}\]|&]+$|</|\|\|")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-")
_SCHEME = re.compile(r"(?i)(?:bearer|basic|token|bot|apikey|api-key|key|ssws|splunk|oauth) ")
_SETTER = re.compile(r"(?:\b(?:set|setx|ENV|ARG|setenv|login \S+|add-\S+|-g?x)) +\S*$|^\s*$")
_NAME_OR_TYPE = re.compile(r"(?i:pass|pwd|secret|token|key|cred|auth|hash|input|value)|Str|Field")
_ABOUT_SECRETS = re.compile(r"(?i)pass|pwd|secret|token|key|cred|auth")


def _beside_names(text: str) -> Iterator[Span]:
    # One byte for each character, so that positions hold. It is much faster than ignoring case.
    for clue in _CLUE.finditer(text.encode("ascii", "replace").lower()):
        sign = _SIGN.match(text, clue.end())
        if not sign or not (value := _VALUE.match(text, sign.end())):
            continue
        begun = _NAME_START.search(text, max(0, clue.start() - 40), clue.start())
        start = begun.start() if begun else clue.start()
        name = text[start : clue.end()]
        if (kind := holds(name)) and (span := _secret_in(value, sign, name, kind, start)):
            yield span


def _secret_in(
    found: re.Match[str], sign: re.Match[str], name: str, kind: Holds, name_start: int
) -> Span | None:
    text, quoted = found.string, found["quoted"] is not None
    start, end = unquoted(text, *found.span("quoted" if quoted else 0))
    if quoted and (scheme := _SCHEME.match(text, start, end)):
        start = scheme.end()
    elif sign["tag"]:
        end = text.index("<", start)
    elif not quoted and (stop := _END_IN_A_LINE.search(text, start, end)):
        end = stop.start()
    value = text[start:end]
    if sign["sign"] == "= ":  # In a shell the value is empty, and this is the next word.
        return None
    pairs = name.lower().endswith("cookie") and "=" in value[:-2]
    if pairs or text.endswith(("cache ", "=") if sign["space"] else "cache ", 0, name_start):
        return None
    if name == "pass" and value.isalpha() and quoted:  # As in a table of pass and fail.
        return None
    if not is_secret(value, kind) or _is_an_id(name, value):
        return None
    if sign["space"]:
        if sign["space"].strip() in ("|", "│"):
            return (start, end) if is_made_up(value) else None
        line = text[text.rfind("\n", 0, name_start) + 1 : name_start]
        return (
            (start, end) if _follows_a_space(name, value, line, text[found.end() :][:1]) else None
        )
    if sign["call"]:
        told = name.lower().startswith(("set", "with")) or not sign["call"].startswith("(")
        plain = _ABOUT_SECRETS.search(value) or is_code(value) or " " in value
        return (
            (start, end) if is_random(value) or (told and not plain and is_made_up(value)) else None
        )
    if quoted or sign["tag"] or (sign["sign"] == "=" and (name.isupper() or name[0] == "-")):
        return start, end
    return (start, end) if _is_literal(value, name, sign["sign"] or "", text[end:][:2]) else None


def _is_an_id(name: str, value: str) -> bool:
    """Sessions and records go by UUIDs, and so do the keys of some services."""
    return holds(name) is Holds.MAYBE and "key" not in name.lower() and bool(_UUID.search(value))


def _follows_a_space(name: str, value: str, line: str, after: str) -> bool:
    """A flag or a directive. Prose has rules of its own."""
    if name.startswith("-"):
        return not value.startswith(("-", "<", ">", "2>", "id=")) and (
            is_made_up(value) or not is_code(value) or "pass" in name.lower() or is_random(value)
        )
    if is_random(value) and len(value) >= 12 and holds(name) > Holds.MAYBE and name != "pass":
        return not is_code(value)
    ends = after in ("", "\n", ";", " ") and ":" not in value
    return ends and bool(_SETTER.search(line)) and is_made_up(value) and not is_code(value)


def _is_literal(value: str, name: str, sign: str, after: str) -> bool:
    """Without quotes: `password: hunter` is a setting, and `password: hashed,` is code."""
    if not is_code(value):
        phrase = value.islower() and value.replace("-", "").isalpha()
        if phrase and (_ABOUT_SECRETS.search(value) or after[:1] == " ") and ":" in sign:
            return False
        return not value.startswith(("(", "[", "{", "=", "/", "?", "|", "\\")) or is_random(value)
    if not value.isidentifier() or holds(name) is not Holds.PASSWORD:
        return False
    if not (value.isalpha() and value.islower()) and _NAME_OR_TYPE.search(value):
        return False
    if sign == "=":
        return after[:1] not in (",", ")") and value not in ("lambda", "await", "new")
    setting = name.lower() not in ("pass", "pin", "secret") and (":" in sign or len(value) >= 10)
    return setting and after[:1] in ("", "\n")


def _is_named(value: str, match: re.Match[str]) -> bool:
    return is_secret(value, holds(match["name"]))


def _cookies(text: str) -> Iterator[Span]:
    header = r"""(?i)(?:cookie\\?["']?: ?\\?["']?|(?: -b| --cookie)[ =]["']?)([\w.-]+=[^\n"']+)"""
    for found in re.finditer(header, text):
        for pair in re.finditer(r"([\w.-]+)=([^\s;\\]{8,})", found[1]):
            if pair[1].lower() not in ("domain", "path", "expires") and not is_stand_in(pair[2]):
                yield found.start(1) + pair.start(2), found.start(1) + pair.end(2)


def _secret_data(text: str) -> Iterator[Span]:
    """Every value of a Kubernetes Secret, whatever its name."""
    for block in re.finditer(r"(?m)^( *)(?:data|stringData):\n((?:\1 +\S.*\n?)+)", text):
        for pair in re.finditer(r"(?m): +(\S{8,})$", block[2]):
            if not is_stand_in(pair[1]):
                yield block.start(2) + pair.start(1), block.start(2) + pair.end(1)


_ANY_VALUE = rf"(?P<secret>{QUOTED}|[^\s\"',<\]}}]+)"
RULES = (
    Rule(
        rf"""(?:{CLUE})[\w-]*(?:[\\"'`*\])]*[ \t]*(?:[:=：>(,|│]|\?[=?]|or ["'])"""
        r"""|[ \t]+(?:\S*[0-9!@#]|["'\\]|string =|(?-i:\S*[a-z][A-Z]\S*[A-Z])))"""
        rf"|\s-[\w-]*(?:{CLUE})[\w-]* ",
        _beside_names,
    ),
    Rule(
        rf"""(?:{CLUE})[\w.-]*["']?[\s,>]*(?:</\w+>\s*<)?["']?(?:parameter)?value\b""",
        Finder(
            r"""(?i)(?:name|key)["']?\s?[:=>]\s*["']?(?P<name>[\w./:-]{2,80})["']?"""
            rf"""[\s,>]*(?:</\w+>\s*<)?["']?(?:parameter)?value["']?\s?[:=>]\s*{_ANY_VALUE}""",
            _is_named,
        ),
    ),
    Rule(
        r'variable "[\w-]+" \{',
        Finder(
            rf'variable "(?P<name>[\w-]+)" \{{[^}}]{{0,300}}?default\s*=\s*{LITERAL}', _is_named
        ),
    ),
    Rule(r"""cookie\\?["']?:| -b |--cookie""", _cookies),
    Rule(r"kind: secret\b", _secret_data),
    placed(
        r"://[^\s/]*:[^\s@]+@",
        r"""://[^\s:/@"']{0,200}:(?!\d+/)"""
        r"""(?P<secret>[^\s"',]{1,200})@(?=[\w\[$])""",
    ),
    placed(r"://[\w:-]+@", r"://(?P<secret>[\w-]{16,500})(?::[\w-]*)?@", Holds.MAYBE),
    Rule(
        r"\w:[^\s/:@]+@\w",
        Finder(
            r"""(?<![^\s"'=])[\w.-]{1,40}:(?P<secret>[^\s"'/:]{6,100})@[\w-]+[.:]""",
            lambda value, _match: is_made_up(value) and not value.islower(),
        ),
    ),
    placed(r"@(?:tcp|unix)\(", r"\w:(?P<secret>[^\s\"':]{1,200})@(?:tcp|unix)\("),
    placed(r"[?&](?:code|appid)=", r"(?i)[?&](?:code|appid)=(?P<secret>[\w%+/=.-]+)", Holds.MAYBE),
    placed(
        r"""(?:client|auth|api)\(["']""",
        rf"(?:[Cc]lient|Auth|A[Pp][Ii])\((?:(?:{QUOTED}), ?)?{LITERAL}\)",
        Holds.MAYBE,
    ),
    placed(
        r"""(?:accounts|wallet|signer|from_?key)\W+0x""",
        r"(?i)(?:accounts|wallet|signer|from_?key)\W{1,12}(?P<secret>0x[0-9a-f]{64})",
        Holds.MAYBE,
    ),
    placed(r"\bbearer ", r"(?i)bearer (?P<secret>[\w.~+/=|-]{12,})", Holds.TOKEN),
    placed(
        r":[0-9*]+:[a-z_*][\w-]*:[a-z_][\w-]*:",
        r"""(?m)(?:^|["'])[\w.*-]+:(?:\d{4,5}|\*):[A-Za-z_*][\w-]*:[A-Za-z_][\w-]*:"""
        r"""(?P<secret>[^\s"']+)""",
    ),
    placed(
        r"(?:auth|credentials?|login|authenticate) ?[=:]? ?[(\[]",
        rf"(?i)(?:auth|credentials?|login|authenticate) ?[=:]? ?[(\[]"
        rf"(?:{QUOTED}|\w+), ?{LITERAL}[)\]]",
    ),
    placed(
        r"""password\S*\)\.(?:fill|type|send_?keys)\(|fill\(\S*password""",
        rf"(?i)password[^\s,]{{0,20}}(?:\)\.(?:fill|type|send_?keys)\(|, ){LITERAL}\)",
    ),
)
