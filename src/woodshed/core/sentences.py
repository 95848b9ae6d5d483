"""Which sentences of a message are the user's own, and whether they ask, forbid or lay down."""

import re
import unicodedata

from woodshed.core.text import one_line

_MAX_CHARS = 600
"""Longer messages are briefs and pasted text, not reactions."""
_MAX_SENTENCE_CHARS = 200

_ENCLOSED = re.compile(r"(?s)```.*?(?:```|\Z)|<([\w-]+)[^>\n]*>.*?(?:</\1>|\Z)")
_LINK = re.compile(r"\[[^\]\n]*\]\(https?:[^)\s]*\)|https?://\S+")
_PASTE_BEGINS = re.compile(
    r"(?m)[:：][ \t]*\n|^\s*(?:[$>#|⏺⎿✗×{] |\[?\d{1,4}[:/-]\d\d[:/-]\d\d|\[[A-Z]{3,}\]"
    r"|\S+@\S+.*[%$] |\S+:\d+:|(?i:\w*(?:error|warning|exception|fatal)):|Traceback)"
    r"|[\"“][^\"”\n]{60}"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b\d\.)\s+|(?<=[。！？])|\n+")
_CLAUSE_END = re.compile(r"(?i)[,;+]\s|[，、；]| [-–—]+>? |\s(?:and|then|but)\s|然后|并且|另外")
_LEAD = re.compile(
    r"(?i)(?:(?:nope|please|also|and|but|ok|okay|again|remember|wait|hey|yes|yeah|great|cool"
    r"|now|so|just|let['’]?s|(?:can|could) (?:you|we))[,:!. ]+|(?:no|stop)[,:!.]+ *|[*-] |\d\. )*"
)
_POLITE = re.compile(r"(?i)\b(?:can|could) (?:you|we)\b")
_QUESTION = re.compile(
    r"(?i)[?？]|(?:吗|呢|ですか|ますか|のか|かな)[。.]?$|なぜ|为什么"
    r"|^(?:why|what|how|where|which|who|is|are|did|does|should|do (?:you|we))\b"
)

_REPORT = re.compile(
    r"(?i)^(?:i|it|there|still|the|this|that|no|not)\b|^(?:\S+ ){1,4}(?:is|are|was|were|has|have)\b"
    r"|^(?:\S+ ){0,4}(?:\w+[^e\W]ed|\w+ing|done|fails?|works?|green)(?: again| now| for \S+)?$"
    r"|(?-i:^(?:[A-Z]\w+ )+[A-Z]\w+$)"
    r"|(?:た|です|ます|ません|ない|いる|てる|完了|了)$(?<!お願いします)"
)

_FORBIDS = re.compile(
    r"(?i)(?:^|[,;.:-] )(?:(?:please|also|and|we|you(?: should| must)?) )*"
    r"(?:never(?! mind)|stop \w+ing|(?:do not|don['’]?t)"
    r"(?! (?:know|think|worry|mind|see|understand|have|get|like)))\b"
    r"|\bno (?:need|reason) (?:to|for)\b"
    r"|\b(?:nunca|jamais|niemals|никогда|n[ãa]o (?:use|usa|faça)|no (?:uses|hagas)|не используй)\b"
    r"|不要|不准|不许|别再|禁止|ないで|ないこと|ないように|지 ?마"
)
_LAYS_DOWN = re.compile(
    r"(?i)^(?:(?:you (?:should|must) |we )?always|from now on|in (?:the )?future|we use)\b"
    r"|^(?:use|run|prefer) .{1,60}?,? (?:not|instead of|rather than|over|never) "
    r"|\b(?:sempre|siempre|toujours|immer|всегда)\b"
    r"|每次.{0,12}[都要]|以后.{0,12}[都要]|必须|必ず|常に|今後は|ようにして|항상|반드시"
)
_NEVER = re.compile(r"(?i)\b(?:never|nunca|jamais|niemals|никогда)\b|絶対|永远|别再")
_PREFERS = re.compile(
    r"(?i)^(?:use|usa|prefer|utilise|verwende|используй)\b|^改?用|を使って|で書いて"
)
_FOR_NOW = re.compile(
    r"(?i)\b(?:yet|for now|right now|this time|today|just now|at the moment|por (?:ahora|enquanto))"
    r"\b|暂时|先不|这次|まだ|今回|今は|一旦|とりあえず"
)
_POINTS = re.compile(
    r"(?i)\b(?:this|that|these|those|it|them|here)\b"
    r"(?! (?:repo|project|codebase|machine|is|are)|['’]s)|这个|那个|这里|これ|それ|ここ"
)
_RULED_OUT = re.compile(
    r"(?i)(?:\b(?:do not|don['’]?t|never|stop|not|no|instead of|rather than|n[ãa]o|nunca)\b"
    r"|不要)([^,;，]*)|([^,、]*)(?:ないで|禁止|ではなく)"
)
LINK = "<link>"


def own_sentences(text: str) -> list[str]:
    """Without what was pasted, quoted or wrapped round it, and without invisible characters."""
    text = _LINK.sub("\0", _ENCLOSED.sub("", text)).strip()
    if len(text) > _MAX_CHARS:
        return []
    if paste := _PASTE_BEGINS.search(text):
        text = text[: paste.start()]
    text = "".join(each for each in text if unicodedata.category(each) != "Cf")
    sentences = (one_line(each.replace("\0", LINK)) for each in _SENTENCE_END.split(text))
    return [each for each in sentences if 0 < len(each) <= _MAX_SENTENCE_CHARS]


def bare(sentence: str) -> str:
    """Without the "okay, also" in front and the full stop behind."""
    lead = _LEAD.match(sentence)
    start = lead.end() if lead else 0
    polite = _POLITE.search(sentence, 0, start)
    return sentence[start:].rstrip(".!。！:：, " + ("?" if polite else ""))


def clauses_of(sentence: str) -> list[str]:
    """A negation may reach over an "and", so a sentence that holds one stays whole."""
    if _RULED_OUT.search(sentence) or is_rule(sentence):
        return [sentence]
    return [clause for each in _CLAUSE_END.split(sentence) if (clause := bare(each.strip()))]


def is_question(sentence: str) -> bool:
    return _QUESTION.search(sentence) is not None


def is_report(sentence: str) -> bool:
    """By its grammar it is a statement or a heading, such as "CI passed"."""
    return _REPORT.search(sentence) is not None


def is_lasting(sentence: str) -> bool:
    """It says itself that it holds beyond this task."""
    return bool(_LAYS_DOWN.search(sentence) or _NEVER.search(sentence))


def prohibits(sentence: str) -> bool:
    return _FORBIDS.search(sentence) is not None


def prefers(sentence: str) -> bool:
    return _PREFERS.search(sentence) is not None


def is_for_now(sentence: str) -> bool:
    """It is about this moment, or points at something that another run would not have."""
    first = re.split(r",|;| - | because ", sentence)[0]
    return bool(_FOR_NOW.search(sentence) or _POINTS.search(first) or LINK in sentence)


def is_rule(sentence: str) -> bool:
    """It would still make sense in another run, such as "use pnpm, not npm"."""
    marked = prohibits(sentence) or _LAYS_DOWN.search(sentence)
    return bool(marked) and not is_question(sentence) and not is_for_now(sentence)


def ruled_out(sentence: str) -> list[str]:
    """The parts that stand under a negation."""
    return [after or before for after, before in _RULED_OUT.findall(sentence)]


def standing_rules(text: str) -> list[str]:
    return [each for each in map(bare, own_sentences(text)) if is_rule(each)]
