def test_e_fci_and_both_measures_run_through_explore_and_effects(app):
    app.open_example().go("Explore").page.get_by_text("Allow for unmeasured common causes").click()
    assert "e-FCI" in app.idle().text
    for measure in ("Conditional covariance (allows curves)", "Odds ratio (for binary variables)"):
        app.click("Settings").choose("Measure of association", measure).page.keyboard.press("Escape")
        if "a first graph takes about" in app.idle().text:
            app.click("Start")
        assert "possible edges" in app.text
    assert "standard errors" in app.text
    assert "not identified" in app.go("Effects").text
