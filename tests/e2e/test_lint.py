"""`lint` on tool definitions."""

import json

import pytest
from harness import check, mcpassay


def tool(**properties):
    return {
        "name": "query",
        "inputSchema": {"type": "object", "properties": properties},
    }


def lint(document):
    return check("-", command="lint", input=json.dumps(document, indent=1))


GOOD = tool(region={"type": "string", "x-mcp-header": "Region"})


@pytest.mark.parametrize(
    "document",
    [
        GOOD,
        [GOOD],
        {"tools": [GOOD]},
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": [GOOD]}},
    ],
)
def test_every_wrapping_of_a_good_tool_passes(document):
    report = lint(document)
    assert (report.status, report.having("fail", "warn")) == (0, set())
    assert "tools.x-mcp-header.token" in report.having("pass")


@pytest.mark.parametrize(
    ("schema", "rule", "pointer"),
    [
        (
            {"type": "number", "x-mcp-header": "A"},
            "tools.x-mcp-header.primitive",
            "/properties/a",
        ),
        (
            {"type": "string", "x-mcp-header": "A B"},
            "tools.x-mcp-header.token",
            "/properties/a/x-mcp-header",
        ),
        (
            {"items": {"type": "string", "x-mcp-header": "A"}},
            "tools.x-mcp-header.reachable",
            "/a/items/x-mcp-header",
        ),
        ({"type": "text"}, "jsonschema.valid", "/properties/a/type"),
    ],
)
def test_offence_is_named_with_line_and_pointer(schema, rule, pointer):
    report = lint([tool(a=schema)])
    assert (report.status, report.having("fail")) == (1, {rule})
    assert pointer in report.result(rule)["message"]
    assert report.result(rule)["message"].startswith("line ")


def test_a_saved_event_stream_is_read():
    response = json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"tools": [GOOD]}})
    text = f"id: 1\r\ndata:\r\n\r\nevent: message\r\ndata: {response}\r\n"
    report = check("-", command="lint", input=text)
    assert report.status == 0
    assert "tools.x-mcp-header.token" in report.having("pass")


def test_a_dangling_reference_warns_although_other_tools_pass():
    dangling = {**tool(pet={"$ref": "#/components/schemas/Pet"}), "name": "pets"}
    assert lint([GOOD, dangling]).having("fail", "warn") == {"jsonschema.valid"}


def test_repeated_name_warns():
    assert lint([GOOD, GOOD]).having("warn") == {"tools.name.unique"}


@pytest.mark.parametrize(
    ("text", "complaint"), [("[\n{]", "line 2"), ('{"a": 1}', "expected a tools/list")]
)
def test_bad_file(text, complaint):
    done = mcpassay("lint", "-", input=text)
    assert done.returncode == 2
    assert complaint in done.stderr
