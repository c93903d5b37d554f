"""The client as a behaviour sees it, on each transport: write to it, or forward its message."""

import contextlib
import http.client
import http.server
import json
import socket
import subprocess
import sys
import threading

JSON, SSE = "application/json", "text/event-stream"


def encode(value):
    return json.dumps(value).encode()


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
            self.relay(reply, change)

    def relay(self, reply, change):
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


class OldHandler(Handler):
    """HTTP+SSE: what answers a POST goes on the stream that named its path."""

    stream = None

    def do_GET(self):
        self.body, self.changes, self.lock = b"", {}, threading.RLock()
        self.server.act(self, {"method": "GET"})

    def do_POST(self):
        self.stream = self.server.streams.get(self.path)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.stream:
            super().forward({})
            return
        with contextlib.ExitStack() as self.turn:
            self.server.act(self, parse(self.body))

    def hang(self):
        if self.stream:
            super().begin(status=202)
        else:
            super().hang()

    def begin(self, kind=JSON, status=200, headers=None):
        if not self.stream or status != 200:
            super().begin(kind, status, headers)
            return
        super().begin(status=202, headers={"Content-Length": 0})
        self.turn.enter_context(self.stream.lock)
        self.write = self.stream.write
        self.turn.callback(self.write, b"\n\n")
        self.write(b"data: " if kind == JSON else b"")

    def end_stream(self):
        self.stream.connection.shutdown(socket.SHUT_WR)

    def forward(self, message, change=None):
        if self.stream and "method" in message:
            self.stream.changes[encode(message.get("id"))] = change
        super().forward(message)

    def relay(self, reply, change):
        if self.command != "GET":
            self.write(reply.read())
            return
        event = b""
        for line in reply:
            event += self.changed_line(line)
            if line == b"\n":
                with self.lock:
                    self.write(event)
                event = b""

    def changed_line(self, line):
        if not line.startswith(b"data: "):
            return line
        data = line[6:].strip()
        if data.startswith(b"/"):
            self.server.streams[data.decode()] = self
        change = self.changes.pop(encode(parse(data).get("id")), None)
        return b"data: " + changed(data, change) + b"\n"
