"""A run ends by itself, whatever the server does. bench/survive holds it to time and memory."""

import json
import re
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from harness import MCPASSAY, SERVER, environment, mcpassay
from hostile_cases import FORMATS, HOSTILE, LEGAL, Case, report_options, survivors

# Most of these runs only wait, so several go at once.
AT_ONCE = 4
QUICK = [case for case in HOSTILE if case.stage != "listed" or case.statuses == (3,)]


def read_reports(folder):
    """Parses what can be parsed, and gives all five as text."""
    texts = {name: (folder / name).read_text(encoding="utf-8") for name in FORMATS}
    assert json.loads(texts["json"])["format"] == 1
    assert json.loads(texts["sarif"])["version"] == "2.1.0"
    assert ElementTree.fromstring(texts["junit"]).tag == "testsuites"
    assert texts["html"].rstrip().endswith("</html>")
    assert texts["markdown"].strip()
    return texts


def run(case, folder):
    waits = re.search("no answer|not a message", case.cause)
    limits = ["--timeout", 0.5, "--start-timeout", 4] if waits else ["--timeout", 5]
    limits = ["--timeout", 30] if case in LEGAL else limits
    limits = ["--timeout", 1] if case.behaviour == "endless-pages" else limits
    limits += ["--no-call", "lookup_[12]"] * (case.behaviour == "large-result")
    with socket.create_server(("127.0.0.1", 0)) as elsewhere:
        address = f"http://127.0.0.1:{elsewhere.getsockname()[1]}/mcp"
        done = mcpassay(
            *("check", *limits, *report_options(folder), *case.target()),
            env={"ELSEWHERE": address, "SLOW_SECONDS": "0.4", "FLOOD_PAUSE": "0.2"},
            cwd=folder,
        )
        elsewhere.setblocking(False)
        with pytest.raises(BlockingIOError):
            elsewhere.accept()
    return done


@pytest.fixture(scope="module")
def runs(request, tmp_path_factory):
    """Starts the run of each case that was selected."""
    with ThreadPoolExecutor(AT_ONCE) as pool:
        started = {}
        for item in request.session.items:
            if getattr(item, "function", None) is test_ends_as_it_should:
                case, folder = (
                    item.callspec.params["case"],
                    tmp_path_factory.mktemp("s"),
                )
                started[str(case)] = folder, pool.submit(run, case, folder)
        yield started
        pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize("case", QUICK + LEGAL, ids=str)
def test_ends_as_it_should(case, runs):
    folder, future = runs[str(case)]
    done = future.result()
    assert done.returncode in case.statuses, done.stdout
    assert re.search(case.cause, " ".join(done.stdout.split())), done.stdout
    read_reports(folder)
    assert survivors(folder) == []


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_reports_and_no_process(tmp_path, transport, number):
    target = Case("silence+stubborn", "opened", transport).target()
    command = [MCPASSAY, "check", "--timeout", "60", *report_options(tmp_path), *target]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment(), stdout=subprocess.PIPE, text=True
    ) as checker:
        wait_until(lambda: len(survivors(tmp_path)) >= 5)
        checker.send_signal(number)
        assert "interrupted" in checker.communicate(timeout=60)[0]
    assert checker.returncode == 3
    read_reports(tmp_path)
    assert survivors(tmp_path) == []


def test_a_misspelt_tool_in_the_config_is_named(tmp_path):
    (tmp_path / "config").write_text('{"triggers": {"slow": {"tool": "Typo"}}}')
    done = mcpassay("check", "--config", tmp_path / "config", "--", SERVER)
    assert 'names the tool "Typo"' in done.stdout


def test_max_time_never_passes():
    target = Case("silence", "calls", "stdio").target()
    done = mcpassay("check", "--max-time", 1, *target)
    assert (done.returncode, "--max-time" in done.stdout) == (3, True)


@pytest.mark.parametrize("option", [*FORMATS, "trace"])
def test_a_full_disk_is_an_error(option):
    done = mcpassay("check", f"--{option}", "/dev/full", "--", SERVER)
    assert done.returncode == 2
    assert "cannot write" in done.stderr


@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
def test_a_useless_stdout_is_an_error(redirection):
    shell = ["sh", "-c", f'exec "$@" {redirection}', "-"]
    done = mcpassay("check", "--", SERVER, prefix=shell)
    assert done.returncode == 2
    assert "cannot write to standard output" in done.stderr
