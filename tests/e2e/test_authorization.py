"""A protected server: with tokens, without, and what becomes of the tokens."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from harness import AUTH_CONFIG, SERVER, TOKENS, check, mcpassay, serving

VALID = "MCPASSAY_TOKEN_VALID"
METADATA = "/.well-known/oauth-protected-resource"


def protected(*arguments):
    return serving(SERVER, "--http", "0", "--auth", *arguments)


@contextlib.contextmanager
def site(answer):
    """Serves `answer(path)`, a status, headers and JSON; gives its origin and what it was sent."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            seen.append(f"{self.path}\n{self.headers}")
            status, headers, value = answer(self.path)
            self.send_response(status)
            for name, text in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, text)
            self.end_headers()
            self.wfile.write(json.dumps(value).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def test_clean_server_with_every_token_has_nothing_untested():
    with protected() as url:
        report = check("--config", AUTH_CONFIG, "--revision", "all", url)
    assert report.having("fail", "warn", "note", "untested") == set(), report.text
    rules = json.loads(mcpassay("list", "--json").stdout)
    ours = {r["id"] for r in rules if r["checked"] and r["id"].startswith("auth.")}
    assert ours | {"caching.public-is-not-personal"} <= report.having("pass")


@pytest.mark.parametrize(
    ("fault", "options", "failed"),
    [
        ("odd/well-known-only", [], set()),
        (
            "odd/well-known-only",
            ["--revision", "2025-06-18"],
            {"auth.challenge.resource-metadata"},
        ),
        (
            "auth.metadata.authorization-servers",
            [],
            {"auth.metadata.authorization-servers"},
        ),
        ("auth.challenge.present", [], {"auth.challenge.present"}),
        ("auth.no-token.401", [], {"auth.no-token.401"}),
        ("auth.framework/403", [], set()),
    ],
)
def test_locked_server_is_judged_and_exits_3(fault, options, failed):
    with protected("--fault", fault) as url:
        report = check(*options, url)
    assert (report.status, report.having("fail")) == (3, failed), report.text
    assert report.json["summary"]["locked_out"]
    assert report.result("auth.framework")["verdict"] in ("pass", "warn")
    assert report.result("tools.list.answered")["verdict"] == "untested"


def test_wrong_token_of_the_user_is_not_blamed_on_the_server():
    with protected() as url:
        report = check("--bearer-env", "MCPASSAY_TOKEN_EXPIRED", url)
    assert (report.status, report.having("fail", "warn")) == (3, set()), report.text


def test_bad_token_at_an_open_server_fails_nothing():
    with protected("--fault", "odd/only-calls-protected") as url:
        report = check("--bearer-env", "MCPASSAY_TOKEN_EXPIRED", url)
    assert (report.status, report.having("fail", "warn")) == (3, set()), report.text


def test_challenge_of_a_partly_open_server_needs_no_token():
    faults = ["--fault", "odd/only-calls-protected", "--fault", "auth.challenge.syntax"]
    with protected("--era", "modern", *faults) as url:
        report = check(url)
    assert (report.status, report.having("fail")) == (1, {"auth.challenge.syntax"}), (
        report.text
    )


def test_own_scheme_binds_no_other_rule():
    with protected("--fault", "auth.framework") as url:
        report = check("--bearer-env", VALID, url)
    judged = report.having("pass", "untested", "note", "warn", "fail")
    assert {rule for rule in judged if rule.startswith("auth.")} == {"auth.framework"}


def test_only_a_disposable_token_goes_into_a_url(tmp_path):
    with protected() as url:
        report = check("--bearer-env", VALID, "--trace", tmp_path / "trace", url)
    assert "access_token" not in (tmp_path / "trace").read_text()
    assert "disposable" in report.result("auth.query-token.ignored")["message"]


@pytest.mark.parametrize("allowed", [False, True])
def test_metadata_elsewhere_needs_leave_and_gets_no_credential(tmp_path, allowed):
    document = {"authorization_servers": ["https://auth.example"]}
    with site(lambda _: (200, {}, document)) as (other, seen):
        challenge = {
            "WWW-Authenticate": f'Bearer resource_metadata="{other}{METADATA}"'
        }
        with site(lambda path: (401 if path == "/mcp" else 404, challenge, {})) as (
            own,
            _,
        ):
            document["resource"] = f"{own}/mcp"
            config = tmp_path / "config.json"
            config.write_text(json.dumps({"allowOrigins": [other] * allowed}))
            credentials = ["--bearer-env", VALID, "-H", "X-Api-Key: another-secret"]
            report = check("--config", config, *credentials, f"{own}/mcp")
    assert len(seen) == allowed
    assert not any(TOKENS[VALID] in each or "another-secret" in each for each in seen)
    verdict = report.result("auth.metadata.document")["verdict"]
    assert verdict == ("pass" if allowed else "untested")


def test_no_token_reaches_any_output(tmp_path):
    faults = [
        "auth.query-token.ignored",
        "auth.invalid-token.401/expired",
        "auth.audience.checked",
        "auth.audience.any-case",
        "auth.insufficient-scope.403",
        "auth.scope.hierarchy",
        "auth.bearer-header.accepted/scheme-case",
        "caching.public-is-not-personal",
    ]
    forms = ["json", "junit", "html", "sarif", "markdown", "trace"]
    outputs = [word for form in forms for word in (f"--{form}", tmp_path / form)]
    with protected(*(word for name in faults for word in ("--fault", name))) as url:
        done = mcpassay("check", "--config", AUTH_CONFIG, *outputs, url)
    written = done.stdout + done.stderr
    written += "".join((tmp_path / form).read_text() for form in forms)
    assert done.returncode == 1
    for variable, token in TOKENS.items():
        assert token not in written
        assert variable in written
