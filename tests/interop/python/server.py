"""An ordinary server on the Python SDK. Usage: server.py stdio | http PORT | sse PORT"""

import sys
from typing import Annotated

import anyio
from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

READ_ONLY = ToolAnnotations(read_only_hint=True)
server = MCPServer("interop-python", version="1.0.0")
notes = {"today": "Nothing yet."}


class Sum(BaseModel):
    sum: float


class Person(BaseModel):
    name: str


@server.tool(annotations=READ_ONLY)
def echo(text: str) -> str:
    """Repeat a text"""
    return text


@server.tool(annotations=READ_ONLY)
def add(a: float, b: float) -> Sum:
    """Add two numbers"""
    return Sum(sum=a + b)


@server.tool(annotations=READ_ONLY)
def forecast(
    region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})],
) -> str:
    """Tell the weather in a region"""
    return f"Sunny in {region}"


@server.tool(annotations=READ_ONLY)
async def count(ctx: Context, steps: Annotated[int, Field(ge=1, le=50)] = 3) -> str:
    """Count, and report each step"""
    await ctx.info(f"Counting to {steps}")
    for step in range(1, steps + 1):
        await anyio.sleep(0.01)
        await ctx.report_progress(step, steps)
    return f"Counted to {steps}"


def ask_name() -> Elicit[Person]:
    return Elicit("What is your name?", Person)


@server.tool(annotations=READ_ONLY)
def greet(who: Annotated[Person, Resolve(ask_name)]) -> str:
    """Ask for a name and greet it"""
    return f"Hello, {who.name}"


@server.tool()
async def save_note(text: str, ctx: Context) -> str:
    """Replace today's note"""
    notes["today"] = text
    await ctx.notify_resource_updated("notes://today")
    return "Saved"


@server.resource("notes://today", mime_type="text/plain")
def today() -> str:
    """Today's note"""
    return notes["today"]


@server.resource("notes://topics/{topic}", mime_type="text/plain")
def topic_notes(topic: str) -> str:
    """The notes on a topic"""
    return f"No notes on {topic}"


@server.prompt()
def review(code: str) -> str:
    """Ask for a code review"""
    return f"Review this code: {code}"


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["http", port]:
            server.run("streamable-http", host="127.0.0.1", port=int(port))
        case ["sse", port]:
            server.run("sse", host="127.0.0.1", port=int(port))
        case _:
            server.run()
