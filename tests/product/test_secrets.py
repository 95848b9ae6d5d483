import pytest
from support.transcripts import Claude, Codex

from woodshed.core.redaction import redact
from woodshed.core.text import excerpt

BODY = "Zq7xK2mPw9Lr4Tn8Vb3Yc6Hd1Jf5Gs0AeUiO"
PLANTED = [
    *(f"{prefix}{BODY}" for prefix in ("ghp_", "github_pat_", "sk-ant-api03-", "glpat-", "xoxb-")),
    *(f"{prefix}{BODY}" for prefix in ("sk_live_", "npm_", "hf_", "AIza", "Bearer ", "--token ")),
    f"eyJhbGciOiJIUzI1NiJ9.{BODY}.{BODY}",
    f"postgres://app:{BODY}@db.internal/app",
    f"https://{BODY}@example.com/team/app.git",
    f"AWS_SECRET_ACCESS_KEY={BODY}",
    f"export STRIPE_KEY='{BODY}'",
    f'{{"apiKey": "{BODY}"}}',
    f"password: {BODY}",
    f"my password is {BODY}",
    f"Authorization: Basic {BODY}",
    f"curl -u me:{BODY} localhost",
    f"mysql -u root -p{BODY}",
    f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n-----END RSA PRIVATE KEY-----",
]


@pytest.mark.parametrize("secret", PLANTED)
def test_no_cut_leaves_a_piece_of_a_secret(secret):
    for padding in range(0, 900, 7):
        for text in ("a " * padding + secret + " b" * 900, "a " * 900 + secret + " b" * padding):
            kept = excerpt(text, 400)
            assert BODY[:8] not in kept
            assert BODY[-8:] not in kept or ("PRIVATE" in secret and "BEGIN" not in kept)


@pytest.mark.parametrize(
    "text",
    [
        "max_tokens=100",
        "token = next_token",
        "error: token: expired",
        "API_KEY=$API_KEY make test",
        "3 passed; PASS: TestA",
        "git checkout 4b825dc642cb6eb9a060e54bf8d69288fbee4904",
        "pip install scikit-learn-extra-long-package-name",
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact(text) == text


def test_planted_secrets_reach_neither_the_store_nor_any_output(cli, repo, logs, tmp_path):
    for day in (1, 2):
        claude = Claude(repo, day).user(f"deploy with {PLANTED[0]}")
        codex = Codex(repo, day, git={"repository_url": PLANTED[13]})
        for secret in PLANTED:
            for run in (claude, codex):
                run.user(secret).bash(f"echo {secret}", f"error: refused {secret}", 1)
            claude.say(secret).call("mcp__x", {"password": BODY, "list": [secret]}, secret, True)
        claude.bash("./ship", "error: no key", 1).bash(f"API_TOKEN={BODY} ./ship")
        claude.bash(f"npm test -- --token {BODY}", 'npm error Missing script: "test"', 1)
        claude.bash(f"pnpm vitest run --token {BODY}", "Tests  12 passed (12)")
        claude.respond(
            {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": PLANTED[1]}}
        )
        codex.call(
            "exec_command",
            {"cmd": PLANTED[1]},
            f"Process running with session ID 1\nOutput:\n{PLANTED[2]}",
        )
        codex.save(logs)
        path = claude.save(logs)
        path.write_bytes(path.read_bytes() + f"broken {PLANTED[0]}\n".encode())

    results = [
        cli("improve"),
        cli("improve", "--last", "4", "--json"),
        cli("runs"),
        cli("review", "--yes"),
    ]
    for noun in ("runs", "findings", "proposals"):
        listed = cli(noun, "--json")
        assert listed.json
        results += [listed, *(cli(noun, "show", each["id"]) for each in listed.json)]
    cli("runs", "rate", cli("runs", "--json").json[0]["id"], "--comment", PLANTED[0])

    stored = b"".join(
        path.read_bytes() for path in (tmp_path / "data").rglob("*") if path.is_file()
    )
    assert b"[redacted]" in stored
    assert BODY.encode() not in stored
    assert BODY not in "".join(each.out + each.err for each in results)
