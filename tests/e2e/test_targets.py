"""Reaching a server: commands, credentials, TLS, proxies, redirects, and libcurl's habits."""

import contextlib
import http.client
import http.server
import json
import select
import socket
import ssl
import subprocess
import threading
from urllib.parse import urlsplit

import pytest
from harness import SERVER, TOKENS, check, free_port, mcpassay, serving

from rig.programs import survivors

TOKEN = "MCPASSAY_TOKEN_VALID"


class Front(http.server.BaseHTTPRequestHandler):
    """Passes requests to the reference server, unless the test's hook has answered."""

    protocol_version = "HTTP/1.1"
    server_version = "front"  # so that connections are reused

    def log_message(self, *_):
        pass

    def answer(self, status, headers=(), body=b""):
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", len(body))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        return True

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.served = getattr(self, "served", 0) + 1
        self.server.seen.append((self.path, self.headers, self.body))
        if not self.server.hook(self):
            self.forward()

    do_GET = do_DELETE = do_OPTIONS = do_POST

    def forward(self):
        inner = http.client.HTTPConnection(self.server.inner)
        headers = {k: v for k, v in self.headers.items() if k != "Host"}
        inner.request(self.command, urlsplit(self.path).path, self.body, headers)
        with contextlib.closing(inner), inner.getresponse() as reply:
            kept = [each for each in reply.getheaders() if each[0] != "Content-Length"]
            self.answer(reply.status, kept, reply.read())

    def do_CONNECT(self):
        self.server.seen.append((self.path, self.headers, b""))
        self.close_connection = True
        port = int(self.path.split(":")[1])
        with socket.create_connection(("127.0.0.1", port)) as far:
            self.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
            other = {far: self.connection, self.connection: far}
            while ready := select.select(list(other), [], [], 30)[0]:
                if not (data := ready[0].recv(65536)):
                    return
                other[ready[0]].sendall(data)


@pytest.fixture(scope="module")
def inner():
    with serving(SERVER, "--http", 0, "--era", "modern") as url:
        yield urlsplit(url).netloc


@pytest.fixture
def front(inner):
    servers = []

    def start(hook=lambda _: False, tls=None):
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Front)
        server.handle_error = lambda *_: None
        server.inner, server.hook, server.seen = inner, hook, []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.origin = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        server.url = server.origin + "/mcp"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def replay(tmp_path):
    """Runs one small case, which is enough to see how requests travel."""

    def run(*arguments, steps="> a tools/list\n< a result\n", **options):
        path = tmp_path / "one.case"
        path.write_text(f"case one\nrule tools.list.answered\n{steps}")
        return check(path, *arguments, command="replay", **options)

    return run


def test_a_command_is_started_awaited_and_stopped(tmp_path):
    port = free_port()
    script = f'echo starting; sleep 0.3; touch "$MARK"; "{SERVER}" --http {port}'
    options = ["--cwd", tmp_path, "--env", "MARK=was-here"]
    report = check(*options, f"http://127.0.0.1:{port}/mcp", "--", "sh", "-c", script)
    assert report.status == 0, report.text
    assert (tmp_path / "was-here").exists()
    assert survivors(tmp_path) == []


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["no-such-program"], "cannot start no-such-program"),
        (["sh", "-c", "echo port in use; exit 4"], "exited with status 4"),
        (["sleep", "60"], "raise --start-timeout"),
    ],
)
def test_a_command_that_never_serves(command, cause):
    url = f"http://127.0.0.1:{free_port()}/mcp"
    patience = 1 if command[0] == "sleep" else 60
    done = mcpassay("check", "--start-timeout", patience, url, "--", *command)
    assert (done.returncode, cause in " ".join(done.stdout.split())) == (3, True)
    assert ("port in use" in done.stdout) == (command[0] == "sh")


def test_another_server_on_the_port_is_not_tested(front):
    report = check(front().url, "--", "true")
    assert (report.status, "already answers" in report.text) == (3, True)


def test_a_slow_first_start_has_its_own_deadline_and_a_progress_line(tmp_path):
    script = f'test -e cached || {{ sleep 5.5; touch cached; }}; exec "{SERVER}"'
    report = check("--timeout", 3, "--", "sh", "-c", script, cwd=tmp_path)
    assert report.status == 0, report.text
    assert "waiting for the server" in report.text


def test_credentials(tmp_path):
    path = tmp_path / "headers"
    path.write_text(f"\ufeff# mine\r\n\r\nauthorization:Bearer {TOKENS[TOKEN]} \r\n")
    with serving(SERVER, "--http", 0, "--auth") as url:
        assert check(url).status == 3
        assert check("--bearer-env", TOKEN, url).status == 0
        assert check("-H", f"@{path}", url).status == 0


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    signed = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1"
    for name, options in [
        ("ca", "-nodes"),
        ("server", f"-nodes {signed}"),
        ("client", f"-passout pass:open-Sesame1 {signed}"),
    ]:
        line = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -days 2 "
            f"-subj /CN={name} -keyout {name}.key -out {name}.pem {options}"
        )
        subprocess.run(line.split(), cwd=folder, check=True, capture_output=True)
    return folder


def tls_context(keys, demand_certificate=False):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(keys / "server.pem", keys / "server.key")
    context.set_alpn_protocols(["h2", "http/1.1"])  # h2 would fail here
    if demand_certificate:
        context.load_verify_locations(keys / "ca.pem")
        context.verify_mode = ssl.CERT_REQUIRED
    return context


def test_a_private_authority(front, replay, keys):
    url = front(tls=tls_context(keys)).url
    refused = replay(url)
    assert (refused.status, "--cacert" in refused.text) == (3, True)
    assert replay("--cacert", keys / "ca.pem", url).status == 0
    assert replay(url, env={"CURL_CA_BUNDLE": str(keys / "ca.pem")}).status == 0
    assert replay("-k", url).status == 0
    other_name = url.replace("127.0.0.1", "localhost")
    assert replay("--cacert", keys / "ca.pem", other_name).status == 3


def test_a_client_certificate(front, replay, keys):
    url = front(tls=tls_context(keys, demand_certificate=True)).url
    common = ["--cacert", keys / "ca.pem", url]
    assert replay(*common).status == 3
    common += ["--key", keys / "client.key"]
    certificate = keys / "client.pem"
    assert "key" in replay("--cert", certificate, *common).text
    assert replay("--cert", certificate, "--pass", "open-Sesame1", *common).status == 0
    report = replay("-E", f"{certificate}:open-Sesame1", *common)
    assert report.status == 0
    assert "Sesame" not in report.text + json.dumps(report.json)


def test_a_named_proxy_is_used(front, replay, keys):
    proxy, plain, secure = front(), front(), front(tls=tls_context(keys))
    with_login = proxy.origin.replace("//", "//me:proxy-Secret9@")
    assert replay("-x", with_login, plain.url, env={"no_proxy": "*"}).status == 0
    assert {path for path, _, _ in proxy.seen} == {plain.url}
    assert all("Proxy-Authorization" in headers for _, headers, _ in proxy.seen)
    assert plain.seen == []
    proxy.seen.clear()
    options = ["-x", proxy.origin, "--cacert", keys / "ca.pem", "-H", "X-Key: inner"]
    assert replay(*options, secure.url).status == 0
    assert proxy.seen
    assert not any("X-Key" in headers for _, headers, _ in proxy.seen)


def test_proxy_variables_do_not_capture_loopback(front, replay):
    proxy, server = front(), front()
    env = {"http_proxy": proxy.origin, "ALL_PROXY": proxy.origin, "no_proxy": ""}
    assert replay(server.url, env=env).status == 0
    assert replay("-x", proxy.origin, "--noproxy", "127.0.0.1", server.url).status == 0
    assert proxy.seen == []


def moved(status, location):
    return lambda r: r.path == "/old" and r.answer(status, [("Location", location)])


@pytest.mark.parametrize("status", [307, 308])
def test_a_redirect_within_the_origin_is_followed(front, replay, status):
    server = front(moved(status, "/mcp"))
    assert replay("-H", "X-Key: kept", server.origin + "/old").status == 0
    assert {headers["X-Key"] for _, headers, _ in server.seen} >= {"kept"}
    assert server.seen[0][2] == server.seen[1][2]


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_other_redirects_are_not_followed(front, replay, status):
    elsewhere = front()
    server = front(moved(status, elsewhere.url if status > 303 else "/mcp"))
    report = replay(server.origin + "/old")
    assert (report.status, "redirects to" in report.text) == (3, True)
    assert elsewhere.seen == []
    assert {path for path, _, _ in server.seen} == {"/old"}


@pytest.mark.parametrize("when", ["1", "Thu, 01 Jan 2015 00:00:00 GMT", "soon"])
def test_retry_after_is_honoured(front, replay, when):
    def limit(request):
        first = len(request.server.seen) == 1
        return first and request.answer(429, [("Retry-After", when)])

    server = front(limit)
    report = replay(server.url)
    assert report.status == 0
    assert server.seen[0][2] == server.seen[1][2]


def test_a_request_is_never_repeated_unseen(front, replay, tmp_path):
    def hang_up_when_reused(request):
        request.close_connection = request.served > 1
        return request.close_connection

    server = front(hang_up_when_reused)
    assert replay("--trace", tmp_path / "trace", server.url).status == 0
    trace = [json.loads(line) for line in (tmp_path / "trace").read_text().splitlines()]
    assert any("reused connection closed" in each["text"] for each in trace)
    sent = [each for each in trace if each["text"].startswith(("POST ", "GET "))]
    assert len(sent) == len(server.seen)


def test_empty_headers_and_large_bodies_go_out_as_they_are(front, replay):
    server = front()
    steps = f'> a tools/list {{"pad": "{"x" * (1 << 21)}"}}\n< a result\n'
    assert replay("-H", "X-Empty:", server.url, steps=steps).status == 0
    assert max(len(body) for _, _, body in server.seen) > 1 << 21
    assert {(h["X-Empty"], h["Expect"]) for _, h, _ in server.seen} >= {("", None)}
    assert not any("Expect" in headers for _, headers, _ in server.seen)


def test_a_server_inherits_no_descriptor(tmp_path):
    with (tmp_path / "ours").open("w") as ours:
        url = f"http://127.0.0.1:{free_port()}/mcp"
        command = ["sh", "-c", "ls /proc/$$/fd; true"]
        report = check(url, "--", *command, pass_fds=[ours.fileno()])
    assert report.json["summary"]["server_stderr"]["text"].split() == ["0", "1", "2"]
