"""Drives a server with the Python SDK's client, and exits 1 if the SDK rejects anything.

Usage: client.py modern|legacy URL, or client.py modern|legacy COMMAND [ARG...]
"""

import logging
import sys

import anyio
from mcp import Client, StdioServerParameters, types

SAMPLES = {"string": "example", "number": 1, "integer": 1, "boolean": True, "array": []}
MAX_PAGES = 100


class Tally(logging.Handler):
    """Counts steps and rejections. The SDK only logs some of what it rejects."""

    def __init__(self):
        super().__init__(logging.WARNING)
        self.steps = 0
        self.rejections = []

    def emit(self, record):
        self.rejections.append(self.format(record))

    async def step(self, what, action):
        self.steps += 1
        try:
            await action
        except Exception as error:
            # In 2025-11-25 this error is a proper answer: visit a URL first.
            if getattr(error, "code", None) != types.URL_ELICITATION_REQUIRED:
                logging.getLogger(__name__).exception(what)


async def elicit(_context, params):
    if params.mode == "url":
        return types.ElicitResult(action="accept")

    def sample(field):
        choices = field.get("enum") or [one["const"] for one in field.get("oneOf", [])]
        return field.get("default", choices[0] if choices else SAMPLES[field["type"]])

    fields = params.requested_schema["properties"]
    content = {name: sample(field) for name, field in fields.items()}
    return types.ElicitResult(action="accept", content=content)


async def complete(_context, _params):
    content = types.TextContent(type="text", text=SAMPLES["string"])
    return types.CreateMessageResult(role="assistant", model="none", content=content)


async def list_roots(_context):
    return types.ListRootsResult(roots=[])


async def ignore_progress(_progress, _total, _message):
    """Passing a callback makes the SDK ask for progress and parse it."""


async def list_all(method, member):
    items, cursor = [], None
    for _ in range(MAX_PAGES):
        page = await method(cursor=cursor)
        items += getattr(page, member)
        cursor = page.next_cursor
        if cursor is None:
            return items
    raise RuntimeError(f"more than {MAX_PAGES} pages of {member}")


async def drive_tools(client, tally):
    for tool in await list_all(client.list_tools, "tools"):
        read_only = tool.annotations and tool.annotations.read_only_hint
        if read_only and not tool.input_schema.get("required"):
            call = client.call_tool(tool.name, {}, progress_callback=ignore_progress)
            await tally.step(f"tools/call {tool.name}", call)


async def drive_resources(client, tally):
    for resource in await list_all(client.list_resources, "resources"):
        read = client.read_resource(resource.uri)
        await tally.step(f"resources/read {resource.uri}", read)
    templates = list_all(client.list_resource_templates, "resource_templates")
    await tally.step("resources/templates/list", templates)


async def drive_prompts(client, tally):
    for prompt in await list_all(client.list_prompts, "prompts"):
        values = {each.name: SAMPLES["string"] for each in prompt.arguments or []}
        get = client.get_prompt(prompt.name, values)
        await tally.step(f"prompts/get {prompt.name}", get)


async def main(era, target, *args):
    tally = Tally()
    logging.getLogger().addHandler(tally)
    if not target.startswith("http://"):
        target = StdioServerParameters(command=target, args=list(args))
    drivers = {
        "tools": drive_tools,
        "resources": drive_resources,
        "prompts": drive_prompts,
    }
    # A pinned modern version would skip server/discover, so negotiate and compare.
    async with Client(
        target,
        mode="auto" if era == "modern" else "legacy",
        read_timeout_seconds=20,
        log_level="debug",
        elicitation_callback=elicit,
        sampling_callback=complete,
        sampling_capabilities=types.SamplingCapability(tools={}),
        list_roots_callback=list_roots,
    ) as client:
        if era == "modern" and client.protocol_version != "2026-07-28":
            tally.rejections.append(f"fell back to {client.protocol_version}")
        for feature, drive in drivers.items():
            if getattr(client.server_capabilities, feature) is not None:
                await tally.step(f"{feature}/list", drive(client, tally))
        print(f"{client.protocol_version}: {tally.steps} steps")
    return "\n".join(tally.rejections) or 0


if __name__ == "__main__":
    sys.exit(anyio.run(main, *sys.argv[1:]))
