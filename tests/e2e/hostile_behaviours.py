"""The ways in which hostile_server.py misbehaves. Each takes a peer and the message that came."""

import itertools
import json
import os
import random
import signal
import socket
import struct
import subprocess
import threading
import time
import zlib

from hostile_peers import SSE, encode

LIFETIME = 100
FLOOD_PAUSE = float(os.environ.get("FLOOD_PAUSE", "0"))
CHUNK = b"x" * 65536
OPENING = ("server/discover", "initialize", "notifications/initialized")
BEHAVIOURS = {}
HELD_SINCE, GIVEN_UP = [], threading.Event()


def behaviour(function):
    BEHAVIOURS[function.__name__.replace("_", "-")] = function
    return function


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
        if number % 5000 == 4999:
            time.sleep(FLOOD_PAUSE)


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


for code in (401, 404, 429, 500, 502):
    BEHAVIOURS[str(code)] = lambda peer, _, code=code: peer.begin("text/html", code)


@behaviour
def long_retry_after(peer, message):
    peer.begin(status=429, headers={"Retry-After": "3600"})


@behaviour
def no_endpoint(peer, message):
    peer.begin(SSE)
    peer.hang()


@behaviour
def empty_stream(peer, message):
    peer.begin(SSE)


def endpoint_event(reference):
    return f"event: endpoint\ndata: {reference}\n\n".encode()


def name_endpoint(peer, reference):
    peer.begin(SSE)
    peer.write(endpoint_event(reference))
    peer.hang()


@behaviour
def foreign_endpoint(peer, message):
    name_endpoint(peer, os.environ["ELSEWHERE"])


@behaviour
def foreign_endpoint_without_scheme(peer, message):
    name_endpoint(peer, os.environ["ELSEWHERE"].removeprefix("http:"))


@behaviour
def foreign_endpoint_behind_login(peer, message):
    """The server's own address stands first, but as a user's name and password."""
    own = f"//{peer.server.outer}@"
    name_endpoint(peer, os.environ["ELSEWHERE"].replace("//", own))


@behaviour
def second_endpoint(peer, message):
    with peer.stream.lock:
        peer.stream.write(endpoint_event(os.environ["ELSEWHERE"]))
    peer.forward(message)


@behaviour
def dead_endpoint(peer, message):
    name_endpoint(peer, "/nowhere")


@behaviour
def closes_stream(peer, message):
    peer.begin()
    peer.write(start_of(message))
    peer.end_stream()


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
def late_once(peer, message):
    """Answers the first request for an unknown method just after a --timeout of 2 has run out."""
    if not HELD_SINCE and "no-such" in str(message.get("method")):
        HELD_SINCE.append(time.monotonic())
        GIVEN_UP.wait(LIFETIME)
    elif (
        HELD_SINCE and time.monotonic() > HELD_SINCE[0] + 1.9 and not GIVEN_UP.is_set()
    ):
        GIVEN_UP.set()
        time.sleep(0.3)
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
