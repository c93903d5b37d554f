"""The reference server behind nginx, with replicas, for a browser, and under a soak."""

import contextlib
import re
import shutil
from urllib.parse import urlsplit

import pytest
from harness import CONFIG, ROOT, SERVER, check, free_port, hosted, reference, serving

from rig.programs import listening

NGINX = shutil.which("nginx", path="/usr/sbin:/usr/local/sbin:/usr/bin")
DOCUMENTED = re.search(
    r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL
)[1]
UNBUFFERED = "proxy_buffering off;"
# nginx's defaults, for a server that does not send X-Accel-Buffering.
BUFFERED = "proxy_buffering on; proxy_ignore_headers X-Accel-Buffering;"
LOSES_ERRORS = """proxy_intercept_errors on; error_page 400 404 /error;
    location = /error { return 200 Sorry; }"""
PROBLEMS = ("fail", "warn", "note")


@contextlib.contextmanager
def gateway(folder, first, second=None, old=UNBUFFERED, new=UNBUFFERED):
    """nginx with the documented configuration, in which `old` is replaced."""
    if not NGINX:
        pytest.skip("needs nginx")
    assert old in DOCUMENTED
    text = DOCUMENTED.replace(old, new)
    if new == BUFFERED:
        text = text.replace("proxy_http_version 1.1;", "")
    port = free_port()
    places = {
        "3001": urlsplit(first).port,
        "3002": urlsplit(second or first).port,
        "8080": port,
    }
    site = re.sub(
        r":(3001|3002|8080);",
        lambda found: f":{places[found[1]]};",
        text,
    )
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {paths}\n{site}}}"
    )
    command = [NGINX, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
    with listening(command, port):
        yield f"http://127.0.0.1:{port}/mcp"


def instance(*arguments):
    return serving(SERVER, "--http", "0", *arguments)


def gateway_notes(report):
    return {rule for rule in report.having("note") if rule.startswith("advice.gateway")}


def test_documented_configuration_passes(tmp_path):
    with (
        instance() as first,
        instance() as second,
        gateway(tmp_path, first, second) as url,
    ):
        report = check(url)
    assert (report.status, report.having(*PROBLEMS)) == (0, set()), report.text
    for name in ["buffering", "headers", "encoded-name", "error-body"]:
        assert report.result(f"advice.gateway.{name}")["verdict"] == "pass"


def test_documented_configuration_passes_every_trigger(tmp_path):
    with instance() as only, gateway(tmp_path, only) as url:
        report = check("--config", CONFIG, url)
    assert (report.status, report.having(*PROBLEMS)) == (0, set()), report.text


@pytest.mark.parametrize(
    ("note", "era", "directive", "status"),
    [
        ("buffering", "modern", BUFFERED, 0),
        ("headers", "modern", 'proxy_set_header Mcp-Method "";', 3),
        ("headers", "dual", 'proxy_set_header Mcp-Method "";', 0),
        ("headers", "modern", "proxy_set_header Mcp-Method tools/list;", None),
        ("headers", "modern", 'proxy_set_header Mcp-Name "";', None),
        ("headers", "modern", 'proxy_set_header Mcp-Param-Region "";', None),
        ("encoded-name", "modern", 'if ($http_mcp_name ~ "[=?]") { return 400; }', 1),
        (
            "error-body",
            "modern",
            LOSES_ERRORS,
            None,
        ),
    ],
)
def test_wrong_configuration_is_named(tmp_path, note, era, directive, status):
    new = directive if note == "buffering" else UNBUFFERED + directive
    with instance("--era", era) as only, gateway(tmp_path, only, new=new) as url:
        report = check("--timeout", 2 if note == "buffering" else 10, url)
    assert gateway_notes(report) == {f"advice.gateway.{note}"}, report.text
    assert status in (None, report.status), report.text


def test_buffered_event_stream_of_the_old_transport(tmp_path):
    with (
        instance("--era", "legacy", "--sse") as only,
        gateway(tmp_path, only, new=BUFFERED) as url,
    ):
        report = check("--timeout", "1", url)
    assert (report.status, report.having("fail")) == (3, set()), report.text


def test_idle_time_out_of_a_gateway_is_a_drop(tmp_path):
    with (
        instance("--era", "modern") as only,
        gateway(tmp_path, only, old="read_timeout 1h", new="read_timeout 2s") as url,
    ):
        report = check("--soak", "30", url)
    assert report.having(*PROBLEMS) == {"advice.soak.dropped", "advice.soak.keep-alive"}


@pytest.mark.parametrize("proxied", [False, True], ids=["direct", "nginx"])
@pytest.mark.parametrize(
    ("last", "said"),
    [
        ([], None),
        (["--fault", "advice.replica.sticky"], "cursor from another replica"),
        (["--tools", "1"], "another set"),
    ],
)
def test_every_replica_is_tried(tmp_path, proxied, last, said):
    with contextlib.ExitStack() as stack:
        url, second, third = (
            stack.enter_context(instance("--era", "modern", *more))
            for more in ([], [], last)
        )
        if proxied:
            third = stack.enter_context(gateway(tmp_path, third))
        report = check("--config", CONFIG, "--replica", second, "--replica", third, url)
    result = report.result("advice.replica.sticky")
    assert result["verdict"] == ("note" if said else "pass"), report.text
    assert not said or said in result["message"]
    assert report.having("fail", "warn") == set(), report.text


def test_replica_that_is_down_is_no_failure():
    with instance("--era", "modern") as url:
        report = check("--replica", f"http://127.0.0.1:{free_port()}/mcp", url)
    assert report.result("advice.replica.sticky")["verdict"] == "untested"
    assert report.status == 0, report.text


def test_legacy_session_is_sticky():
    with instance("--era", "legacy") as url, instance("--era", "legacy") as other:
        report = check("--replica", other, url)
    assert report.having(*PROBLEMS) == {"advice.replica.sticky"}, report.text


def test_allowed_origin_passes():
    with instance("--allow-origin", "https://app.example") as url:
        report = check("--origin", "https://app.example", url)
    assert report.having(*PROBLEMS) == set(), report.text
    assert {"advice.browser.origin", "advice.browser.preflight"} <= report.having(
        "pass"
    )


@pytest.mark.parametrize("over", ["stdio", "http"])
def test_clean_server_survives_a_soak_and_a_restart(over):
    target = (
        ["--", SERVER]
        if over == "stdio"
        else hosted(["--http", "0", "--keep-alive", "50"])
    )
    report = check("--soak", "1", *target)
    assert report.having(*PROBLEMS) == set(), report.text
    passed = {"advice.soak.dropped", "advice.shutdown.subscriptions"}
    if over == "http":
        passed |= {"advice.soak.keep-alive", "advice.http.bind"}
    assert passed <= report.having("pass")


def test_server_is_not_signalled_without_a_soak():
    with reference() as target:
        assert (
            check(*target).result("advice.shutdown.subscriptions")["verdict"] == "skip"
        )
