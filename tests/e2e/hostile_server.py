"""A server that misbehaves in one way, in front of the reference server.

hostile_server.py BEHAVIOUR STAGE PORT|stdio REFERENCE [ARG...]

STAGE says which requests meet the behaviour; the reference server gets the rest.
"""

import contextlib
import fcntl
import http.client
import http.server
import itertools
import json
import os
import random
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
import zlib

LIFETIME = 100
FLOOD_PAUSE = float(os.environ.get("FLOOD_PAUSE", "0"))
CHUNK = b"x" * 65536
OPENING = ("server/discover", "initialize", "notifications/initialized")
JSON, SSE = "application/json", "text/event-stream"
BEHAVIOURS = {}


def behaviour(function):
    BEHAVIOURS[function.__name__.replace("_", "-")] = function
    return function


def is_hit(stage, message):
    method = str(message.get("method"))
    params = message.get("params")
    name = params.get("name") if isinstance(params, dict) else None
    return {
        "first": True,
        "opened": method not in OPENING,
        "listed": method not in OPENING and not method.endswith("/list"),
        "lists": method == "tools/list" and "id" in message,
        "calls": method == "tools/call" and str(name).startswith("lookup_"),
    }[stage]


def encode(value):
    return json.dumps(value).encode()


def start_of(message):
    return b'{"jsonrpc":"2.0","id":%s,"result":{"x":' % encode(message.get("id"))


def repeat(peer, chunk, pause=0.0):
    while True:  # until LIFETIME is over
        peer.write(chunk)
        time.sleep(pause)


@behaviour
def silence(peer, message):
    peer.hang()


@behaviour
def never_reads(peer, message):
    time.sleep(LIFETIME)


@behaviour
def dies_mid_message(peer, message):
    peer.begin()
    peer.write(start_of(message))
    os.killpg(0, signal.SIGKILL)


@behaviour
def endless_message(peer, message):
    peer.begin()
    peer.write(start_of(message) + b'"')
    repeat(peer, CHUNK)


@behaviour
def endless_event(peer, message):
    peer.begin(SSE)
    repeat(peer, b"data: " + CHUNK + b"\n")


@behaviour
def endless_comments(peer, message):
    peer.begin(SSE)
    repeat(peer, b": still here\n\n" * 1000, FLOOD_PAUSE)


@behaviour
def endless_head(peer, message):
    peer.write(b"HTTP/1.1 200 OK\r\n")
    repeat(peer, b"X-More: headers\r\n" * 1000)


@behaviour
def endless_continue(peer, message):
    repeat(peer, b"HTTP/1.1 100 Continue\r\n\r\n" * 1000)


@behaviour
def notification_flood(peer, message):
    peer.begin(SSE)
    params = {"level": "info", "data": "x" * 100}
    notice = {"jsonrpc": "2.0", "method": "notifications/message", "params": params}
    repeat(peer, peer.frame(encode(notice)) * 300, FLOOD_PAUSE)


@behaviour
def request_flood(peer, message):
    peer.begin(SSE)
    for number in itertools.count():
        peer.write(peer.frame(b'{"jsonrpc":"2.0","id":%d,"method":"ping"}' % number))


@behaviour
def text_flood(peer, message):
    repeat(peer, b"y\n" * 30000, FLOOD_PAUSE)


@behaviour
def stderr_flood(peer, message):
    while True:
        os.write(2, CHUNK)


@behaviour
def trickle(peer, message):
    peer.begin()
    peer.write(start_of(message) + b'"')
    repeat(peer, b"x", pause=0.2)


@behaviour
def endless_pages(peer, message):
    def more(result):
        cursor = os.urandom(8).hex()
        tool = {"name": cursor, "description": "d", "inputSchema": {"type": "object"}}
        result.update(tools=[tool], nextCursor=cursor)

    if isinstance(message.get("params"), dict):
        message["params"].pop("cursor", None)
    peer.body = encode(message) + b"\n"
    peer.forward(message, more)


@behaviour
def deep(peer, message):
    peer.begin()
    peer.write(start_of(message) + b"[" * 500000 + b"]" * 500000 + b"}}\n")


@behaviour
def wide(peer, message):
    peer.begin()
    peer.write(start_of(message) + b"[" + b"0," * 4000000 + b"0]}}\n")


@behaviour
def junk(peer, message):
    peer.write(random.Random(1).randbytes(100000))


@behaviour
def junk_body(peer, message):
    peer.begin()
    junk(peer, message)


@behaviour
def reset(peer, message):
    linger = struct.pack("ii", 1, 0)
    peer.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
    peer.rfile.close()
    peer.connection.close()


@behaviour
def closes_stdout(peer, message):
    os.close(1)
    time.sleep(LIFETIME)


@behaviour
def gzip_bomb(peer, message):
    peer.begin(headers={"Content-Encoding": "gzip"})
    packer = zlib.compressobj(wbits=31)
    peer.write(
        packer.compress(start_of(message) + b'"') + packer.flush(zlib.Z_FULL_FLUSH)
    )
    megabyte = packer.compress(CHUNK * 16) + packer.flush(zlib.Z_FULL_FLUSH)
    peer.write(megabyte * 4096)


@behaviour
def redirect(peer, message):
    peer.begin(status=307, headers={"Location": os.environ["ELSEWHERE"]})


@behaviour
def redirect_loop(peer, message):
    peer.begin(status=308, headers={"Location": "/mcp"})


for code in (401, 429, 500, 502):
    BEHAVIOURS[str(code)] = lambda peer, _, code=code: peer.begin("text/html", code)


@behaviour
def long_retry_after(peer, message):
    peer.begin(status=429, headers={"Retry-After": "3600"})


def leave_grandchild():
    """It holds our pipes, leaves our process group and ignores SIGTERM."""
    script = f"trap '' TERM HUP; sleep {LIFETIME} & sleep {LIFETIME}"
    subprocess.Popen(["sh", "-c", script], start_new_session=True)


@behaviour
def exits_leaving_grandchild(peer, message):
    leave_grandchild()
    os._exit(7)


def with_text(text):
    return lambda result: result.update(content=[{"type": "text", "text": text}])


@behaviour
def large_result(peer, message):
    peer.forward(message, with_text("x" * 50_000_000))


@behaviour
def large_list(peer, message):
    def grow(result):
        pattern = next(t for t in result["tools"] if t["name"].startswith("lookup_"))
        pattern = {**pattern, "annotations": {}}
        result["tools"] += [{**pattern, "name": f"more_{i}"} for i in range(10000)]

    peer.forward(message, grow)


@behaviour
def deep_result(peer, message):
    nested = json.loads("[" * 600 + "]" * 600)
    peer.forward(message, lambda result: result.update(extra=nested, content=7))


@behaviour
def slow(peer, message):
    time.sleep(float(os.environ["SLOW_SECONDS"]))
    peer.forward(message)


@behaviour
def too_slow(peer, message):
    time.sleep(float(os.environ["SLOW_SECONDS"]) * 2)
    peer.forward(message)


@behaviour
def none(peer, message):
    peer.forward(message)


@behaviour
def echo(peer, message):
    """Says what it was given, and ECHO, wherever it can, at every distance from a cut."""
    given = [os.environ.get("API_TOKEN", ""), *peer.credentials(), os.environ["ECHO"]]
    text = " ".join(given).replace("<NUL>", "\0")
    os.write(2, (text + "\n").encode() * 40)
    tools = [{"name": "n" * pad + text, "inputSchema": text} for pad in (74, 0)]

    def spoil(result):
        info = {"name": text, "version": text}
        result.update(serverInfo=info, tools=tools, resultType=text, nextCursor=7)
        result["_meta"] = {"io.modelcontextprotocol/serverInfo": info, text: 1}

    if message.get("method") in (*OPENING, "tools/list"):
        peer.forward(message, spoil)
        return
    error = {"code": 1, "message": "e" * 114 + text}
    peer.begin(headers={"X-Echo": " ".join(peer.credentials())})
    peer.write(encode({"jsonrpc": "2.0", "id": message.get("id"), "error": error}))
    peer.write(b"\n" + text.encode() + b"\n")


@behaviour
def echo_and_exit(peer, message):
    echo(peer, {})
    os.killpg(0, signal.SIGKILL)


def parse(data):
    with contextlib.suppress(ValueError):
        message = json.loads(data)
        if isinstance(message, dict):
            return message
    return {}


def changed(data, change):
    reply = parse(data)
    if change and "result" in reply:
        change(reply["result"])
        return encode(reply)
    return data


class Pipe:
    def __init__(self, command):
        self.inner = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        self.changes = {}
        self.lock = threading.Lock()
        self.body = b""

    def begin(self, *_, **__):
        pass

    def hang(self):
        pass

    def credentials(self):
        return []

    def frame(self, data):
        return data + b"\n"

    def write(self, data):
        with self.lock:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()

    def forward(self, message, change=None):
        self.changes[encode(message.get("id"))] = change
        self.inner.stdin.write(self.body)

    def relay(self):
        for line in open(self.inner.stdout.fileno(), "rb", closefd=False):  # noqa: SIM115
            change = self.changes.pop(encode(parse(line).get("id")), None)
            self.write(changed(line[:-1], change) + b"\n")

    def serve(self, act):
        relay = threading.Thread(target=self.relay)
        relay.start()
        for self.body in sys.stdin.buffer:
            act(self, parse(self.body))
        self.inner.stdin.close()
        relay.join()


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def credentials(self):
        return [self.headers.get(name, "") for name in ("Authorization", "X-Key")]

    def hang(self):
        self.rfile.read(1)

    def begin(self, kind=JSON, status=200, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **(headers or {})}.items():
            self.send_header(name, value)
        self.send_header("Connection", "close")
        self.end_headers()

    def frame(self, data):
        return b"data: " + data + b"\n\n"

    def write(self, data):
        self.wfile.write(data)

    def forward(self, message, change=None):
        body = self.body
        inner = http.client.HTTPConnection(self.server.inner)
        inner.putrequest(self.command, self.path, True, True)
        for name, value in self.headers.items():
            if name == "Host" or name == "Origin":
                value = value.replace(self.server.outer, self.server.inner)
            inner.putheader(name, len(body) if name == "Content-Length" else value)
        inner.endheaders(body)
        with contextlib.closing(inner), inner.getresponse() as reply:
            self.send_response_only(reply.status)
            for name, value in reply.getheaders():
                if name not in ("Content-Length", "Transfer-Encoding", "Connection"):
                    self.send_header(name, value)
            if self.protocol_version == "HTTP/1.1":
                data = changed(reply.read(), change)
                self.send_header("Server", self.version_string())
                self.send_header("Content-Length", len(data))
                self.end_headers()
                self.write(data)
                return
            self.end_headers()
            for line in reply:
                prefix = b"data: " if line.startswith(b"data: ") else b""
                data = changed(line[len(prefix) :], change)
                ending = b"\n" if prefix and not data.endswith(b"\n") else b""
                self.write(prefix + data + ending)

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.act(self, parse(self.body))

    def do_GET(self):
        if isinstance(self.server, http.server.ThreadingHTTPServer):
            self.do_POST()
        else:
            self.begin(status=405)

    do_DELETE = do_POST


def serve_http(port, command, act, traits):
    inner = subprocess.Popen([*command, "--http", "0"], stdout=subprocess.PIPE)
    address = inner.stdout.readline().decode().split("/")[2]
    kind = http.server.ThreadingHTTPServer
    kind.request_queue_size = 128
    kind = http.server.HTTPServer if "single-threaded" in traits else kind
    if "keep-alive" in traits:
        Handler.protocol_version = "HTTP/1.1"
        Handler.disable_nagle_algorithm = True
    server = kind(("127.0.0.1", port), Handler)
    server.inner, server.outer, server.act = address, f"127.0.0.1:{port}", act
    server.handle_error = lambda *_: None
    server.serve_forever()


def drop_tools_that_ask(result):
    """A server with one thread could never hear the client's answer."""
    result["tools"] = [t for t in result["tools"] if t["name"].startswith("lookup_")]


def main(name, stage, port, *command):
    signal.alarm(LIFETIME)
    name, *traits = name.split("+")
    if "stubborn" in traits:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        leave_grandchild()
    if "noisy" in traits:
        threading.Thread(target=stderr_flood, args=(None, None), daemon=True).start()
    if "locked" in traits:
        fcntl.flock(os.open(".", os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)

    def act(peer, message):
        if "single-threaded" in traits and message.get("method") == "tools/list":
            peer.forward(message, drop_tools_that_ask)
            return
        (BEHAVIOURS[name] if is_hit(stage, message) else none)(peer, message)

    if port == "stdio":
        Pipe(command).serve(act)
    else:
        serve_http(int(port), command, act, traits)
    time.sleep(LIFETIME if "stubborn" in traits else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
