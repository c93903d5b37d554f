"""A small legacy stdio server for the tests, mostly those of `fuzz`. Its arguments name its habits."""

import json
import os
import select
import sys
import time

HABITS = sys.argv[1:]
SERVED = set()
if "remembers" in HABITS:
    time.sleep(0.3)  # so that a start is worth saving


def tool(name, properties, **hints):
    schema = {"type": "object", "properties": properties}
    return {"name": name, "inputSchema": schema, "annotations": hints}


TOOLS = [
    tool("echo", {"text": {"type": "string"}}, readOnlyHint=True),
    tool("search_web", {}, readOnlyHint=True, openWorldHint=True),
]
if "sleeps" in HABITS:
    TOOLS.append(tool("nap", {"seconds": {"type": "integer"}}, readOnlyHint=True))


def call(name, arguments):
    if name == "search_web":
        sys.exit("the open-world tool ran")
    if name == "nap" and arguments.get("seconds"):
        time.sleep(30)
    if "hangs" in HABITS and arguments.get("text") == "":
        time.sleep(30)
    if "leaks" in HABITS and arguments.get("text") == "":
        sys.exit(f"\x1b[31mbad token {os.environ['API_TOKEN']}\ncase injected")
    text = f"{arguments.get('text')!a} {os.environ.get('API_TOKEN')}"
    return {"content": [{"type": "text", "text": text}]}


def has_more_input():
    return bool(select.select([0], [], [], 0)[0])


def input_has_ended():
    poller = select.poll()
    poller.register(0, select.POLLHUP)
    return bool(poller.poll(20))


def serve(request):
    method, params = request["method"], request.get("params", {})
    if "remembers" in HABITS and method == "ping" and "tools/call" in SERVED:
        SERVED.add("armed")
    if method == "logging/setLevel" and "armed" in SERVED:
        sys.exit("stale handler")
    if "racy" in HABITS and method == "tools/call" and has_more_input():
        sys.exit("the handler is busy")
    SERVED.add(method)
    if method == "initialize":
        return {
            "protocolVersion": "2025-11-25",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "small", "version": "1"},
        }
    if method == "tools/call":
        return call(params["name"], params.get("arguments", {}))
    return {"ping": {}, "tools/list": {"tools": TOOLS}}[method]


# Unbuffered, what follows a line stays in the pipe.
for line in sys.stdin.buffer.raw if "racy" in HABITS else sys.stdin.buffer:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        if "fragile" in HABITS:
            sys.exit("unreadable input")
        continue
    if isinstance(message, dict) and type(message.get("id")) in (int, str):
        try:
            reply = {"result": serve(message)}
        except (KeyError, TypeError, AttributeError, RecursionError):
            reply = {"error": {"code": -32601, "message": "Cannot serve this"}}
        if "gives-up" in HABITS and "result" in reply and input_has_ended():
            reply = {"error": {"code": -32000, "message": "Connection closed"}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
