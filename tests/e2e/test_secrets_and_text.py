"""What a server echoes stays secret, what it says stays text, and printed commands work."""

import json
import re
import subprocess

import pytest
from harness import (
    SERVER,
    TOKENS,
    check,
    environment,
    mcpassay,
    read_reports,
    reference,
)

from rig.hostile import Case
from rig.programs import report_options

BEARER, KEY, VARIABLE, QUERY = (
    "Zq81xK3mVb7Lw0pRt5Yc",
    "k9Hd2Wn6Js4Gf8Ux1Ae3",
    "v7Tb5Qe0Ni2Oy9Mz6Dl4",
    "p3Rw8Cg1Xk6Fh0Bv5Sj9",
)
MARKUP = (
    "<script>alert(1)</script> ]]> \x1b[2J\x1b]0;t\x07 <NUL> [l](x:y)\n"
    "::error::forged\r::stop-commands::x"
)


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("behaviour", ["echo", "echo-and-exit"])
@pytest.mark.parametrize("stage", ["first", "opened"])
def test_an_echo_leaks_nothing_and_stays_text(tmp_path, transport, behaviour, stage):
    target = Case(behaviour, stage, transport).target()
    options = ["--env", f"API_TOKEN={VARIABLE}", "--trace", tmp_path / "trace"]
    if transport == "http":
        options += ["--bearer-env", "MY_TOKEN", "-H", f"X-Key: {KEY}"]
        target[0] += f"?key={QUERY}"
    done = mcpassay(
        *("check", "--verbose", *options, *report_options(tmp_path), *target),
        env={"MY_TOKEN": BEARER, "ECHO": MARKUP, "GITHUB_ACTIONS": "true"},
    )
    assert done.returncode in (1, 3)
    texts = read_reports(tmp_path)
    texts["terminal"] = done.stdout + done.stderr
    texts["trace"] = (tmp_path / "trace").read_text()
    assert "${API_TOKEN}" in texts["terminal"]
    assert "alert(1)" in texts["terminal"]
    for name, text in texts.items():
        for secret in (BEARER, KEY, VARIABLE, QUERY):
            pieces = [secret[:4], secret[8:14], secret[-5:]]
            assert [each for each in pieces if each in text] == [], name
        assert not re.search("[\0\x07\x1b]", text), name
    assert "<script>alert" not in texts["html"]
    assert not re.search(r"^\s*::(error::forged|stop)", texts["terminal"], re.MULTILINE)
    prose = re.sub(r"(`+).*?\1", "", texts["markdown"], flags=re.DOTALL)
    assert not re.search(r"(?<!\\)(<script|\[l\])", prose)


@pytest.mark.parametrize(
    "words",
    [
        [f"--token={BEARER}"],
        [f"--insecure={BEARER}"],
        [f"-p{BEARER}"],
        ["-H", "X-Key:", BEARER],
        ["-H", "Authorization:Bearer", BEARER],
        ["-H", BEARER],
        ["-H", f"X-Key: {BEARER}\nmore"],
        ["--bearer-env", BEARER],
        ["--env", BEARER],
        ["--cert", f"missing.pem:{BEARER}"],
        [f"ftp://user:{BEARER}@127.0.0.1/"],
    ],
)
def test_usage_errors_repeat_no_credential(words):
    done = mcpassay("check", *words, "http://127.0.0.1:1/mcp")
    assert done.returncode == 2
    assert "mcpassay: " in done.stderr
    assert BEARER[:4] not in done.stdout + done.stderr


@pytest.mark.parametrize("shown", [1, 3, 7])
@pytest.mark.parametrize(
    "line", ["%s", '{"jsonrpc":"2.0","id":null,"error":{"code":1,"message":"%s"}}']
)
def test_a_cut_of_ours_shows_no_start_of_a_secret(line, shown):
    text = line % ("(" * (120 - shown) + "qwertzuiop and more")
    script = 'read -r _; echo "$TEXT"'
    done = mcpassay(
        *("check", "--", "sh", "-c", script),
        env={"TEXT": text, "API_TOKEN": "qwertzuiop"},
    )
    assert "(((" in done.stdout
    assert "((q" not in done.stdout + done.stderr


def paste(command, **env):
    done = subprocess.run(
        ["sh", "-c", command],
        env=environment(**env),
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("era", ["modern", "legacy"])
@pytest.mark.parametrize("transport", [[], ["--http", 0], ["--http", 0, "--auth"]])
def test_the_printed_command_repeats_the_failure(era, transport):
    rule = "jsonrpc.unknown-method"
    token = "MCPASSAY_TOKEN_VALID"
    options = ["--bearer-env", token] if "--auth" in transport else []
    env = {"http_proxy": "http://127.0.0.1:1"}
    with reference("--era", era, "--fault", rule, *transport) as target:
        evidence = check(*options, *target, env=env).result(rule)["evidence"]
        shown = paste(evidence["command"], **env)
    assert TOKENS[token] not in json.dumps(evidence)
    assert ("$session" in evidence["command"]) == (era == "legacy" and transport != [])
    received = [line for line in evidence["wire"] if line["direction"] == "received"]
    assert received[-1]["text"] in shown


def test_the_printed_command_keeps_odd_words(tmp_path):
    rule = "jsonrpc.unknown-method"
    script = f'test "$ODD" = "it\'s \\$x" || exit\n\n\texec \'{SERVER}\' --fault {rule}'
    options = ["--env", "ODD=it's $x", "--cwd", tmp_path]
    evidence = check(*options, "--", "sh", "-c", script).result(rule)["evidence"]
    assert evidence["wire"][-1]["text"] in paste(evidence["command"])
