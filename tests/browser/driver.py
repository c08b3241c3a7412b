"""Starts the app and uses it as a person would."""

# mypy: allow-untyped-defs
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import expect

expect.set_options(timeout=30_000)
PATIENCE = 240_000  # ms; the first run compiles the kernels

# Notes when the page has asked the server for something, and has had no answer yet.
_WATCH = """{
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    window.askedAt = performance.now();
    this.addEventListener('message', () => (window.askedAt = window.idleSince = 0), {once: true});
    return send.call(this, message);
  };
}"""

# True once no script or job has been running, and nothing has been loading, for a moment.
_IDLE = """jobs => {
  if (document.querySelector('[data-testid="stException"]')) throw new Error('The page shows an exception');
  const app = document.querySelector('[data-testid="stApp"]');
  const busy = !app || app.dataset.testScriptState !== 'notRunning'
    || !document.querySelector('[data-testid="stTopNavLink"], [data-testid="stSidebarNavLink"]')
    || document.querySelector('[data-testid="stSkeleton"]')
    || (window.askedAt && performance.now() - window.askedAt < 5000)
    || (jobs && document.querySelector('[class*="st-key-job-"]'));
  if (busy || !window.idleSince) window.idleSince = performance.now();
  return performance.now() - window.idleSince > (jobs ? 300 : 100);
}"""


@dataclass
class Server:
    url: str
    pid: int
    log: Path


@contextmanager
def serve(folder, **environment):
    """The `equidag` command, started from `folder` on a free loopback port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = {"STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_HEADLESS": "true"}
    log = Path(folder) / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "equidag.cli"],
            cwd=folder,
            env=os.environ | settings | environment,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        deadline = time.monotonic() + 60
        while not _listens(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield Server(f"http://127.0.0.1:{port}", process.pid, log)
    finally:
        process.kill()
        process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def launch_chromium(playwright):
    """The system's Chromium if there is one, or else Playwright's."""
    return playwright.chromium.launch(executable_path=shutil.which("chromium"))


class App:
    def __init__(self, browser, server, width=1280, height=900, dark=False):
        self.server, self.faults = server, []
        self._log_start = server.log.stat().st_size
        self.context = browser.new_context(
            viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light"
        )
        self.context.route(re.compile(f"^(?!{re.escape(server.url)}/)"), self._refuse)
        self.context.add_init_script(_WATCH)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(f"script error: {error}"))
        self.page.on("console", self._console)

    def _refuse(self, route):
        self.faults.append(f"outside request: {route.request.url}")
        route.abort()

    def _console(self, message):
        # After a deep link, Streamlit looks for itself below that path too.
        if message.type == "error" and "/_stcore/h" not in message.location["url"]:
            self.faults.append(f"console: {message.text} at {message.location['url']}")

    def close(self):
        """All that went wrong while this browser was open."""
        self.context.close()
        log = self.server.log.read_bytes()[self._log_start :].decode(errors="replace")
        return self.faults + ([log] if "Traceback" in log else [])

    def idle(self, jobs=True):
        """Wait for the page to finish, and unless `jobs` is false, for its background work."""
        self.page.evaluate("window.idleSince = 0")
        self.page.wait_for_function(_IDLE, arg=jobs, polling=25, timeout=PATIENCE)
        return self

    def visit(self, path=""):
        self.page.goto(f"{self.server.url}/{path}")
        return self.idle()

    def refresh(self, jobs=True):
        self.page.reload()
        return self.idle(jobs)

    def go(self, title, jobs=True):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).locator("visible=true").first.click()
        expect(self.page).to_have_title(f"{title} · Equidag")
        return self.idle(jobs)

    def widget(self, key):
        return self.page.locator(f".st-key-{key}")

    def click(self, label, jobs=True):
        self.page.get_by_role("button", name=label).locator("visible=true").first.click()
        return self.idle(jobs)

    def choose(self, label, option, jobs=True):
        """Pick from a drop-down list."""
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.idle(jobs)

    def open_example(self, name="nhefs_weight"):
        self.go("Data").widget(f"example_{name}").get_by_role("button").locator("visible=true").first.click()
        return self.idle()

    def upload(self, *paths, key="upload"):
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            self.page.locator(f'[class*="st-key-{key}"] input[type=file]').first.set_input_files(paths)
        return self.idle()

    def download(self, key):
        """The bytes behind a download button."""
        with self.page.expect_download(timeout=PATIENCE) as download:
            self.widget(key).get_by_role("button").locator("visible=true").first.click()
        return Path(download.value.path()).read_bytes()

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    def screenshot(self, path):
        """The whole page, however long."""
        size = self.page.viewport_size
        height = self.page.get_by_test_id("stMainBlockContainer").evaluate("main => main.scrollHeight")
        self.page.set_viewport_size({"width": size["width"], "height": max(size["height"], height)})
        self.idle(jobs=False).page.screenshot(path=path)
        self.page.set_viewport_size(size)
