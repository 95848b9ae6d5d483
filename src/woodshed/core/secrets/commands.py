"""Secrets that are known by their place in a command, even where it is quoted or cut short."""

import re

from woodshed.core.secrets.names import Holds
from woodshed.core.secrets.rules import LITERAL, SAME_COMMAND, WORD, Finder, Rule, placed
from woodshed.core.secrets.values import is_made_up, is_secret

# Programs, and what comes straight before the password.
_PLACES = {
    r"mysql\w*|mariadb[\w-]*|7za?|(?:un)?rar": " -p",
    r"mysqladmin": " password ",
    r"sqlcmd|bcp|[iot]sql|ipmitool|mosquitto_[ps]ub|(?:un)?zip|security import": " -P ?",
    r"mongo\w*|cqlsh|cypher-shell|login|cf auth|\w+-keychain|xfreerdp|rdesktop": " [-/]p[ :]",
    r"sshpass": "(?<=sshpass) -p ?",
    r"(?:redis|valkey|keydb)-cli": " (?:-a|AUTH) ",
    r"ldap\w+|add-\w+-password": " -w ",
    r"ssh-keygen": " -[NP] ",
    r"openssl (?:enc|aes\S*)": " -[kK] ",
    r"openssl passwd|mkpasswd": r"(?: -\w+)* (?=\S+(?:$|\n))",
    r"snmp\w+": " -[cAX] ",
    r"influx|doctl|vercel": " -t ",
    r"(?:secrets?|secret-tool) (?:set|put|create)|put-parameter": " (?:--body|-b|--value)[ =]",
    r"htpasswd -\w*b\w*": r"(?: \S+){1,3} (?=\S+ *(?:$|[\n|;&>]))",
    r"rabbitmqctl": r" (?:add_user|change_password) \S+ ",
    r"mc (?:alias set|config host add)": r" http\S+ \S+ ",
    r"net use": r" /user:\S+ ",
    r"net user|wpa_passphrase": r"(?:(?<=user)|(?<=phrase)) \S+ (?!/)",
    r"ConvertTo-SecureString": "(?<=String)(?: -String)? ",
}
_USER_FLAG = r"""(?: -[a-zA-Z]*[uU] ?| --(?:proxy-)?user[ =]| -a | --(?:auth|creds)[ =])["']?"""
_READS_A_SECRET = (
    r"--password-stdin|--with-(?:api-)?(?:token|key)|sudo -\w*S|passwd\b|--passphrase-fd|kinit"
    r"|secrets? (?:set|put|create|versions add)|env add|\blogin\b|cryptsetup"
)
_PORTS = re.compile(r"[\d.:/-]+(?:tcp|udp)?")


def _after(programs: str, lead: str) -> Rule:
    return placed(rf"\b(?:{programs}) ", rf"\b(?:{programs})\b{SAME_COMMAND}{lead}{WORD}")


def _is_password(value: str, _match: re.Match[str]) -> bool:
    return is_secret(value, Holds.PASSWORD) and not _PORTS.fullmatch(value)


RULES = (
    *(_after(programs, lead) for programs, lead in _PLACES.items()),
    Rule(
        r" -p [^\s-]\S*[0-9!@#]",
        Finder(
            rf" (?:-[uU]|--user(?:name)?)[ =]\S+{SAME_COMMAND} -[pP] {WORD}",
            lambda value, _match: is_made_up(value),
        ),
    ),
    Rule(
        r" (?:-[a-z]*u ?|--(?:proxy-)?user[ =]|-a |--(?:auth|creds)[ =])[^\s:%,]*[:%,]",
        Finder(
            rf"\b(?:curl|wget|https?|xh|lftp|smb\w+|rpcclient|skopeo|podman|etcdctl) ?"
            rf"""{SAME_COMMAND}{_USER_FLAG}[^\s:%,"']*[:%,](?P<secret>[^\s"']+)""",
            _is_password,
        ),
    ),
    placed(r" -u \S+:", r""" -u ["']?(?P<secret>[\w-]{16,}):""", Holds.MAYBE),
    placed(
        _READS_A_SECRET,
        rf"""(?:echo|printf)(?: -[ne]+| ["']?%s(?:\\n)?["']?)? {WORD} *\|"""
        rf"{SAME_COMMAND}(?:{_READS_A_SECRET})",
    ),
    placed("<<<", rf"(?:{_READS_A_SECRET}){SAME_COMMAND}<<< ?{WORD}"),
    placed(r"\blogin ", rf"\blogin {WORD}", Holds.MAYBE),
    placed(r"\bpass:", r"""-pass\w* ["']?pass:(?P<secret>[^\s"']+)"""),
    placed(
        r"sqlplus|(?:exp|imp)dp|jdbc:oracle",
        r"""(?:sqlplus|(?:exp|imp)dp|thin:)(?: -\w+)* ?\w+/(?P<secret>[^\s@]+)""",
    ),
    placed(
        r"identified (?:with \w+ )?by |password ?[=(]? ?n?\\?'",
        rf"(?i)(?:identified (?:with \w+ )?by|(?:with|login|encrypted|user \S+|role \S+) password"
        rf"|set password[^\n=]{{0,80}}=) ?(?:= ?)?(?:password ?\(|n(?='))?{WORD}",
    ),
    placed(r"(?:crypt|hashpw|password_hash)\(", rf"(?:\bcrypt|hashpw|password_hash)\(b?{LITERAL}"),
)
