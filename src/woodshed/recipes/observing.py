"""A teacher looks at replies: how good is each, and what would be better?"""

from collections.abc import Sequence
from dataclasses import dataclass

from woodshed.core.errors import WoodshedError
from woodshed.recipes import dynamics, judging
from woodshed.recipes.checks import Mark, mark
from woodshed.recipes.commands import Result
from woodshed.recipes.rehearsal import Member, Rehearsal, Scene

_RETRY_TEMPERATURE = 0.7
_AUDITED_A_ROUND = 2
"""Where a check has spoken, asking the judge only tests the judge, so a sample does."""


@dataclass
class _Case:
    scene: Scene
    request: str
    reply: str
    criterion: str
    mark: Mark | None
    better: str | None = None
    better_mark: Mark | None = None


def observe(
    rehearsal: Rehearsal, teacher: Member, student: Member, asked: Sequence[tuple[Scene, str]]
) -> list[Result]:
    """For each scene and criterion, a look at the student's latest reply there."""
    if teacher.name not in dynamics.judges_of(rehearsal.recipe, student.name):
        raise WoodshedError(f"{teacher.name} has no say on the work of {student.name}.")
    replies = [scene.replies[student.name] for scene, _ in asked]
    work = [(scene.exercise, each["text"]) for (scene, _), each in zip(asked, replies, strict=True)]
    cases = [
        _Case(scene, reply["prompt"][-1].text, reply["text"], criterion, given)
        for (scene, criterion), reply, given in zip(
            asked, replies, mark(rehearsal, student, work), strict=True
        )
    ]
    _improve(rehearsal, teacher, student, cases)
    told_apart = [each for each in cases if each.mark and each.better_mark]
    for case in told_apart[:_AUDITED_A_ROUND]:
        scores = [each.score for each in (case.mark, case.better_mark) if each]
        judging.audit(rehearsal, teacher, _preference(rehearsal, teacher, case, ""), scores)
    results = [_result(rehearsal, teacher, student, each) for each in cases]
    for case, result in zip(cases, results, strict=True):
        case.scene.observations[teacher.name, student.name] = result
    return results


def _improve(rehearsal: Rehearsal, teacher: Member, student: Member, cases: list[_Case]) -> None:
    """Tries the exercise's reference, then the teacher's own reply, twice. Checks sift them."""
    model, pass_mark = rehearsal.model(teacher), student.role.pass_mark
    wanting = [each for each in cases if not (each.mark and each.mark.score >= pass_mark)]
    for temperature in (None, 0.0, _RETRY_TEMPERATURE):
        wanting = [each for each in wanting if each.better is None]
        if temperature is None:
            texts = [student.role.answer(each.scene.exercise) for each in wanting]
        else:
            requests = [
                model.request(
                    teacher.prompt(teacher.bare(each.request)),
                    max_tokens=student.role.max_tokens,
                    temperature=temperature,
                    seed=rehearsal.seed(teacher.name, each.scene.number),
                )
                for each in wanting
            ]
            texts = model.write_all(requests)
        offered = [(case, text) for case, text in zip(wanting, texts, strict=True) if text.strip()]
        marks = mark(rehearsal, student, [(case.scene.exercise, text) for case, text in offered])
        for (case, text), given in zip(offered, marks, strict=True):
            if given is None or given.score >= pass_mark:
                case.better, case.better_mark = text, given


def _preference(rehearsal: Rehearsal, teacher: Member, case: _Case, criterion: str) -> float:
    pair = case.reply, case.better or ""
    return judging.preference(rehearsal, teacher, case.request, pair, criterion)


def _result(rehearsal: Rehearsal, teacher: Member, student: Member, case: _Case) -> Result:
    better = case.better if case.better != case.reply else None
    if case.mark:
        passed = case.mark.score >= student.role.pass_mark
        quality = 1.0 if passed else case.mark.score * 0.5
        feedback = "It passed the check." if passed else f"It failed the check. {case.mark.detail}"
    elif better and _preference(rehearsal, teacher, case, case.criterion) <= 0.5:
        quality, feedback = 0.0, f"{teacher.name} has a reply that is at least as good."
    else:
        quality, feedback, better = 1.0, f"{teacher.name} has nothing better.", None
    return {
        "text": feedback.strip(),
        "feedback": feedback.strip(),
        "quality": quality,
        "hasFeedback": True,
        "checked": case.mark is not None,
        "correction": better,
    }
