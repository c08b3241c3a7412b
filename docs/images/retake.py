"""Retakes the pictures in this folder: python -m docs.images.retake"""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.driver import App, launch_chromium, serve

IMAGES = Path(__file__).parent
HEIGHTS = {"Data": 720, "Knowledge": 720, "Explore": 980, "Compare": 1060, "Effects": 920}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serve(folder) as server, sync_playwright() as playwright:
        app = App(launch_chromium(playwright), server).visit().open_example()
        for title, height in HEIGHTS.items():
            app.page.set_viewport_size({"width": 1280, "height": height})
            path = IMAGES / f"{title.lower()}.png"
            app.go(title).page.mouse.move(0, 0)
            app.idle().page.screenshot(path=path)


if __name__ == "__main__":
    main()
