import socket

import pytest

from woodshed.features.tokens.records import Role
from woodshed.store import journal

HTML = {"Accept": "text/html"}


def test_the_address_is_exchanged_for_a_cookie_that_is_not_the_token(serve):
    client = serve()
    assert client.get("/").status == client.get("/?token=wrong").status == 401
    assert "woodshed serve" in client.get("/findings", HTML).text
    answer = client.get(f"/findings?q=npm&token={client.token}")
    assert (answer.status, answer.headers["location"]) == (303, "/findings?q=npm")
    cookie = answer.headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite" in cookie and client.token not in cookie
    assert client.get("/").status == 200


def test_every_route_wants_a_token(serve):
    from woodshed.web.app import PARTS

    client = serve()
    routes = [route for part in PARTS for route in part.ROUTES]
    routes = [each for each in routes if each.path not in ("/hooks/{name}", "/v1/{signal}")]
    assert len(routes) > 15
    for route in routes:
        path = route.path_format.format_map(dict.fromkeys(route.param_convertors, "x"))
        answer = client.post(path) if "POST" in route.methods else client.get(path)
        assert answer.status == 401, path
        assert "default-src 'none'" in answer.headers["content-security-policy"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Host": "localhost.example.com"},
        {"Origin": "https://example.com"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Origin": None},
    ],
)
def test_other_hosts_and_origins_change_nothing(owner, lesson, workspace, headers):
    assert owner.post(f"/review/{lesson.id}/reject", headers).status == 403
    assert workspace.proposals.get(lesson.id).waiting


def test_a_proxy_is_admitted_by_name(serve, lesson, cli):
    client = serve(public_url="https://Shed.example.com:443/")
    proxied = {"Host": "shed.example.com", "Origin": "https://shed.example.com"}
    assert "Secure" in client.post("/sign-in", proxied, token=client.token).headers["set-cookie"]
    assert client.post(f"/review/{lesson.id}/reject", proxied).status == 303
    assert client.get("/", {"Host": "example.com"}).status == 403
    assert "no path" in cli("serve", "--public-url", "shed.example.com/x", status=2).err


@pytest.mark.usefixtures("database")
def test_roles_and_the_name_in_the_journal(serve, lesson, workspace, cli):
    server, reject = serve(), f"/review/{lesson.id}/reject"
    secrets = {role: cli("tokens", "create", role, "--role", role).out.strip() for role in Role}
    assert server.get(f"/?token={secrets['ingest']}").status == 403
    reader, decider = server.signed_in(secrets["read"]), server.signed_in(secrets["decide"])
    assert "can read, not decide" in reader.page(f"/review/{lesson.id}")
    assert reader.post(reject).status == 403
    for role, status in (("read", 403), ("ingest", 200), ("decide", 403)):
        headers = {"Authorization": f"Bearer {secrets[role]}", "Content-Type": "application/json"}
        assert server.send("POST", "/v1/traces", "{}", headers).status == status
    assert decider.post(reject, note="No.").status == 303
    with workspace.context.store.read() as db:
        assert journal.entries(db, lesson.id)[-1].actor == "decide"
    cli("tokens", "revoke", "DECIDE")
    assert decider.get("/").status == 401
    assert [each["name"] for each in cli("tokens", "--json").json] == ["ingest", "read"]
    assert "already" in cli("tokens", "create", "Read", status=2).err
    files = [each for each in workspace.context.store.folder.rglob("*") if each.is_file()]
    assert not any(secrets["read"].encode() in each.read_bytes() for each in files)


def test_an_agent_cannot_decide(serve, lesson, workspace, cli, monkeypatch):
    persons = serve()
    bearer = {"Authorization": f"Bearer {persons.token}"}
    assert persons.get("/", bearer).status == 200
    assert persons.post(f"/review/{lesson.id}/approve", bearer, digest=lesson.digest).status == 403
    monkeypatch.setenv("CLAUDECODE", "1")
    agents = serve().signed_in()
    assert "Approve" not in agents.page(f"/review/{lesson.id}").partition("<dialog")[0]
    for choice in ("approve", "reject", "ask", "apply", "rollback", "reopen"):
        answer = agents.post(f"/review/{lesson.id}/{choice}", digest=lesson.digest, note="Why?")
        assert answer.status == 409 and "CLAUDECODE is set" in answer.text
    assert agents.post(f"/findings/{lesson.finding}/dismiss").status == 409
    assert workspace.proposals.get(lesson.id) == lesson
    assert "Only a person" in cli("tokens", "create", "me", "--role", "decide", status=1).err


@pytest.mark.parametrize("path", ["/v1/traces", "/hooks/any", "/review/any/ask", "/sign-in"])
def test_a_large_request_is_refused_before_its_body_is_sent(serve, path):
    with socket.create_connection(("127.0.0.1", serve().port), timeout=30) as connection:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999999\r\n\r\n"
        connection.sendall(head.encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_body_of_no_declared_length_is_cut_off_too(owner):
    pieces = (b"x" * 100_000 for _ in range(3))
    assert owner.send("POST", "/review/any/ask", pieces, {"Origin": owner.origin}).status == 413


def test_signing_in_leads_to_no_other_site_and_signing_out_ends_the_session(serve):
    client = serve()
    for given in ("//example.com", "/%5Cexample.com", "https://example.com", "/%09/example.com"):
        assert client.post(f"/sign-in?next={given}", token=client.token).headers["location"] == "/"
    cookies = dict(client.cookies)
    assert client.get("/runs").status == 200 and client.post("/sign-out").status == 303
    client.cookies = cookies
    assert client.get("/runs").status == 401
