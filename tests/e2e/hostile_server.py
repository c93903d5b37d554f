"""A server that misbehaves in one way, in front of the reference server.

hostile_server.py BEHAVIOUR STAGE PORT|stdio REFERENCE [ARG...]

STAGE says which requests meet the behaviour; the reference server gets the rest.
"""

import fcntl
import http.server
import os
import signal
import socketserver
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from hostile_behaviours import (
    BEHAVIOURS,
    LIFETIME,
    OPENING,
    leave_grandchild,
    none,
    stderr_flood,
)
from hostile_peers import Handler, OldHandler, Pipe


def is_hit(stage, message):
    method = str(message.get("method"))
    params = message.get("params")
    name = params.get("name") if isinstance(params, dict) else None
    if method == "GET":  # the stream of HTTP+SSE
        return stage == "stream"
    return {
        "stream": False,
        "first": True,
        "opened": method not in OPENING,
        "listed": method not in OPENING and not method.endswith("/list"),
        "lists": method == "tools/list" and "id" in message,
        "calls": method == "tools/call" and str(name).startswith("lookup_"),
    }[stage]


class PooledServer(http.server.HTTPServer):
    """A connection keeps one of a few threads until the client closes it."""

    request_queue_size = 128
    pool = ThreadPoolExecutor(6)
    serve = socketserver.ThreadingMixIn.process_request_thread

    def process_request(self, request, address):
        self.pool.submit(self.serve, request, address)


def serve_http(port, command, act, traits):
    inner = subprocess.Popen([*command, "--http", "0"], stdout=subprocess.PIPE)
    address = inner.stdout.readline().decode().split("/")[2]
    kind = http.server.ThreadingHTTPServer
    kind.request_queue_size = 128
    kind = http.server.HTTPServer if "single-threaded" in traits else kind
    if "keep-alive" in traits:
        Handler.protocol_version = "HTTP/1.1"
        Handler.disable_nagle_algorithm = True
    kind = PooledServer if "pooled" in traits else kind
    server = kind(("127.0.0.1", port), OldHandler if "--sse" in command else Handler)
    server.inner, server.outer, server.act = address, f"127.0.0.1:{port}", act
    server.streams = {}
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
        if {"single-threaded", "pooled"} & set(traits) and message.get("method") == "tools/list":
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
