"""--server-config, with files as the clients write them."""

import json

import pytest
from harness import SERVER, TOKENS, check, mcpassay, serving

QUICK = ("--only", "jsonrpc.*")
# Writes down how it was started, and is no server.
RECORDER = ["-c", 'pwd >"$OUT"; printf "%s\\n" "$@" "A=$A" "B=$B" "C=$C" >>"$OUT"', "-"]


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def started(tmp_path, path, *options, **env):
    out = tmp_path / "out"
    done = mcpassay(
        "check", "--server-config", path, *options, env={"OUT": str(out), **env}
    )
    assert done.returncode == 3, done.stderr
    return out.read_text().splitlines()


ENTRY = {"command": SERVER, "args": ["--era", "modern"]}


@pytest.mark.parametrize(
    "content",
    [
        {"mcpServers": {"a": ENTRY}},
        {"servers": {"a": {"type": "stdio", **ENTRY}}, "inputs": []},
        {"editor.tabSize": 2, "mcp": {"servers": {"a": ENTRY}}},
        {"mcpServers": {"old": {"command": "x", "disabled": True}, "a": ENTRY}},
        {"mcp": {"a": {"type": "local", "command": [SERVER, "--era", "modern"]}}},
        {"a": {"command": f"{SERVER} --era modern"}},
        '\ufeff// mine\r\n{"servers": {/* c */ "a": ' + json.dumps(ENTRY) + ",},}\r\n",
    ],
    ids=["claude", "vscode", "settings", "disabled", "array", "bare", "jsonc"],
)
def test_the_shapes_that_clients_write(tmp_path, content):
    report = check("--server-config", write(tmp_path / "mcp.json", content), *QUICK)
    assert report.status == 0, report.text
    assert {each["revision"] for each in report.json["results"]} == {"2026-07-28"}


def test_variables_and_who_wins(tmp_path):
    write(
        tmp_path / ".env",
        "\ufeff# c\r\nexport A = 'from file' # c\r\nB=file\r\n\r\nC=\"two\\nlines\"\r\n",
    )
    references = "${X} ${env:X} ${NOPE:-else} ${workspaceFolder}/s ${userHome} ${input:my-dir} ${B}"
    entry = {
        "command": "sh",
        "args": [*RECORDER, *references.split(), 8080],
        "env": {"B": "entry ${X}"},
        "envFile": "${workspaceFolder}/.env",
    }
    path = write(
        tmp_path / ".vscode/mcp.json",
        {"inputs": [{"id": "my-dir"}], "servers": {"a": entry, "b": ENTRY}},
    )
    env = {"X": "x", "HOME": "/home/someone", "MCP_INPUT_MY_DIR": "asked"}
    assert started(tmp_path, path, "--server", "A", **env) == [
        *(str(tmp_path), "x", "x", "else", f"{tmp_path}/s", "/home/someone", "asked"),
        *("entry x", "8080", "A=from file", "B=entry x", "C=two", "lines"),
    ]
    options = ["--server", "a", "--env", "A=1", "--env", "B=2", "--cwd", "/"]
    lines = started(tmp_path, path, *options, **env)
    assert (lines[0], lines[-4:-2]) == ("/", ["A=1", "B=2"])


def test_headers_and_the_command_line_wins(tmp_path):
    token = next(iter(TOKENS))
    with serving(SERVER, "--http", 0, "--auth") as url:
        headers = {"authorization": "Bearer ${input:token}"}
        path = write(
            tmp_path / "mcp.json",
            {"servers": {"a": {"type": "http", "url": url, "headers": headers}}},
        )
        options = ["--server-config", path, *QUICK]
        asked = check(*options, env={"MCP_INPUT_TOKEN": TOKENS[token]})
        assert asked.status == 0, asked.text
        assert check(*options, env={"MCP_INPUT_TOKEN": "wrong-one"}).status == 3
        assert check(*options, "--bearer-env", token).status == 0


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ('{"command": "x",\n"args": "-y"}', 'line 3: "args" must be an array'),
        ('{"command":\n"${NOPE}"}', "line 3: the variable NOPE is not set"),
        ('{"command": "${input:api-key}"}', "set the variable MCP_INPUT_API_KEY"),
        ('{"command": "${command:pick}"}', "only an editor"),
        ('{"command": "x" "args": []}', "line 2: "),
        ('{"command": ""}', "is empty"),
        ('{"command": "x", "args": [{}]}', "expected a string"),
        ('{"command": "x", "envFile": "none"}', "none: No such file"),
        ('{"command": "x", "envFile": "mcp.json"}', "line 1: expected NAME=VALUE"),
        ('{"type": "ws", "url": "ws://127.0.0.1"}', 'the type "ws"'),
        ('{"type": "http", "command": "x"}', 'needs a "url"'),
        ('{"url": "127.0.0.1/mcp"}', "not a valid http"),
        ("{}", 'either a "command" or a "url"'),
        ('{"command": "x"}, "b": {"command": "y"}', "--server NAME: a, b"),
    ],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, entry, complaint):
    path = write(tmp_path / "mcp.json", '{"mcpServers":\n{"a": ' + entry + "}}")
    done = mcpassay("check", "--server-config", path)
    assert done.returncode == 2
    assert f"{path}: line " in done.stderr
    assert complaint in done.stderr


def test_no_secret_of_the_file_is_shown(tmp_path):
    secrets = [
        "plain words here",
        "Zq81xK3mVb7Lw0pR",
        "from-the-envfile",
        "typed-at-prompt",
        "argument-value",
    ]
    write(tmp_path / ".env", f"DB_PASSWORD={secrets[2]}")
    script = 'echo "$API_KEY $TENANT $DB_PASSWORD $*" | tee /dev/stderr'
    entry = {
        "command": "sh",
        "args": ["-c", script, "-", "${input:x}", "--token", secrets[4]],
        "env": {"API_KEY": secrets[0], "TENANT": secrets[1]},
        "envFile": ".env",
    }
    content = {"inputs": [{"id": "x", "password": True}], "servers": {"a": entry}}
    path = write(tmp_path / "mcp.json", content)
    report = check("--server-config", path, env={"MCP_INPUT_X": secrets[3]})
    shown = report.text + json.dumps(report.json)
    assert "${API_KEY}" in shown
    assert [each for each in secrets if each[:8] in shown] == []
