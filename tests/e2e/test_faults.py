"""Every fault of the reference server draws its verdict under its own rule, and no other failure."""

import contextlib
import json
import subprocess

import pytest
from harness import (
    AUTH_CONFIG,
    CONFIG,
    SERVER,
    check,
    hosted,
    mcpassay,
    reference,
    serving,
)

FAULTS = json.loads(subprocess.check_output([SERVER, "--list-faults"]))
# Loopback is the only interface there, whatever address the server binds.
OWN_ADDRESS = "192.0.2.1"
OWN_NETWORK = [
    "unshare",
    "--net",
    "--map-root-user",
    "sh",
    "-c",
    f'ip link set lo up && ip address add {OWN_ADDRESS} dev lo && exec "$@"',
    "-",
]


def run(fault, tmp_path):
    server = [*fault["server"], "--fault", fault["name"]]
    options = ["--timeout", "2", *fault["check"]]
    if fault["config"]:
        options += ["--config", AUTH_CONFIG if "--auth" in server else CONFIG]
    extra = {"env": {"MCPASSAY_SERVER_LOCK": str(tmp_path / "lock")}}
    if fault["namespace"]:
        if subprocess.run([*OWN_NETWORK, "true"], check=False).returncode:
            pytest.skip("needs a network namespace")
        host = "127.0.0.1" if fault["rule"] == "advice.http.bind" else OWN_ADDRESS
        options += ["--noproxy", "*", *hosted(server, host)]
        return check(*options, prefix=OWN_NETWORK, **extra)
    if "--http" in server and (fault["rule"] or "").startswith("advice.shutdown"):
        return check(*options, *hosted(server), **extra)
    with contextlib.ExitStack() as stack:
        if "{replica}" in options:
            options[options.index("{replica}")] = stack.enter_context(
                serving(SERVER, *server)
            )
        return check(*options, *stack.enter_context(reference(*server)), **extra)


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault["name"])
def test_fault(fault, tmp_path):
    report = run(fault, tmp_path)
    if fault["verdict"] == "untested":
        assert (report.status, report.having("fail")) == (3, set()), report.text
        return
    if fault["rule"]:
        assert report.result(fault["rule"])["verdict"] == fault["verdict"], report.text
    others = {fault["rule"], *fault.get("also", [])}
    assert report.having("fail") <= others, report.text
    if fault["verdict"] in ("pass", "note"):
        assert report.having("warn") <= others, report.text
    if not fault.get("also") and not report.json["summary"].get("locked_out"):
        assert report.status == (fault["verdict"] == "fail"), report.text


# Tasks that take turns run on sessions of their own there.
TURN_TAKING = [
    "advice.stdio.invalid-input-exits",
    "jsonrpc.parse-error",
    "jsonrpc.request.id-types/zero",
    "logging.level-threshold/legacy",
    "logging.only-when-asked",
    "odd/five-sse-clients",
    "odd/legacy-unless-opened-as-modern",
    "odd/one-sse-client/newest",
    "odd/single-instance",
    "subscriptions.ack.first",
]


@pytest.mark.parametrize("name", TURN_TAKING)
def test_fault_of_a_distant_server(name, tmp_path):
    fault = next(each for each in FAULTS if each["name"] == name)
    test_fault(fault | {"server": [*fault["server"], "--delay", "35"]}, tmp_path)


def test_every_checked_rule_has_a_fault():
    rules = json.loads(mcpassay("list", "--json").stdout)
    tripped = {fault["rule"] for fault in FAULTS if fault["verdict"] != "pass"}
    assert {rule["id"] for rule in rules if rule["checked"]} - tripped == set()
