"""An ordinary server on FastMCP. Usage: server.py stdio | http PORT | sse PORT"""

import asyncio
import sys
from dataclasses import dataclass
from typing import Annotated

import fastmcp
from fastmcp import Context, FastMCP
from mcp import types
from pydantic import Field

# The start-up banner would ask the package index for a newer version.
fastmcp.settings.check_for_updates = "off"

app = FastMCP("interop-fastmcp", version="1.0.0")
read_only_tool = app.tool(annotations={"readOnlyHint": True})
Region = Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})]
Steps = Annotated[int, Field(ge=1, le=50)]
saved = ["Nothing yet."]


@dataclass
class Total:
    sum: float


@read_only_tool
def echo(text: str) -> str:
    """Repeat a text"""
    return text


@read_only_tool
def add(a: float, b: float) -> Total:
    """Add two numbers"""
    return Total(a + b)


@read_only_tool
def forecast(region: Region) -> str:
    """Tell the weather in a region"""
    return f"Sunny in {region}"


@read_only_tool
async def count(ctx: Context, steps: Steps = 3) -> str:
    """Count, and report each step"""
    await ctx.info("Counting")
    for done in range(steps):
        await asyncio.sleep(0.01)
        await ctx.report_progress(progress=done + 1, total=steps)
    return f"Counted to {steps}"


@read_only_tool
async def greet(ctx: Context) -> str | types.InputRequiredResult:
    """Ask for a name and greet it"""
    question = "What is your name?"
    # FastMCP has one way to ask for each era.
    if ctx.request_context.protocol_version < "2026-07-28":
        reply = await ctx.elicit(question, str)
        return f"Hello, {reply.data if reply.action == 'accept' else 'stranger'}"
    if answer := (ctx.input_responses or {}).get("who"):
        return f"Hello, {(answer.content or {}).get('name', 'stranger')}"
    schema = {"type": "object", "properties": {"name": {"type": "string"}}}
    form = types.ElicitRequestFormParams(message=question, requested_schema=schema)
    who = types.ElicitRequest(params=form)
    return types.InputRequiredResult(input_requests={"who": who})


@app.tool
def save_note(text: str) -> str:
    """Replace today's note"""
    saved[0] = text
    return "Saved"


@app.resource("notes://today")
def today() -> str:
    """Today's note"""
    return saved[0]


@app.resource("notes://topics/{topic}")
def topic_notes(topic: str) -> str:
    """The notes on a topic"""
    return f"No notes on {topic}"


@app.prompt
def review(code: str) -> str:
    """Ask for a code review"""
    return f"Review this code: {code}"


if __name__ == "__main__":
    if sys.argv[1] == "stdio":
        app.run()
    else:
        app.run(transport=sys.argv[1], host="127.0.0.1", port=int(sys.argv[2]))
