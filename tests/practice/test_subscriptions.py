"""The real clients, signed in with made-up tokens, behind a proxy that plays their vendors."""

import base64
import json
import time

import pytest
from support.sandboxes import small_task, use_clients, use_sandbox
from support.vendor import HOSTS, Vendor

from woodshed.context.practice import open_runner
from woodshed.core.attempts import Ending
from woodshed.core.errors import RefusedError, WoodshedError
from woodshed.core.profiles import Profile

pytestmark = pytest.mark.slow

ELSEWHERE = """python3 -c 'import http.client as h
c = h.HTTPConnection("127.0.0.1", 47811); c.set_tunnel("elsewhere.test", 443); c.connect()'"""


def token(lasts):
    claims = {"chatgpt_account_id": "account-7", "chatgpt_plan_type": "plus"}
    parts = {"alg": "none", "typ": "JWT"}, {"exp": lasts, "https://api.openai.com/auth": claims}
    encoded = (base64.urlsafe_b64encode(json.dumps(each).encode()).decode() for each in parts)
    return ".".join(each.rstrip("=") for each in encoded) + ".signature"


EXPIRED, RENEWED = token(1), token(4_000_000_000)
CLAUDE = {"accessToken": EXPIRED, "refreshToken": "first", "expiresAt": 1}
CODEX = {"access_token": EXPIRED, "id_token": EXPIRED, "refresh_token": "first"}
SIGN_INS = {
    "claude-code": (
        ".credentials.json",
        {"claudeAiOauth": CLAUDE | {"scopes": ["user:inference"], "subscriptionType": "max"}},
    ),
    "codex": (
        "auth.json",
        {"tokens": CODEX | {"account_id": "account-7"}, "last_refresh": "2020-01-01T00:00:00Z"},
    ),
}


@pytest.fixture
def vendor(monkeypatch, tmp_path):
    use_sandbox("bubblewrap", monkeypatch)
    use_clients(monkeypatch)
    with Vendor(tmp_path, RENEWED) as played:
        monkeypatch.setenv("https_proxy", played.url)
        monkeypatch.setenv("no_proxy", "")
        for name in ("NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE"):
            monkeypatch.setenv(name, str(played.authority))
        yield played


@pytest.mark.parametrize("agent", SIGN_INS)
def test_a_client_keeps_its_own_sign_in_and_reaches_its_vendor_alone(
    vendor, workspace, monkeypatch, agent
):
    profile, (name, content) = Profile(name="pupil", agent=agent), SIGN_INS[agent]
    file = workspace.context.store.folder / "logins" / agent / name
    with open_runner(workspace.context, bool) as runner:
        with pytest.raises(WoodshedError, match=f"no login.*={file.parent} .* login`"):
            runner.prepare(profile)
        file.write_text(json.dumps(content))
        for stray in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
            monkeypatch.setitem(runner.machine.environment, stray, "dummy")
        assert runner.prepare(profile).startswith(f"the subscription in {file.parent}")
        assert RENEWED in file.read_text()

        vendor.commands = [
            ELSEWHERE,
            f"cat ~/.c*/{name}; touch /opt/sign-in/config.toml",
            "touch done",
        ]
        attempt = runner.run(profile, small_task())
        assert attempt.passed, attempt.detail
        assert vendor.saw("Tunnel connection failed: 403") and vendor.hosts <= set(HOSTS)
        assert not (file.parent / "config.toml").exists()
        assert vendor.saw(RENEWED) and RENEWED not in repr(attempt)

        vendor.commands = ["true", "sleep 2", "touch done"]
        assert runner.run(profile, small_task(), max_steps=1).ending is Ending.FAILED

        reset = int(time.time()) + 7200
        unified = {"status": "rejected", "reset": reset, "representative-claim": "five_hour"}
        headers = {f"anthropic-ratelimit-unified-{key}": value for key, value in unified.items()}
        vendor.refusal = (
            429,
            headers,
            {"error": {"type": "usage_limit_reached", "resets_at": reset}},
        )
        attempt = runner.run(profile, small_task())
        assert attempt.ending is Ending.LIMITED, attempt.detail
        assert attempt.retry_after == pytest.approx(7200, abs=120)


def test_a_token_in_the_environment_needs_consent_and_is_checked(vendor, workspace, monkeypatch):
    def prepare(agree):
        with open_runner(workspace.context, lambda _: agree) as runner:
            return runner.prepare(Profile(name="pupil", agent="claude-code"))

    given = workspace.context.machine.environment
    monkeypatch.setitem(given, "CLAUDE_CODE_OAUTH_TOKEN", RENEWED)
    with pytest.raises(RefusedError):
        prepare(agree=False)
    assert not vendor.hosts
    assert "CLAUDE_CODE_OAUTH_TOKEN" in prepare(agree=True) and vendor.tokens == [RENEWED]

    vendor.refusal = 403, {}, {"error": {"type": "permission_error", "message": "Revoked."}}
    with pytest.raises(WoodshedError, match=r"login of claude-code does not work.*Revoked"):
        prepare(agree=False)

    monkeypatch.setitem(given, "ANTHROPIC_BASE_URL", vendor.url)
    with pytest.raises(WoodshedError, match="only used with Anthropic"):
        prepare(agree=True)
