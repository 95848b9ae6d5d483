import json

import pytest
from support.sandboxes import use_sandbox
from support.transcripts import wrong_test_command

from woodshed.core.errors import RefusedError, WoodshedError
from woodshed.core.models import ModelError

EXERCISES = [
    *({"prompt": f"Ticket status {n}", "expect": "fine"} for n in range(2)),
    *(
        {"prompt": f"Ticket status {n}", "expect": "fine", "split": "held-out"}
        for n in range(5, 15)
    ),
    {"prompt": "Ticket status of nothing", "expect": "fine|wrong", "split": "regression"},
]


def _imitates(request):
    shown = [turn.text for turn in request.turns if turn.role == "assistant"]
    return shown[-1] if shown else "wrong"


def test_a_run_ends_in_scores_a_curve_and_a_proposal_that_a_person_applies(team, coached, cli):
    team.script("pupil", _imitates)
    team.teacher()
    run = cli("recipes", "run", team.write(coached, exercises=EXERCISES), "--json").json
    [role] = run["roles"]
    assert (role["role"], role["method"], role["before"], role["after"]) == ("pupil", "rag", 0, 1)
    assert role["reasoning"] == "It keeps getting these wrong."
    assert role["curve"] == [{"examples": 0, "score": 0}, {"examples": 2, "score": 1}]
    assert cli("recipes", "history", "--json").json == [run]
    assert "0% → 100%" in cli("recipes", "history").out
    assert not any("status 7" in str(each.turns) for each in team.backends["coach"].requests)
    [proposal] = role["proposals"]
    assert (proposal["evidence"], proposal["regression"]) == ("improved", "passed")
    assert team.workspace.profiles.get("team.pupil").components == ()
    cli("review", proposal["id"], "--approve")
    cli("apply", proposal["id"], "--yes")
    assert "pupil rag 100% 100%" in " ".join(cli("recipes", "run", "team.json").out.split())


def test_a_broken_regression_exercise_stops_it_however_often_it_is_proved(team, coached, cli):
    team.script("pupil", _imitates)
    team.teacher()
    exercises = [*EXERCISES[:-1], EXERCISES[-1] | {"expect": "wrong"}]
    [proposal] = team.run(coached, exercises=exercises).roles[0].proposals
    assert "broke the regression" in proposal.refusal
    assert team.workspace.trials.replay(proposal.id).checks == "failed"
    assert team.workspace.trials.prove(proposal.id).verdict.candidate_rate == 1
    with pytest.raises(RefusedError, match="broke the regression"):
        team.workspace.proposals.approve(proposal.id, without_regression=True)


def test_the_prompt_method_writes_a_lesson_that_the_role_then_reads(team, coached):
    team.script("pupil", lambda request: "fine" if "- Say fine" in request.turns[0].text else "no")
    team.teacher(decision={"method": "prompt"}, says="Say fine.")
    [role] = team.run(coached, exercises=EXERCISES).roles
    assert (role.method, role.after, role.proposals[0].kind) == ("prompt", 1, "lesson")


def test_a_teacher_is_bounded_and_a_hosted_model_is_never_said_to_train(team, coached):
    team.teacher(decision={"method": "lora", "leaveOut": [1, 2, 3, 99]})
    [teaching] = team.run(
        coached, practice=4, training={"thresholds": {"conversation": 4}}
    ).teachings
    assert (teaching.method, len(teaching.selected)) == ("prompt", 3)
    assert teaching.bounded == ("method lora", "leaving out 3 of 4 examples")
    with pytest.raises(WoodshedError, match="Training is unavailable for pupil"):
        team.run(coached, training={"methods": ["lora"]})


def test_a_round_asks_the_teacher_once(team, coached):
    team.teacher()
    run = team.run(coached, practice=6, round=3)
    assert [(each.message, len(each.selected)) for each in run.teachings] == [(3, 3), (6, 3)]


def test_a_correction_that_fails_the_check_is_not_learned(team, coached):
    team.teacher(says="also wrong")
    assert team.run(coached).teachings == ()
    assert [each.target for each in team.examples()] == [None, None]


@pytest.mark.parametrize(
    ("picks", "agreed"),
    [("B", 0), (lambda request: "A" if "A:\nfine" in request.turns[-1].text else "B", 2)],
)
def test_a_judge_agrees_with_checks_only_if_it_does_in_both_orders(team, coached, picks, agreed):
    team.teacher(picks=picks)
    [judge] = team.run(coached).judges
    assert (judge.judge, judge.pairs, judge.agreed) == ("coach", 2, agreed)


def test_a_chat_keeps_examples_across_runs_and_a_person_has_the_last_word(team, coached, cli):
    team.teacher(decision={"shouldTrain": False}, says="By the book")
    pipeline = [{"command": "rag/build"}, *coached, {"command": "ai/post-message"}]
    path = team.write(pipeline, ragTemplate={"messageHistory": {"maxMessages": 2}})
    secret = "sk-ant-api03-" + "aB3d" * 20
    typed = f"/good\nOne\n/fix Mine\nTwo {secret}\n/good\nThree\n/bad\n/quit\nFour\n"
    assert cli("recipes", "run", path, "--chat", typed=typed).out.count("pupil: pupil says") == 3
    cli("recipes", "run", path, "--chat", typed="Five\n")
    assert [len(each.turns) for each in team.backends["pupil"].requests] == [1, 3, 3, 1]

    def exported(form):
        out = cli("profiles", "examples", "team.pupil", "--export", form).out
        assert secret not in out
        return [json.loads(line) for line in out.splitlines()]

    learned = [each["messages"][-1]["content"] for each in exported("chat")]
    assert learned == ["Mine", "pupil says so", "By the book"]
    assert exported("pairs")[0] == {
        "prompt": [{"role": "user", "content": "One"}],
        "chosen": [{"role": "assistant", "content": "Mine"}],
        "rejected": [{"role": "assistant", "content": "pupil says so"}],
    }
    [buffer] = cli("profiles", "examples", "--json").json["buffers"]
    assert (buffer["examples"], buffer["usable"], buffer["threshold"]) == (4, 3, 2)
    assert "By the book" in cli("profiles", "examples", "team.pupil").out


def test_a_held_out_request_typed_in_a_chat_is_not_learned(team, coached):
    team.teacher()
    run = team.run(coached, exercises=EXERCISES, chat=["ticket  status 7?", "Something new"])
    assert run.teachings[0].selected == (team.examples()[1].id,)


def test_a_failing_step_is_named_and_what_was_captured_stays(team, capture):
    team.script("coach", ModelError("It is down."))
    failing = {"command": "ai/generate", "assignedRole": "coach"}
    with pytest.raises(WoodshedError, match=r"Step 3 \(ai/generate\): It is down"):
        team.run([*capture, failing])
    assert len(team.examples()) == 1
    assert team.run([*capture, failing | {"onError": "skip"}]).messages == 2


def test_good_field_runs_join_the_buffer_once(workspace, repo, logs, cli):
    for day in (1, 2):
        run = wrong_test_command(repo, day)
        run.say("Added it.")
        run.save(logs)
    workspace.observe()
    good, bad = workspace.runs.list()
    workspace.runs.rate(good.id, stars=5)
    workspace.runs.rate(bad.id, stars=1)
    workspace.profiles.create("mine", "builtin")
    assert [workspace.examples.add_runs("mine") for _ in range(2)] == [1, 0]
    [example] = workspace.examples.list("mine")
    assert example.source == good.id and example.target


@pytest.mark.slow
def test_code_review_checks_pass_the_references_and_fail_planted_bugs(team, monkeypatch):
    from msgspec.structs import replace

    use_sandbox("bubblewrap", monkeypatch)
    recipe = team.workspace.recipes.load("code-review")
    exercises = recipe.exercises[:2]
    data = [each.data for each in exercises]

    def by(request, key):
        return next(each[key] for each in data if each["returns"] in request.turns[-1].text)

    team.script("dev", lambda request: f"```python\n{by(request, 'mutant')}\n```")
    team.script("yes", "Approve, of training_plan.")
    team.script("lax", "assert True")
    team.teacher("lead")
    models = {"developer": "x:dev", "reviewer": "x:yes", "qa": "x:lax", "lead": "x:lead"}
    training = replace(recipe.training, methods=("rag",))
    team.workspace.recipes.run(
        replace(recipe, exercises=exercises, training=training), models=models
    )
    for role, key in (("developer", "solution"), ("qa", "test")):
        found = team.workspace.examples.list(f"code-review.{role}")
        assert {e.target for e in found} == {each[key] for each in data}
        assert all(0 < e.quality < 0.5 for e in found)
    reviews = team.workspace.examples.list("code-review.reviewer")
    assert sorted(each.quality for each in reviews) == [0, 0, 0, 1]
    for role in ("yes", "lax"):
        read = "\n".join(each.turns[-1].text for each in team.backends[role].requests)
        assert all(each["mutant"] in read for each in data)


def test_the_teacher_answers_what_the_student_wrote(team, coached):
    team.script("pupil", lambda request: f"all is {request.turns[-1].text[-1]}")
    team.script("coach", lambda request: "A" if request.choices else request.turns[-1].text)
    coached[3]["params"]["feedbackContent"] = "{{seen.feedback}}"
    team.run(
        coached[:4],
        exercises=[{"prompt": p, "expect": "fine", "reference": "all is fine"} for p in "12"],
    )

    for example in team.examples():
        assert f"The student's reply: {example.output} " in example.feedback[0].comment
        assert example.quality == 0.33


def test_a_gain_that_a_lookup_matches_is_told_as_such(team, coached, cli):
    team.script("pupil", _imitates)
    team.teacher()
    shown = cli("recipes", "run", team.write(coached, exercises=EXERCISES)).out

    assert "no better than its baseline, keyword lookup" in " ".join(shown.split())


def test_a_bundled_recipe_chooses_examples_for_a_hosted_student(team):
    team.teacher(says="Reset your password at /account/reset.", decision={"method": "lora"})
    run = team.workspace.recipes.run(
        "general-chat", models={"assistant": "x:a", "teacher": "x:coach"}, seed=1
    )

    assert (run.roles[0].method, run.roles[0].proposals[0].kind) == ("rag", "example")
