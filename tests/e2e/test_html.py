"""The HTML pages in headless Chromium, driven over WebDriver on loopback."""

import json
import os
import re
import shutil
import subprocess
import urllib.request

import pytest
from harness import mcpassay
from saved_reports import FIXTURE, hostile, save

CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


class Browser:
    def __init__(self, port, profile):
        self.address = f"http://127.0.0.1:{port}/session"
        options = {
            "binary": shutil.which("chromium"),
            "args": [*CHROMIUM_FLAGS, f"--user-data-dir={profile}"],
        }
        session = self.send(
            "", capabilities={"alwaysMatch": {"goog:chromeOptions": options}}
        )
        self.address += "/" + session["sessionId"]

    def send(self, path, method="POST", **body):
        request = urllib.request.Request(
            self.address + path, json.dumps(body).encode(), method=method
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=120) as reply:
            return json.load(reply)["value"]

    def devtools(self, command, **params):
        return self.send("/goog/cdp/execute", cmd=command, params=params)

    def open(self, page, *reports, width=1100, scheme="light"):
        assert mcpassay("report", "--html", page, *reports).returncode == 0
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.devtools("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.devtools("Emulation.setEmulatedMedia", features=features)
        self.send("/url", url=page.as_uri())

    def value(self, expression, *args):
        return self.send("/execute/sync", script=f"return {expression}", args=args)

    def click(self, selector):
        (element,) = self.send(
            "/element", using="css selector", value=selector
        ).values()
        self.send(f"/element/{element}/click")

    def visible(self, selector):
        return self.value(
            "[...document.querySelectorAll(arguments[0])]"
            ".filter(e => e.checkVisibility()).map(e => e.textContent)",
            selector,
        )


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium and chromedriver are not installed")
    command = ["chromedriver", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as driver:
        try:
            started = (
                re.search(r"successfully on port (\d+)", line) for line in driver.stdout
            )
            session = Browser(
                next(filter(None, started))[1], tmp_path_factory.mktemp("profile")
            )
            yield session
            session.send("", method="DELETE")
        finally:
            driver.terminate()


def test_the_filter_shows_one_verdict(browser, tmp_path):
    browser.open(tmp_path / "page.html", FIXTURE)
    assert "skip" not in browser.visible(".badge")
    for verdict in ["fail", "known", "warn", "note", "pass", "untested", "skip"]:
        browser.click(f".tile.{verdict}")
        (count,) = browser.visible(f".tile.{verdict} b")
        assert browser.visible(".rule .badge") == [verdict] * int(count)


def test_a_problem_opens_its_marked_wire_log(browser, tmp_path):
    browser.open(tmp_path / "page.html", FIXTURE)
    assert browser.visible(".warn mark") == []
    browser.click(".problem.warn summary")
    assert browser.visible(".warn mark") == ['"find notes"']


def test_a_matrix_cell_opens_its_wire_log(browser, tmp_path):
    browser.open(tmp_path / "matrix.html", FIXTURE, FIXTURE)
    assert browser.visible("mark") == []
    browser.click("td.warn a")
    assert browser.visible("mark") == ['"find notes"']
    browser.click("aside:target .close")
    assert browser.visible("mark") == []


@pytest.mark.parametrize("copies", [1, 2])
def test_hostile_text_stays_text_and_fits_a_phone(browser, tmp_path, copies):
    report = save(hostile(), tmp_path / "hostile.json")
    browser.open(tmp_path / "page.html", *[report] * copies, width=360)
    assert browser.value("document.title").startswith("mcpassay: ")
    assert browser.value("document.querySelectorAll('script, img').length") == 0
    assert "<script>" in browser.value("document.body.innerText")
    assert browser.value("performance.getEntriesByType('resource').length") == 0
    assert browser.value("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(("scheme", "bright"), [("light", True), ("dark", False)])
def test_the_page_follows_the_colour_scheme(browser, tmp_path, scheme, bright):
    browser.open(tmp_path / "page.html", FIXTURE, scheme=scheme)
    background = browser.value("getComputedStyle(document.body).backgroundColor")
    assert (int(re.search(r"\d+", background)[0]) > 128) == bright
