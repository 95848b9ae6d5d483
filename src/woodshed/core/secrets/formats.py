"""Secrets that are known by their own shape."""

import re

from woodshed.core.secrets.rules import Finder, Rule, always
from woodshed.core.secrets.values import is_hex, is_made_up, is_random

_PREFIXES = (
    r"sk[-_]|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|dckr_[po]at_|xox[a-z][-.]|xapp-"
    r"|gl(?:pat|ptt|dt|rt|cbt|oas|soat)-|gl(?:sa|c)_|pypi-|npm_|hf_|gsk_|xai-|pplx-|r8_|nvapi-"
    r"|lin_(?:api|oauth)_|shp(?:at|ca|pa|ss)_|do[opr]_v1_|sbp_|sb_secret_|ATATT|ATCTT|ATBB|hv[sbr]\."
    r"|AIza|ya29\.|GOCSPX-|1//0|SG\.|sntry[su]_|dp\.(?:pt|st|sa|ct)\.|pscale_[a-z]+_|nf[pcou]_"
    r"|fo1_|fm[12][ar]?_|tskey-|PMAK-|NR(?:AK|II|JS)-|ntn_|secret_|figd_|sq0(?:atp|csp)-|EAA[A-Z]"
    r"|xkeysib-|rubygems_|pul-|ops_|lsv2_|tvly-|ph[xs]_|napi_|rnd_|re_|vc[pkia]_|dapi|AKCp|cmVmdGtu"
    r"|sq[apu]_|bkua_|CCIPAT_|HRKU-|AGE-SECRET-KEY-|LS0tLS1CRUdJT|pcsk_|sgp_|key-|pat-[a-z]{2}\d-"
)
_START = r"(?:(?<![A-Za-z0-9_])|(?<=\\[nt]))"
_SHAPES = {
    "AKIA|ASIA|ABIA|ACCA": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}",
    "eyJ": r"eyJ[\w-]{8,4000}\.[\w-]{8,}\.[\w.-]*",
    r"\d:AA": r"\d{8,11}:AA[\w-]{30,}",
    r"\b[MNO][TDjz]\w+\.": r"\b[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,40}",
    r"\.atlasv1\.": r"\w{14}\.atlasv1\.[\w=-]{40,}",
    r"\dQ~": r"[\w~.-]{3}\dQ~[\w~.-]{31,34}",
    r"-us\d": r"[0-9a-f]{32}-us\d{1,2}\b",
    "SK[0-9a-f]": r"\bSK[0-9a-f]{32}\b",
    r"\$(?:\d[a-z]?|y|apr1|argon2id?)\$": r"\$(?:2[abxy]|[156y]|apr1|argon2id?)\$[\w./$=,+]{20,}",
}
_HOOKS = (
    r"hooks\.slack\.com/(?:services|workflows|triggers)|/api/webhooks|/IncomingWebhook"
    r"|hooks\.zapier\.com/hooks/catch|hc-ping\.com|infura\.io/v3|alchemy\.com/v2"
)
_CHECKSUM = re.compile(
    r"(?i)(?:sha\d*|md5|h1|integrity|hash|digest|etag|nonce|cursor|ssh-\w+|nistp\d+|base64|id)"
    r"""["']?\s?[-:=, ]\s?["']?$"""
)
_PREFIX = re.compile(r"(?:[A-Za-z]{1,12}[_-])+")
_LONGEST_ID = 30
_LONG = r"[A-Za-z0-9+/_-]"
_JUMBLE = r"(?-i:[A-Z]\d+[a-z]|[a-z][A-Z]+\d|\d[a-z]+[A-Z][A-Z0-9]|[a-z]\d+[A-Z][a-z]?[A-Z0-9])"


def _has_a_random_part(value: str, _match: re.Match[str]) -> bool:
    """`sk-learn-is-a-library` and `npm_config_registry` have the prefix too."""
    longest = max(re.split(r"[-_./]", value), key=len)
    if len(longest) >= 24 or (len(longest) >= 12 and is_random(longest)):
        return True
    return is_random(value) and (value.startswith("pat-") or not value.islower())


def _is_key_line(value: str, _match: re.Match[str]) -> bool:
    return not is_hex(value) and is_random(value)


def _is_bare_key(value: str, match: re.Match[str]) -> bool:
    """Hashes are of one case, ids have a prefix or a name, and paths have words in them."""
    if value in (value.lower(), value.upper()):
        return False
    if prefix := _PREFIX.match(value):
        rest = value[prefix.end() :]
        return len(rest) > _LONGEST_ID and not _CHECKSUM.search(prefix[0]) and _is_key(rest, match)
    return _is_key(value, match)


def _is_key(value: str, match: re.Match[str]) -> bool:
    if value in (value.lower(), value.upper()) or _CHECKSUM.search(value[:7]):
        return False
    if _CHECKSUM.search(match.string, max(0, match.start() - 20), match.start()):
        return False
    parts = [each for each in re.split(r"[/_-]", value) if len(each) > 3]
    named = any(each.isalpha() and each.islower() for each in parts)
    return not named and not is_hex(value) and bool(re.search(r"\d", value)) and is_random(value)


def _is_bare_password(value: str, _match: re.Match[str]) -> bool:
    """It has what a password policy asks for, and is no `Name#12`, `Name@2` or `Name$1`."""
    asked = all(re.search(each, value) for each in ("[a-z]", "[A-Z]", r"\d", "[!@#$%^&*]"))
    return asked and is_made_up(value) and not re.fullmatch(r"[A-Za-z_-]+[#@$]v?\d{1,3}", value)


RULES = (
    always(
        "-----begin[a-z0-9 ]*(?:private|static) key",
        r"(?s)(?P<secret>-----BEGIN [\w ]{0,30}(?:PRIVATE KEY|Static key)"
        r".*?(?:-----END [\w ]{0,50}-----|\Z))",
    ),
    always("private-lines: ", r"Private-Lines: \d+\s+(?P<secret>[A-Za-z0-9+/=\s]+)\n"),
    # The body of a key whose first line was cut off, or never printed.
    Rule(
        _JUMBLE,
        Finder(r"(?m)^(?P<secret>[A-Za-z0-9+/]{60,80}={0,2})\r?$", _is_key_line),
    ),
    Rule(
        rf"(?-i:(?:\b|\\[nt])(?:{_PREFIXES})[\w-])",
        Finder(
            rf"{_START}(?P<secret>(?:{_PREFIXES})[\w-](?:[\w+=-]|[./](?=[\w+/-]{{8}})){{15,}})",
            _has_a_random_part,
        ),
    ),
    *(always(f"(?-i:{clue})", f"(?P<secret>{shape})") for clue, shape in _SHAPES.items()),
    always(_HOOKS, rf"(?:{_HOOKS})/(?P<secret>[\w/-]{{16,}})"),
    Rule(
        _JUMBLE,
        Finder(
            rf"""(?<![^\s"'`=:(,>])(?P<secret>[A-Za-z0-9+]{_LONG}{{23,300}}={{0,2}})"""
            r"""(?![^\s"'`,;).<\\])(?!\.\w)""",
            _is_bare_key,
        ),
        guess=True,
    ),
    Rule(
        r"[0-9][a-z]*[!@#$%^&*]|[a-z][!@#$%^&*][a-z]*[0-9]",
        Finder(
            r"""(?<![^\s"'`:])(?P<secret>[A-Za-z0-9][\w!@#$%^&*+?-]{7,40})(?![^\s"'`,;.])(?!\.\w)""",
            _is_bare_password,
        ),
        guess=True,
    ),
)
