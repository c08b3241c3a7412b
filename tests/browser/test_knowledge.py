import tomllib

from playwright.sync_api import expect


def saved(app):
    return tomllib.loads(app.download("save-study").decode())


def chip(app, name):
    return app.page.locator(f'.chip[data-name="{name}"]')


def place(app, title):
    return app.page.get_by_role("region", name=title, exact=True)


def test_tiers_by_dragging_clicking_and_keyboard(app):
    app.open_example().go("Knowledge")
    chip(app, "education").drag_to(place(app, "Tier 1"))
    for name in ("sex", "race"):
        chip(app, name).click()
    place(app, "Baseline").click()
    chip(app, "wt71").focus()
    for key in ("ArrowLeft", "ArrowRight", "Shift+ArrowRight"):
        app.page.keyboard.press(key)
    chip(app, "active").press("Delete")
    known = saved(app.idle().refresh())["knowledge"]
    assert known["baseline"] == ["sex", "race"]
    assert known["tiers"] == [
        ["age", "education"],
        ["smokeintensity", "smokeyrs", "exercise"],
        ["wt71"],
        ["qsmk"],
        ["wt82_71"],
    ]
    app.click("Undo")
    expect(place(app, "Tier 2").locator('[data-name="active"]')).to_be_visible()
    app.click("Redo")
    expect(place(app, "Not placed").locator('[data-name="active"]')).to_be_visible()


def test_contradictions_are_named_and_change_nothing(app):
    before = saved(app.open_example().go("Knowledge"))
    chip(app, "wt82_71").drag_to(place(app, "Tier 1"))
    assert "“Weight change” (wt82_71) is placed before the exposure" in app.idle().text
    expect(place(app, "Tier 4").locator('[data-name="wt82_71"]')).to_be_visible()
    app.choose("From", "Education").choose("To", "Age").click("Require")
    assert "which is placed earlier" in app.text
    app.choose("Outcome", "Quit smoking")
    assert "both the exposure and the outcome" in app.text
    assert saved(app) == before

    app.choose("To", "Weight 1971").click("Require")
    assert saved(app)["knowledge"]["required"] == [["education", "wt71"]]
    app.widget("remove-required-0").get_by_role("button").first.click()
    assert saved(app.idle()) == before


def test_the_charts_library_is_fetched_before_any_chart_needs_it(app):
    with app.page.expect_response(lambda response: "PlotlyChart" in response.url) as fetched:
        app.visit("knowledge")  # a new load, since the Data page may have fetched it already
    assert fetched.value.ok
