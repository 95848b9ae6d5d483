"""Each setting of `teamDynamics` changes what happens."""

import pytest


def _marks(*given):
    return [
        {
            "command": "genome/capture-feedback",
            "params": {"targetRole": "pupil", "feedbackRole": role, "qualityScore": score}
            | {"correction": f"better by {role}"},
        }
        for role, score in given
    ]


@pytest.mark.parametrize(
    ("kind", "learns", "judges", "corrects"),
    [
        ("student", True, False, False),
        ("teacher", False, True, True),
        ("peer", True, True, True),
        ("validator", False, True, False),
        ("static", False, False, False),
        ({"type": "teacher", "learns": True, "teaches": False}, True, True, False),
        ({"type": "student", "learns": False, "teaches": True}, False, True, True),
    ],
)
def test_role_types(team, capture, kind, learns, judges, corrects):
    own = [step | {"assignedRole": "other"} for step in capture]
    roles = {"pupil": "student", "other": kind}
    run = team.run([*capture, *own, *_marks(("other", 0.2))], roles, practice=1)
    [example] = team.examples()
    assert ("other" in [each.role for each in run.roles]) is learns
    assert len(team.workspace.examples.list()) == 1 + learns
    assert example.quality == (0.2 if judges else None)
    assert example.correction == ("better by other" if corrects else None)


@pytest.mark.parametrize(
    ("rule", "third", "quality"),
    [
        ("teacher-led", "peer", 0.9),
        ("democratic", "peer", 0.8),
        ("consensus", "peer", 0.1),
        ("teacher-led", "validator", 0.1),
    ],
)
def test_the_rule_merges_scores_and_a_validator_vetoes(team, capture, rule, third, quality):
    roles = {"pupil": "student", "coach": "teacher", "b": "peer", "c": third}
    marks = _marks(("coach", 0.9), ("b", 0.8), ("c", 0.1))
    team.run([*capture, *marks], roles, {"decisionMaking": rule}, practice=1)
    assert team.examples()[0].quality == quality


@pytest.mark.parametrize(
    ("rule", "votes", "trains"),
    [
        ("teacher-led", (True, False, False), True),
        ("democratic", (True, False, False), False),
        ("democratic", (False, True, True), True),
        ("consensus", (True, True, False), False),
        ("consensus", (True, True, True), True),
    ],
)
def test_the_rule_decides_on_training(team, coached, rule, votes, trains):
    for name, vote in zip(("coach", "b", "c"), votes, strict=True):
        team.teacher(name, {"shouldTrain": vote})
    roles = {"pupil": "student", "coach": "teacher", "b": "teacher", "c": "teacher"}
    [teaching] = team.run(coached, roles, {"decisionMaking": rule}).teachings
    assert (teaching.train, teaching.done) == (trains, trains)
    assert len(teaching.votes) == (1 if rule == "teacher-led" else 3)


@pytest.mark.parametrize(
    ("pattern", "seen"),
    [("collaborative", {"coach", "mate"}), ("hierarchical", {"coach"}), ("competitive", set())],
)
def test_the_pattern_says_whose_posts_a_role_reads(team, pattern, seen):
    pipeline = [
        {"command": command, "assignedRole": role}
        for role in ("coach", "mate", "pupil")
        for command in ("ai/generate", "ai/post-message")
    ]
    roles = {"pupil": "student", "mate": "student", "coach": "teacher"}
    team.run(pipeline, roles, {"coordinationPattern": pattern}, practice=1)
    prompt = team.backends["pupil"].requests[0].turns[-1].text
    assert {each for each in ("coach", "mate") if f"{each} says so" in prompt} == seen


@pytest.mark.parametrize(
    ("pattern", "target"),
    [("collaborative", "pupil says so"), ("competitive", "mate says so"), ("hierarchical", None)],
)
def test_the_pattern_says_what_a_team_learns_from(team, capture, pattern, target):
    won = {
        "command": "genome/capture-feedback",
        "params": {"targetRole": "mate", "qualityScore": 1},
    }
    pipeline = [*capture, *(step | {"assignedRole": "mate"} for step in capture), won]
    pipeline.append({"command": "genome/multi-agent-learn", "params": {"outcome": 1}})
    roles = {"pupil": "student", "mate": "student", "coach": "teacher"}
    team.run(pipeline, roles, {"coordinationPattern": pattern}, practice=1)
    assert team.examples()[0].target == target


@pytest.mark.parametrize(
    ("timing", "taught"),
    [
        ("immediate", [(3, 3), (6, 3)]),
        ("batch", [(3, 2), (6, 4), (7, 1)]),
        ("end-of-recipe", [(7, 7)]),
    ],
)
def test_feedback_timing(team, coached, timing, taught):
    team.teacher()
    coached[4]["condition"] = "messageCount % 3 === 0"
    run = team.run(coached, dynamics={"learningDynamics": {"feedbackTiming": timing}}, practice=7)
    # What is left of a batch at the end is under the threshold of 2, and waits for another run.
    expected = [each for each in taught if each[1] >= 2]
    assert [(each.message, len(each.selected)) for each in run.teachings] == expected
    assert all(each.feedback for each in team.examples())


@pytest.mark.parametrize(("reply", "levels"), [("fine", "123"), ("wrong", "111")])
def test_adaptive_difficulty_follows_the_scores(team, coached, reply, levels):
    team.script("pupil", reply)
    team.teacher()
    exercises = [
        {"prompt": f"{level} {n}", "expect": "fine", "difficulty": level}
        for level in (3, 2, 1)
        for n in range(3)
    ]
    for adaptive in (True, False):
        dynamics = {"learningDynamics": {"adaptiveDifficulty": adaptive}}
        team.run(coached[:4], dynamics=dynamics, exercises=exercises)
    order = "".join(each.request[0] for each in team.examples())
    assert order[:3] == levels != order[9:12]


def test_strategy_and_mentions_say_who_responds(team):
    pipeline = [
        {"command": "ai/post-message", "assignedRole": "coach", "params": {"text": "Hello"}},
        {"command": "ai/should-respond", "outputTo": "turn"},
        {"command": "ai/generate", "condition": "turn.shouldRespond"},
    ]
    pupil = team.script("pupil", "no")
    team.run(pipeline, chat=["@coach?", "Anyone?", "@pupil?"], strategy={"responseRules": ["One."]})
    assert [bool(each.choices) for each in pupil.requests] == [True, False]
