"""A teacher looks at replies: how good is each, and what would be better?"""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from woodshed.core.errors import WoodshedError
from woodshed.core.text import excerpt, one_line
from woodshed.features.recipes import dynamics, judging
from woodshed.features.recipes.checks import Mark, mark
from woodshed.features.recipes.commands import Result
from woodshed.features.recipes.state import Exchange, Member, Post, RecipeState

_RETRY_TEMPERATURE = 0.7
_COMMENT_TOKENS = 40
_SHOWN_CHARS = 3000
_AUDITED_A_ROUND = 2
"""Where a check has spoken, asking the judge only tests the judge, so a sample does."""


@dataclass
class _Case:
    exchange: Exchange
    request: str
    reply: str
    criterion: str
    mark: Mark | None
    better: str | None = None
    better_mark: Mark | None = None
    quality: float = 1.0


def observe(
    state: RecipeState, teacher: Member, student: Member, asked: Sequence[tuple[Exchange, str]]
) -> list[Result]:
    """For each exchange and criterion, a look at the student's latest reply there."""
    if teacher.name not in dynamics.judges_of(state.recipe, student.name):
        raise WoodshedError(f"{teacher.name} has no say on the work of {student.name}.")
    replies = [exchange.replies[student.name] for exchange, _ in asked]
    work = [
        (exchange.exercise, each["text"])
        for (exchange, _), each in zip(asked, replies, strict=True)
    ]
    cases = [
        _Case(exchange, reply["prompt"][-1].text, reply["text"], criterion, given)
        for (exchange, criterion), reply, given in zip(
            asked, replies, mark(state, student, work), strict=True
        )
    ]
    _improve(state, teacher, student, cases)
    told_apart = [each for each in cases if each.mark and each.better_mark]
    for case in told_apart[:_AUDITED_A_ROUND]:
        scores = [each.score for each in (case.mark, case.better_mark) if each]
        judging.audit(state, teacher, _preference(state, teacher, case, ""), scores)
    for case in cases:
        _grade(state, teacher, student, case)
    results = list(map(_result, cases, _comments(state, teacher, cases)))
    for case, result in zip(cases, results, strict=True):
        if case.quality < 1:
            state.services.audience.posted(Post(teacher.name, result["feedback"]))
        case.exchange.observations[teacher.name, student.name] = result
    return results


def _improve(state: RecipeState, teacher: Member, student: Member, cases: list[_Case]) -> None:
    """Tries the exercise's reference, the alternatives, then the teacher's own reply, twice."""
    model, pass_mark = state.model(teacher), student.role.pass_mark
    wanting = [each for each in cases if not (each.mark and each.mark.score >= pass_mark)]
    for source in (None, *student.role.alternatives, 0.0, _RETRY_TEMPERATURE):
        wanting = [each for each in wanting if each.better is None]
        if not isinstance(source, float):
            texts = [source or student.role.answer(each.exchange.exercise) for each in wanting]
        else:
            requests = [
                model.request(
                    teacher.prompt(teacher.bare(each.request)),
                    max_tokens=student.role.max_tokens,
                    temperature=source,
                    seed=state.seed(teacher.name, each.exchange.number),
                )
                for each in wanting
            ]
            texts = model.write_all(requests)
        offered = [(case, text) for case, text in zip(wanting, texts, strict=True) if text.strip()]
        marks = mark(state, student, [(case.exchange.exercise, text) for case, text in offered])
        for (case, text), given in zip(offered, marks, strict=True):
            if given is None or given.score >= pass_mark:
                case.better, case.better_mark = text, given


def _preference(state: RecipeState, teacher: Member, case: _Case, criterion: str) -> float:
    pair = case.reply, case.better or ""
    return judging.preference(state, teacher, case.request, pair, criterion)


def _grade(state: RecipeState, teacher: Member, student: Member, case: _Case) -> None:
    """A reply that fails gets up to half marks, by how near it came."""
    if case.better == case.reply:
        case.better = None
    if case.mark and case.mark.score < student.role.pass_mark:
        words = case.reply.split(), (case.better or "").split()
        nearness = SequenceMatcher(None, *words).ratio() if case.better else 0.0
        case.quality = round(max(case.mark.score, nearness) / 2, 2)
    elif not case.mark and case.better:
        preferred = _preference(state, teacher, case, case.criterion)
        if preferred > 0.5:
            case.better = None
        else:
            case.quality = round(preferred, 2)


def _comments(state: RecipeState, teacher: Member, cases: Sequence[_Case]) -> list[str]:
    """In the teacher's own words, on each reply that fell short."""
    model, requests = state.model(teacher), []
    for case in (each for each in cases if each.quality < 1):
        parts = {
            "The request": case.request,
            "The right reply": case.better,
            "The student's reply": case.reply or "(nothing)",
            "The check": case.mark and case.mark.detail.strip().rpartition("\n")[2],
        }
        shown = [
            f"{label}:\n{excerpt(text, _SHOWN_CHARS)}" for label, text in parts.items() if text
        ]
        question = "In one sentence, what is wrong with the student's reply?"
        prompt = "\n\n".join(filter(None, [*shown, case.criterion, question]))
        turns = judging.briefed(state, teacher, prompt)
        requests.append(model.request(turns, max_tokens=_COMMENT_TOKENS))
    written = iter(model.write_all(requests))
    return [one_line(next(written)) if each.quality < 1 else "" for each in cases]


def _result(case: _Case, comment: str) -> Result:
    """The check's word follows the teacher's, since a small teacher is often mistaken."""
    said = f"“{one_line(case.reply, 80)}”"
    if case.quality == 1:
        feedback = f"{said} passed the check." if case.mark else f"Nothing beats {said}."
    elif case.mark:
        feedback = f"{comment} {said} failed the check. {case.mark.detail}".strip()
    else:
        feedback = f"{comment} Better than {said}: {one_line(case.better or '', 200)}".strip()
    return {
        "text": feedback,
        "feedback": feedback,
        "quality": case.quality,
        "hasFeedback": True,
        "checked": case.mark is not None,
        "correction": case.better,
    }
