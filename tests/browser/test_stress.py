import time
import tomllib

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def explosive(tmp_path_factory):
    """40 variables with every partial correlation far from 0, so no test ever drops an edge."""
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("dense") / "dense.csv"
    values = rng.normal(size=(20_000, 40))
    values -= 0.95 * values.mean(axis=1, keepdims=True)
    pd.DataFrame(values).add_prefix("v").to_csv(path, index=False, float_format="%.3f")
    return path


def comes_to_rest(server):
    process, deadline = psutil.Process(server.pid), time.monotonic() + 10
    while process.cpu_percent(0.5) > 10:
        if time.monotonic() > deadline:
            return False
    return True


def test_a_search_that_explodes_can_be_left_cancelled_and_stopped(app, explosive):
    running = app.page.locator('[class*="st-key-job-"]')
    app.upload(explosive).go("Explore", jobs=False)
    expect(running).to_contain_text("The search is now adjusting", timeout=120_000)
    app.go("Knowledge").go("Explore", jobs=False).refresh(jobs=False)
    expect(running).to_contain_text("so far")

    assert "cancelled" in app.click("Cancel").text
    assert comes_to_rest(app.server) and "cancelled" in app.refresh().text

    app.click("Start again", jobs=False)
    app.go("Knowledge").choose("Exposure", "v1").choose("Outcome", "v2")  # which outdates the search
    assert comes_to_rest(app.server)

    app.go("Explore", jobs=False).click("Stop at this depth", jobs=False)
    expect(app.page.get_by_text("possible edges")).to_be_visible(timeout=120_000)
    assert tomllib.loads(app.download("save-study").decode())["settings"]["max_depth"] >= 1
    app.go("Data", jobs=False).open_example()
    assert comes_to_rest(app.server)


def test_the_report_survives_a_refresh_and_a_cancel(app):
    app.open_example().go("Report").click("Write the report", jobs=False)
    assert "cancelled" in app.refresh(jobs=False).click("Cancel").text
    app.click("Start again", jobs=False).refresh()
    assert b"bootstrap resamples" in app.download("report-html")


def test_ten_browsers_each_see_their_own_data(new_app, tmp_path):
    apps = []
    for number in range(10):
        path = tmp_path / f"{number}.csv"
        values = np.random.default_rng(number).normal(size=(300, 4)).cumsum(axis=1)
        pd.DataFrame(values).add_prefix(f"own{number}_").to_csv(path, index=False)
        apps.append(new_app().upload(path))
    for app in apps:  # all at once
        app.page.get_by_role("link", name="Compare").first.click()
    for number, app in enumerate(apps):
        assert "graphs" in app.idle().text
        names = (
            app.widget("compare-graphs")
            .locator(".board")
            .evaluate("b => b.board.scene.nodes.map(n => n.name)")
        )
        assert sorted(names) == [f"own{number}_{column}" for column in range(4)]
