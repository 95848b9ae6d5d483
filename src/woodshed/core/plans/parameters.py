"""Opens the places in which uses of a command differ, and fills them for a new request."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence

from woodshed.core.components.plan import Parameter
from woodshed.core.shell import unquote

_SLOT = re.compile(r"\{\{(\w+)\}\}")
_FLAG_VALUE = re.compile(r"(--?[\w-]+=|\w+=)(.*)", re.DOTALL)
_REQUEST_WORD = re.compile(r"[\w@~./+-]*\w")
_EXAMPLES = 5


def fill(command: str, arguments: Mapping[str, str]) -> str:
    """A value is quoted, so it stays one word whatever it holds."""
    return _SLOT.sub(
        lambda slot: shlex.quote(arguments[slot[1]]) if slot[1] in arguments else slot[0], command
    )


def slots(command: str) -> list[str]:
    return _SLOT.findall(command)


class Generaliser:
    """Serves the commands of one sequence, so a value that two of them share is one parameter."""

    def __init__(self) -> None:
        self.values: dict[str, tuple[str, ...]] = {}
        """Of each parameter, its value in each use."""

    def template(self, uses: Sequence[Sequence[str]]) -> str:
        """`uses` are the words, as written, of one command. All have the same number."""
        words: list[str] = []
        for column in zip(*uses, strict=True):
            same = len(set(map(unquote, column))) == 1
            words.append(column[0] if same else self._open(column, words[-1] if words else ""))
        return " ".join(words)

    def parameters(self, requests: Sequence[str] = ()) -> tuple[Parameter, ...]:
        """With the request behind each use, it learns where in a request a value stands."""
        found = []
        for name, values in self.values.items():
            after, before = Counter[str](), Counter[str]()
            for value, request in zip(values, requests, strict=False):
                words = ["", *_REQUEST_WORD.findall(request), ""]
                if value and value in words:
                    place = words.index(value)
                    after[words[place - 1].lower()] += 1
                    before[words[place + 1].lower()] += 1
            examples = tuple(dict.fromkeys(values))[:_EXAMPLES]
            found.append(
                Parameter(name=name, examples=examples, after=_usual(after), before=_usual(before))
            )
        return tuple(found)

    def _open(self, column: Sequence[str], previous: str) -> str:
        pairs = [pair for word in column if (pair := _FLAG_VALUE.fullmatch(word))]
        prefix = ""
        if len(pairs) == len(column) and len({pair[1] for pair in pairs}) == 1:
            prefix, column = pairs[0][1], [pair[2] for pair in pairs]
        values = tuple(map(unquote, column))
        for name, known in self.values.items():
            around = {
                tuple(whole.split(part, 1))
                for whole, part in zip(values, known, strict=True)
                if part
            }
            if len(around) == 1 and len(ends := around.pop()) == 2:
                head, tail = (shlex.quote(end) if end else "" for end in ends)
                return f"{prefix}{head}{{{{{name}}}}}{tail}"
        name = stem = _name(prefix or previous, values)
        while name in self.values:
            name = f"{stem}{sum(each.startswith(stem) for each in self.values) + 1}"
        self.values[name] = values
        return f"{prefix}{{{{{name}}}}}"


def value_in(request: str, parameter: Parameter) -> str | None:
    """The one word of a request that stands where the value used to, or looks like it."""
    words = ["", *_REQUEST_WORD.findall(request), ""]
    shapes = set(map(_shape, parameter.examples))
    votes: dict[str, int] = {}
    for previous, word, following in zip(words, words[1:], words[2:], strict=False):
        if _shape(word) in shapes and not word.startswith("-"):
            vote = (previous.lower() in parameter.after) + (following.lower() in parameter.before)
            vote += 2 * (word in parameter.examples) + (_shape(word) != "word")
            votes[word] = max(vote, votes.get(word, 0))
    best = [word for word, vote in votes.items() if vote and vote == max(votes.values())]
    return best[0] if len(best) == 1 else None


def _usual(neighbours: Counter[str]) -> tuple[str, ...]:
    return tuple(word for word, times in neighbours.most_common(3) if word and times > 1)


def _shape(value: str) -> str:
    if re.fullmatch(r"v?\d+(?:\.\d+)*", value):
        return "number"
    return posixpath.splitext(value)[1] or ("path" if "/" in value else "word")


def _name(flag: str, values: Sequence[str]) -> str:
    if named := re.fullmatch(r"--([a-z][a-z-]+)=?|([A-Za-z_]\w+)=", flag):
        return (named[1] or named[2]).lower().replace("-", "_")
    shapes = set(map(_shape, values))
    if shapes == {"number"}:
        return "number"
    if all(re.fullmatch(r"[\w@~./-]+", value) for value in values):
        return "name" if "word" in shapes else "path"
    return "text"
