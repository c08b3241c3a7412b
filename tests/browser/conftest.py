"""One server and one Chromium for the whole run, and a fresh browser profile for each test."""

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import App, launch_chromium, serve


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def new_app(browser, server):
    """Opens the app in a new profile. An outside request, traceback or console error fails the test."""
    opened = []

    def open_app(path="", *, server=server, **options):
        opened.append(App(browser, server, **options))
        return opened[-1].visit(path)

    yield open_app
    faults = [fault for app in opened for fault in app.close()]
    assert not faults


@pytest.fixture
def app(new_app):
    return new_app()


@pytest.fixture
def page(app):
    return app.page
