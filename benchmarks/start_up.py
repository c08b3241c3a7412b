"""From the `equidag` command to the first graph in Chromium. `--first-ever` adds a start that compiles."""

import sys
import tempfile
import time
from typing import Any

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.timing import print_table
from tests.browser.driver import PATIENCE, App, launch_chromium, serve


def first_graph(browser: Any, folder: str, **environment: str) -> dict[str, str]:
    """As fast as a user can click: the example, then Explore."""
    began = time.monotonic()
    with serve(folder, **environment) as server:
        app = App(browser, server)
        app.page.set_default_timeout(PATIENCE)
        app.page.goto(server.url)
        app.widget("example_nhefs_weight").get_by_role("button").click()
        first_page = time.monotonic() - began
        app.widget("undo").wait_for()
        app.page.get_by_role("link", name="Explore").first.click()
        app.page.locator(".pane[data-lines]").first.wait_for()
        seconds, cpu = time.monotonic() - began, sum(psutil.Process(server.pid).cpu_times()[:2])
        app.close()
    return {
        "First page, s": f"{first_page:.1f}",
        "First graph, s": f"{seconds:.1f}",
        "Server CPU, s": f"{cpu:.1f}",
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        rows = [{"Start": "compiled", **first_graph(browser, folder)} for _ in range(2)]
        if "--first-ever" in sys.argv:
            rows.append({"Start": "first ever", **first_graph(browser, folder, NUMBA_CACHE_DIR=folder)})
    print_table(rows)


if __name__ == "__main__":
    main()
