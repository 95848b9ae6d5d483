"""Real Chromium throughout. Scripted critics test the plumbing, and the last test a real one."""

import io
import json
import socket
from pathlib import Path

import pytest
from support.local_models import need_model
from support.parts import need

from woodshed.features.recipes.legibility import measure
from woodshed.integrations.browser import Browser, BrowserError, Page, RenderError, require_browser
from woodshed.integrations.models.local import VISION_MODEL

pytestmark = pytest.mark.slow

HTML = "<body style='background: navy; font-family: sans-serif'><p>Fresh bread daily</p>"
CARD = {"html": HTML, "selector": "p", "width": 256, "height": 256}
WHITE, GREY, BLACK = "color: white", "color: gray", "color: black /* <script>x</script> */"


@pytest.fixture(autouse=True)
def chromium():
    try:
        require_browser()
    except BrowserError as error:
        need(False, str(error))


def card(css):
    return Page(html=HTML, css=f"p {{ {css} }}", width=256, height=256)


def test_the_measure_reads_what_was_painted():
    faults = {
        WHITE: "3 of 3 words legible",
        "color: #333": "0 of 3 words legible, 3 faint",
        f"{WHITE}; opacity: 0.2": "0 of 3 words legible, 3 faint",
        f"{WHITE}; background: linear-gradient(#fff, #eee)": "0 of 3 words legible, 3 faint",
        f"{WHITE}; height: 0; overflow: hidden": "0 of 3 words legible, 3 faint",
        f"{WHITE}; font-size: 6px": "0 of 3 words legible, 3 tiny",
        f"{WHITE}; display: none": "0 of 3 words legible, 3 tiny",
        f"{WHITE}; font-size: 60px; white-space: nowrap": "1 of 3 words legible, 2 overflowing",
    }
    with Browser() as browser:
        assert {css: measure(browser.layout(card(css))).summary for css in faults} == faults


def test_a_page_reaches_no_server_and_no_file_and_runs_no_script(tmp_path):
    (tmp_path / "red.css").write_text("p { color: red }")
    with socket.create_server(("127.0.0.1", 0)) as server, Browser() as browser:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        css = (
            f"@import '{url}'; @import '{(tmp_path / 'red.css').as_uri()}';"
            f"p {{ background-image: url({url}) }} </style><h1>Out</h1>"
        )
        html = (
            f"{HTML}<script>document.write('Ran')</script><link rel=preconnect href={url}>"
            f"<img hidden src={url}><iframe hidden src={url}></iframe>"
        )
        assert browser.screenshot(Page(html=html, css=css)) == browser.screenshot(Page(html=HTML))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_page_that_takes_too_long_is_an_error_of_that_page():
    with Browser(seconds=0.001) as browser, pytest.raises(RenderError, match="Timeout"):
        browser.screenshot(card(WHITE))


def test_a_missing_browser_stops_the_run_before_any_model_works(team, monkeypatch):
    monkeypatch.setenv("WOODSHED_CHROMIUM", "no-such-browser")
    pupil = team.script("pupil", WHITE)
    with pytest.raises(BrowserError, match="no-such-browser"):
        team.run([{"command": "ai/generate"}, {"command": "browser/screenshot", "params": CARD}])
    assert not pupil.requests


def likes(pick):
    """A critic that prefers the brighter screenshot, or the darker one."""

    def reply(request):
        from PIL import Image

        light = [sum(Image.open(io.BytesIO(each)).tobytes()) for each in request.turns[-1].images]
        return "AB"[light.index(pick(light))]

    return reply


def convene(team, rule, tastes, shuffled=False, practice=1):
    drafts = [GREY, WHITE, BLACK, "color: #fff"] * practice
    team.script("pupil", BLACK, *drafts, WHITE)
    for name, taste in tastes.items():
        team.script(name, taste)
    exam = [{"command": "browser/legibility", "params": CARD | {"css": "{{reply.code}}"}}]
    vote = {"shots": "{{pages.shots}}", "shuffled": shuffled}
    pipeline = [
        {"command": "ai/generate", "params": {"candidates": 4}, "outputTo": "drafts"},
        {
            "command": "browser/screenshot",
            "params": CARD | {"drafts": "{{drafts.candidates}}"},
            "outputTo": "pages",
        },
        {"command": "ai/committee-vote", "params": vote, "outputTo": "vote"},
        {"command": "browser/audit-votes", "params": {"ballots": "{{vote.ballots}}"}},
        {
            "command": "genome/capture-interaction",
            "params": {"output": "{{vote.best}}", "rejected": "{{vote.worst}}"},
            "condition": "vote.decided",
        },
        {"command": "genome/capture-feedback", "params": {"feedbackRole": "a", "qualityScore": 1}},
        {"command": "genome/batch-micro-tune"},
    ]
    return team.run(
        pipeline,
        {"pupil": {"type": "student", "exam": exam}} | dict.fromkeys(tastes, "teacher"),
        {"decisionMaking": rule},
        exercises=[
            *({"prompt": f"Style card {number}"} for number in range(practice)),
            {"prompt": "Style <b>another</b>", "split": "held-out"},
        ],
        training={"methods": ["rag"], "thresholds": {"conversation": 1}},
        round=practice,
    )


def test_the_majority_teaches_its_choice_and_the_gallery_shows_before_and_after(team):
    run = convene(team, "democratic", {"a": likes(min), "b": likes(max), "c": likes(max)})
    [learned] = team.examples()
    assert (learned.target, learned.rejected) == (WHITE, BLACK)
    assert {each.judge: (each.agreed, each.pairs) for each in run.judges} == {
        "a": (0, 2),
        "b": (2, 2),
        "c": (2, 2),
    }
    asked = team.backends["b"].requests
    assert len(asked) == 6  # Three distinct pages: each pair in both orders.
    assert not any("color" in turn.text for each in asked for turn in each.turns)
    gallery = Path(run.files["Gallery"]).read_text()
    assert gallery.index("0 of 3 words legible") < gallery.index("3 of 3 words legible")
    assert gallery.count("data:image/png") == 2
    assert "<script" not in gallery and "<b>another" not in gallery


def test_without_consensus_nothing_is_learned(team):
    run = convene(team, "consensus", {"a": likes(max), "b": "A"})
    assert not team.examples()
    assert "not trained" in Path(run.files["Gallery"]).read_text()


def test_shuffled_votes_crown_other_drafts(team):
    convene(team, "consensus", {"a": likes(max)}, shuffled=True, practice=8)
    assert len({each.target for each in team.examples()}) > 1


def test_a_real_critic_prefers_dark_text_on_ivory_to_yellow(workspace, repo):
    words = "Fresh bread every morning from seven."
    page = CARD | {
        "html": f"<body style='background: ivory; font-family: sans-serif'><p>{words}</p>",
        "drafts": [{"text": each, "code": f"color: {each}"} for each in ("yellow", "black")],
    }
    critic = {"type": "teacher", "model": f"local:{need_model(VISION_MODEL)}"}
    vote = {"shots": "{{pages.shots}}", "words": {"a": words, "b": words}}
    recipe = {
        "teamDynamics": {
            "roles": {"designer": {"type": "student"}, "a": critic, "b": critic},
            "decisionMaking": "consensus",
        },
        "pipeline": [
            {"command": "browser/screenshot", "params": page, "outputTo": "pages"},
            {"command": "ai/committee-vote", "params": vote, "outputTo": "vote"},
            {"command": "genome/capture-interaction", "params": {"output": "{{vote.best}}"}},
        ],
        "exercises": [{"prompt": "Style the card"}],
    }
    (repo / "real.json").write_text(json.dumps(recipe))
    workspace.recipes.run(repo / "real.json")
    assert [each.output for each in workspace.examples.list("real.designer")] == ["black"]
