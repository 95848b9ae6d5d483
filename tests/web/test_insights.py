"""The findings, for programs."""

import json


def test_an_insight_leads_to_its_thread_and_needs_a_token(lesson, serve):
    stranger = serve()
    assert stranger.get("/api/insights").status == 401
    owner = stranger.signed_in()

    first = json.loads(owner.get("/api/insights").text)[0]
    one = json.loads(owner.get(f"/api/insights/{first['id'][:8]}").text)
    link = one["finding"]["threads"][0]

    assert (
        json.loads(owner.get(f"/api/threads/{link['native_id']}").text)["run"]["id"] == link["run"]
    )
    assert owner.get("/api/insights/ffff").status == 404
