"""A study's answer in words and rows."""

from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest

import equidag as ed
from equidag.analysis import Analysis
from equidag.answer import effect_rows, fit_sets, headline, knowledge_rows, model_sentence, rows, units_of
from equidag.answer.advice import Advice, advice_for
from equidag.answer.mediation import NotIdentified, mediation_of, mediation_set
from equidag.answer.reasons import reasons_for
from equidag.answer.sensitivity import doubly_robust_of, e_value_sentence
from equidag.answer.sets import ValidSets
from equidag.answer.tables import level_table, shown_rows
from equidag.answer.undecided import decisions, settled, undecided, unsettled
from equidag.data.recipe import Preparation, Variable
from equidag.effects.design import Design
from equidag.effects.ida import parent_sets
from equidag.effects.known import knowledge_graph
from equidag.examples import load_example
from equidag.output.chart_files import chart_bytes
from equidag.output.forest import effect_table, forest_chart
from equidag.study import Drawing, Method, Settings, Study
from tests.effects.brute_force import Listing, arrows, random_graph, share, subsets
from tests.shared import real

EPC, PC, DRAWN = Method("epc"), Method("pc"), Method("drawn")


def example(name, **changes):
    data, study = load_example(name)
    return Analysis(replace(study, **changes), data)


def own(table, *variables, **choices):
    described = {variable.name: variable for variable in variables}
    preparation = Preparation(tuple(described.get(name, Variable(name)) for name in table))
    return Analysis(Study(preparation=preparation, exposure="X", outcome="Y", **choices), table)


def tangled(size=3, n=1500):
    """Covariates A, B, … that are all related to one another, to X and to Y. A matters most."""
    rng, names = np.random.default_rng(0), "ABCDEFGHIJKLMN"[:size]
    values = rng.normal(size=(n, size)) + 0.6 * rng.normal(size=(n, 1))
    x = 0.4 * values.sum(axis=1) + rng.normal(size=n)
    y = x + values @ np.r_[2, np.resize([0.3, -0.3], size - 1)] + rng.normal(size=n)
    return pd.DataFrame(values, columns=list(names)).assign(X=x, Y=y)


def open_study(size=3, **choices):
    table = tangled(size)
    return own(table, knowledge=ed.Knowledge([list(table)[:-1], ["Y"]]), **choices)


def verdict(graph, names):
    return ValidSets(Advice(graph, "X", "Y")).verdict(names)


def test_the_headline_has_units_and_the_range_of_knowledge():
    analysis = example("nhefs_weight")
    text = headline(analysis, PC)
    assert "is 3.20 kg (95% interval 2.25 to 4.14)" in text and "no search, gives 3.35 kg" in text


def test_logs_read_as_percentages():
    table = np.exp(tangled()[["X", "Y"]] / 10)
    units = units_of(
        own(table, Variable("X", "PFNA", transform="log"), Variable("Y", "HbA1c", transform="log"))
    )
    assert units.reading(1, 2) == "With twice the PFNA, that is a change of +100% to +300% in HbA1c."
    assert units.reading(1, 1, (-1, 2)).endswith("+100% in HbA1c (−50% to +300%).")
    per_log = units_of(own(table, Variable("X", transform="log"), Variable("Y", unit="kg")))
    assert per_log.reading(10, 10) == "With twice the X, that is 6.93 kg."


def test_a_mediator_blocks_part_of_the_effect():
    found = verdict(arrows("X>M M>Y X>Y"), ["M"])
    assert found.status == "invalid" and found.paths == (("X", "M", "Y"),)
    assert "M is a mediator" in found.text and "blocks part of the effect" in found.text


def test_an_open_path_is_named():
    assert "X ← B ← C → Y is open. Adding B or C" in verdict(arrows("C>B B>X C>Y X>Y"), []).text
    opened = verdict(arrows("A>X A>M B>M B>Y M>D X>Y"), ["D"]).text
    assert "X ← A → M ← B → Y is open. Adjusting for D opens it" in opened


@pytest.mark.parametrize("seed", range(40))
def test_verdicts_against_brute_force(seed):
    graph, dags = random_graph(300 + seed, 5)
    listings, advice = [Listing(dag) for dag in dags], Advice(graph, "X", "Y")
    for names in subsets("ABC"):
        found, truth = ValidSets(advice).verdict(names), share(names in each.valid for each in listings)
        assert found.status in {"all": ["valid"], "some": ["some", "invalid"], "none": ["invalid"]}[truth]
        assert bool(found.paths) == (truth != "all")
    for name in "ABC":
        for path in (path for reason in reasons_for(advice, name) for path in reason.paths):
            assert {frozenset(edge) for edge in pairwise(path)} <= graph.skeleton()


def test_three_answers_are_kept_apart():
    def summary(text, latent=()):
        return ValidSets(Advice(ed.Discovery(arrows(text), "drawn", latent=latent), "X", "Y")).summary()

    assert "no adjustment is needed" in summary("X>Y")
    assert "No single set" in summary("A-X A>Y X>Y")
    assert "not identified" in summary("U>X U>Y X>Y", ("U",))


def test_a_later_variable_is_never_approved_on_a_dropped_edge():
    analysis = example("nhefs_pressure")
    advice, everything = advice_for(analysis, EPC), [*real("nhefs_mediation")["adjusted_for"], "wt82_71"]
    assert set(everything) in ed.adjustment_sets(advice.found, "qsmk", "sbp", "all")
    found = ValidSets(advice).verdict(everything)
    assert found.status == "not approved" and "Weight change → Systolic pressure 1982" in found.text
    assert not any("wt82_71" in names for names in ValidSets(advice).listing("all")[0])
    row = advice.roles_table().loc["wt82_71"]
    assert (row["What to do"], row["Basis"]) == ("Leave alone", "Suggested by the data")


def test_an_optimal_set_holds_nothing_from_after_the_exposure():
    found = ed.Discovery(arrows("C>X C>L L>Y X>Y"), "pc", ed.Knowledge([["C"], ["X"], ["L"], ["Y"]]))
    assert ed.adjustment_sets(found, "X", "Y", "optimal") == [{"L"}]
    assert ValidSets(Advice(found, "X", "Y")).listing("optimal")[0] == [("C",)]


def test_a_role_found_within_a_tier_is_only_suggested():
    knowledge = ed.Knowledge([["A"], ["B", "X"], ["Y"]])
    advice = Advice(ed.Discovery(arrows("A>X A>Y B>X B>Y X>Y"), "pc", knowledge), "X", "Y")
    assert list(advice.roles_table()["Basis"]) == ["Follows from your knowledge", "Suggested by the data"]
    assert advice.sentences()["Adjust for"] == "A. The data also suggest B."
    assert reasons_for(advice, "B")[0].text.startswith("The data suggest")


@pytest.mark.parametrize(
    ("knowledge", "expected"),
    [
        ({}, "_ A B AB"),
        ({"tiers": [["A"], ["X"]]}, "A AB"),
        ({"tiers": [["A"], ["B"]]}, "_ A AB"),
        ({"baseline": ["A"], "forbidden": [("B", "X")]}, "A"),
        ({"required": [("X", "A"), ("A", "B")]}, "_"),
        ({"forbidden": [("A", "B"), ("B", "A")]}, "_ A B AB"),
        ({"forbidden": [("X", "A"), ("B", "X"), ("A", "B")]}, "A"),
        ({"forbidden": [("X", "A"), ("B", "X")], "required": [("B", "A")]}, "A"),
    ],
)
def test_what_knowledge_alone_allows(knowledge, expected):
    sets = parent_sets(knowledge_graph(ed.Knowledge(**knowledge), "ABX", "X"), "X")
    assert {"".join(sorted(names)) or "_" for names in sets} == set(expected.split())


def test_settling_the_first_undecided_covariate_gives_the_range_that_was_shown():
    analysis, complete = open_study(), Method("epc", c=1.0)
    table = undecided(analysis, complete)
    assert table.index[0] == "A" and table["narrowing"].iloc[0] > 0.5
    for role in ("confounder", "mediator"):
        after = analysis.with_study(settled(analysis, "A", role))
        estimates = effect_rows(after, complete)["estimate"]
        assert [estimates.min(), estimates.max()] == list(table.loc["A", [f"{role}_low", f"{role}_high"]])
        assert decisions(after) == {"A": role} and "A" not in undecided(after, complete).index
        assert unsettled(after, "A") == analysis.study


def test_very_many_sets_are_summarised_and_never_cut_silently(monkeypatch):
    every = knowledge_rows(open_study(8))
    assert len(every) == 256 and every.attrs["every_set"]
    monkeypatch.setattr(rows, "QUICK_SETS", 100)
    analysis = open_study(8)
    searched = knowledge_rows(analysis)
    assert not searched.attrs["every_set"] and "allows at least" in headline(analysis, PC)
    assert list(searched["estimate"].agg(["min", "max"])) == pytest.approx(
        list(every["estimate"].agg(["min", "max"]))
    )
    assert len(knowledge_rows(open_study(8, design=Design(every_set=True)))) == 256


def test_the_forest_draws_the_ends_of_many_sets_and_keeps_them_all():
    chart = forest_chart(open_study(6), [Method("epc", c=1.0)])
    titles = [label.split(":")[0] for label in chart.panels[0].y.labels]
    assert titles[:4] == [
        "Crude",
        "Adjusted for everything",
        "Knowledge alone, lowest of 64",
        "Knowledge alone, highest of 64",
    ]
    assert len(titles) == 6 and len(chart.numbers) == 2 + 64 + 64
    assert np.isfinite(chart.panels[1].layers[0].values[:2]).tolist() == [[False] * 6, [True] * 6]


def test_hidden_causes_give_no_number_as_the_answer():
    analysis = open_study(settings=Settings(hidden_causes=True))
    assert headline(analysis, EPC).startswith("Under e-FCI") and "is not identified" in headline(
        analysis, EPC
    )
    assert "assumes no hidden cause" in e_value_sentence(analysis, EPC)
    assert any("not identified" in label for label in forest_chart(analysis, [EPC]).panels[0].y.labels)


def test_pooling_over_imputations_keeps_every_row():
    table = tangled()
    gappy = table.assign(A=table["A"].mask(table["Y"] > 1))
    truth = fit_sets(own(table), ["ABC"]).iloc[0]
    analysis = own(gappy, settings=Settings(missing="impute"))
    pooled, deleted = fit_sets(analysis, ["ABC"]).iloc[0], fit_sets(own(gappy), ["ABC"]).iloc[0]
    assert pooled.n == 1500 and pooled.se > truth.se and pooled.low < truth.estimate < pooled.high
    assert not deleted.low < truth.estimate < deleted.high
    assert "20 imputations" in model_sentence(analysis)


def test_mediation_survives_the_edge_that_was_dropped_by_accident():
    design, case = Design(mediator="wt82_71", interaction=False), real("nhefs_mediation")
    found = mediation_of(example("nhefs_pressure", design=design, settings=Settings(bootstrap_runs=50)), EPC)
    assert set(found.adjusted_for) == set(case["adjusted_for"])
    assert found.table.at["indirect", "estimate"] == pytest.approx(case["indirect"])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("X>M M>Y X>L L>M L>Y", "L follows from the exposure"),
        ("X>M M>Y X-L L>M L>Y X>Y", "L may follow from the exposure"),
        ("X>M M>Y U>M U>Y", "no measured variable"),
        ("X>M X>Y", "no causal path"),
    ],
)
def test_why_mediation_is_not_identified(text, reason):
    with pytest.raises(NotIdentified, match=reason):
        mediation_set(Advice(arrows(text), "X", "Y", measured="XYLM"), "M")


def test_mediation_adjusts_for_causes_of_the_mediator_and_outcome():
    assert mediation_set(Advice(arrows("X>L L>M M>Y C>M C>Y Y>D"), "X", "Y"), "M") == ("C",)


def test_a_drawing_with_a_variable_that_has_no_data():
    graph = arrows("U>X U>A A>Y X>Y")
    analysis = own(tangled(), drawing=Drawing(graph.names, tuple(graph.edges())))
    assert list(effect_rows(analysis, DRAWN)["adjusted_for"]) == [("A",)]
    assert advice_for(analysis, DRAWN).sentences()["Adjust for"] == "A."


@pytest.mark.parametrize(
    ("outcome", "design", "words"),
    [
        (lambda y: y > 0, Design(scale="odds_ratio"), "odds ratio for Y"),
        (lambda y: np.exp(y / 8).round(), Design("count", "T", cluster="G"), "rate ratio"),
        (lambda y: y > 0, Design("survival", "T", group="G", weights="T"), "hazard ratio"),
    ],
)
def test_every_model_reaches_the_figure_and_tables(outcome, design, words):
    table = tangled(2, 600)
    table = table.assign(X=pd.qcut(table["X"], 3, labels=["$a$", "<b>", "=1"]), Y=outcome(table["Y"]) * 1.0)
    plain = own(table, design=replace(design, level="=1"), knowledge=ed.Knowledge([["A", "B"], ["X"], ["Y"]]))
    analysis = replace(plain, data=table.assign(T=1 + table.index % 7, G=table.index % 5))
    assert words in headline(analysis, EPC) and "X: =1 vs $a$" in headline(analysis, EPC)
    assert list(level_table(analysis, EPC)["Level"]) == ["<b>", "=1"]
    assert len(shown_rows(analysis, effect_table(analysis, [EPC, PC]))) == 5
    assert "E-value is" in e_value_sentence(analysis, EPC)
    assert ("ignored the" in model_sentence(analysis)) == (design.model != "auto")
    assert b"Knowledge alone" in chart_bytes(forest_chart(analysis, [EPC, PC]), "svg")


def test_the_overlap_plot_holds_no_single_row():
    analysis = example("nhefs_weight")
    found = doubly_robust_of(analysis, real("nhefs_mediation")["adjusted_for"])
    assert found.row["estimate"][0] == pytest.approx(3.35, abs=0.15)
    assert len(found.overlap.numbers) == 40
    assert list(found.overlap.numbers.iloc[:, 2:].sum()) == pytest.approx([100, 100])


def test_a_dense_graph_always_has_an_answer():
    analysis = example("nhefs_weight")
    for c, (first, second) in zip((1.66, 2, 2.5), combinations(("age", "wt71", "smokeyrs"), 2), strict=True):
        free = analysis.with_study(replace(analysis.study, knowledge=ed.Knowledge([[first], [second]])))
        assert effect_rows(free, Method("epc", c=c))["estimate"].notna().all()


def test_a_drawing_in_which_the_outcome_comes_first_gets_no_interval():
    graph = arrows("Y>X A>X")
    text = headline(own(tangled(), drawing=Drawing(graph.names, tuple(graph.edges()))), DRAWN)
    assert text.startswith("Under your DAG the outcome causes the exposure")


def test_an_inferred_direction_in_a_drawing_is_disclosed():
    sentences = Advice(arrows("A>X X-B B>Y X>Y"), "X", "Y").sentences()
    assert sentences["Leave alone"].startswith("B,")
    assert "no direction between the exposure and B" in sentences["Still open"]


def test_an_exposure_with_a_level_for_each_row_is_refused():
    with pytest.raises(ed.InputError, match="Treat it as continuous"):
        effect_rows(own(tangled(n=200), Variable("X", kind="ordered")), PC)


def test_columns_may_be_named_by_numbers():
    table = tangled()
    numbered = table.set_axis(range(5), axis=1)
    estimates = ed.possible_effects(ed.discover(numbered), numbered, "3", "4")["estimate"]
    assert sorted(estimates) == pytest.approx(
        sorted(ed.possible_effects(ed.discover(table), table, "X", "Y")["estimate"])
    )


def test_the_grid_of_a_wide_study_keeps_what_the_method_adjusts_for():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 30))).add_prefix("v")
    table = table.assign(X=table["v0"] + table["v29"], Y=table["v1"] + table["v29"]).drop(
        columns=["v0", "v1"]
    )
    chart = forest_chart(own(table, knowledge=ed.Knowledge([list(table)[:-2], ["X"], ["Y"]])), [PC])
    assert "v29" in chart.panels[1].x.labels and "20 of the 28" in chart.caption


def test_a_correlation_matrix_gives_effects_in_standard_deviations():
    table = tangled()
    for matrix, contrast in ((table.corr(), "per 1 SD of X"), (table.cov(), "per 1 unit of X")):
        analysis = Analysis(own(table).study, ed.Covariance(matrix, len(table), list(table)))
        assert units_of(analysis).contrast == contrast


def test_resamples_vary_as_much_as_the_imputations_make_the_estimate():
    table = tangled(n=600)
    table["Y"] = table["Y"].mask(table.index % 4 > 0)
    fits = rows.estimator_of(own(table, settings=Settings(missing="impute")))
    draws = np.random.default_rng(0).integers(600, size=(300, 600))
    spread = np.std([fits.points(["ABC"], drawn) for drawn in draws])
    assert spread == pytest.approx(fits.table(["ABC"])["se"][0], rel=0.2)


def test_the_ranks_of_an_ordered_outcome_are_not_taken_for_its_values():
    table = tangled()
    table["Y"] = np.array([1, 2, 10])[np.digitize(table["Y"], [-1, 1])]
    ordered = Variable("Y", kind="ordered", unit="visits")
    assert units_of(own(table, ordered)).suffix == " levels"
    with pytest.raises(ed.InputError, match="mark it as continuous"):
        effect_rows(own(table, ordered, design=Design("count")), PC)


def test_no_confounder_is_called_optional_where_no_set_is_valid():
    analysis = example("nhefs_pressure", settings=Settings(hidden_causes=True))
    actions = advice_for(analysis, EPC).roles_table()["What to do"]
    assert (actions["age"], actions["wt82_71"]) == ("Unclear", "Leave alone")
