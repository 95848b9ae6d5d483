"""How often the root-cause analysis names the step that people blamed, on Who&When.

    python benchmarks/attribution.py FOLDER [--model NAME --sample N]

FOLDER holds the data set's `algorithm-generated` and `hand-crafted` logs (arXiv 2505.00212).
Neither the labels nor the right answer reach the rules or the model.
"""

import argparse
import json
import operator
import os
import re
from pathlib import Path
from random import Random

from woodshed.core.events import Action, Actor, Event, Message, Status, ToolCall
from woodshed.core.models import BadReplyError, Model
from woodshed.core.runs import Run
from woodshed.integrations.models.choice import backend_named
from woodshed.loop.diagnose.attempts import attempts_of
from woodshed.loop.diagnose.root_causes import rules
from woodshed.loop.diagnose.root_causes.hypothesis import Case, blame

RUN = Run(id="log", source="who-and-when", native_id="log")
EXECUTED = re.compile(r"exitcode: (\d+) \(.*?\)\nCode output:(.*)", re.DOTALL)


def events_of(question: str, history: list[dict[str, str]]) -> list[Event]:
    """An event's id is its step. A message and the terminal's report on its code are one call."""
    events: list[Event] = [Message(id="question", run=RUN.id, actor=Actor.USER, text=question)]
    for step, entry in enumerate(history):
        text, last = entry["content"], events[-1]
        if (ran := EXECUTED.match(text)) and isinstance(last, Message):
            events[-1] = ToolCall(
                id=last.id,
                run=RUN.id,
                tool="code",
                action=Action.SHELL,
                command=f"python - <<'CODE'\n{last.text}\nCODE",
                output=ran[2].strip(),
                exit_code=int(ran[1]),
                status=Status.FAILURE if int(ran[1]) else Status.SUCCESS,
            )
        elif entry["role"] != "human":
            speaker = entry.get("name") or entry["role"]
            events.append(Message(id=str(step), run=RUN.id, text=f"{speaker}: {text}"))
    return events


def by_rules(events: list[Event]) -> str | None:
    attempts = attempts_of(events)
    failed = rules.decisive_failure(attempts)
    return rules.explain(RUN, attempts, failed).culprit_event if failed else None


def by_model(events: list[Event], model: Model, chars: int) -> str | None:
    try:
        return blame(Case(run=RUN, events=events, chars=chars), model)[0].id
    except BadReplyError:
        return None


def report(name: str, guesses: list[str | None], labels: list[str]) -> None:
    right = sum(guess == label for guess, label in zip(guesses, labels, strict=True))
    answered = sum(guess is not None for guess in guesses)
    print(f"  {name:<22}{right / len(labels):6.1%}  {right} right, {answered} answered", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--sample", type=int, help="So many logs, drawn with seed 0. Default: all.")
    parser.add_argument("--chars", type=int, default=3000, help="Of each log that the model sees.")
    options = parser.parse_args()
    paths = sorted(options.folder.glob("*/*.json"))
    paths = Random(0).sample(paths, options.sample) if options.sample else paths
    logs = [json.loads(path.read_text(encoding="utf-8")) for path in paths]
    labels = [str(log["mistake_step"]) for log in logs]
    runs = [events_of(log["question"], log["history"]) for log in logs]
    print(f"{len(logs)} logs. The paper's best method names the step in 14.2% of the whole set.")
    print(f"  {'chance':<22}{sum(1 / len(log['history']) for log in logs) / len(logs):6.1%}")
    for place, name in enumerate(("always the first", "always the second")):
        report(name, [Case(run=RUN, events=each).suspects[place].id for each in runs], labels)
    ruled = list(map(by_rules, runs))
    report("rules", ruled, labels)
    if options.model:
        model = Model(backend_named(options.model, os.environ))
        asked = [by_model(events, model, options.chars) for events in runs]
        report("model", asked, labels)
        report("rules, then model", [a or b for a, b in zip(ruled, asked, strict=True)], labels)
        first = [Case(run=RUN, events=each).suspects[0].id for each in runs]
        print(f"It named the first action in {sum(map(operator.eq, first, asked))}.")


if __name__ == "__main__":
    main()
