"""The kernel against one test at a time, and single tests against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.multivariate.manova import MANOVA

import equidag as ed
from equidag.independence import correlation
from equidag.independence.measure import GIVEN, POOL, TARGET, Batch, Measure
from equidag.independence.rule import Rule, matching_alpha, matching_c
from equidag.simulate.generators import dense


def mixed_table(seed, categories, gaps, n=300):
    rng = np.random.default_rng(seed)
    table = dense(8, 2.5, rng).sample(n, rng)
    for name in rng.choice(table.columns, categories, replace=False):
        table[name] = pd.qcut(table[name], rng.integers(3, 6), labels=False).astype(str)
    for name in rng.choice(table.columns, gaps, replace=False):
        table[name] = table[name].mask(rng.random(n) < 0.2)
    return table


def random_batch(rng, size, roles):
    members = [rng.permutation(np.delete(np.arange(size), x))[: rng.integers(size)] for x in range(size)]
    member = np.concatenate(members)
    role = rng.choice(np.array(roles, np.int8), len(member))
    return Batch(np.arange(size), np.cumsum([0, *map(len, members)]), member, role)


@pytest.mark.parametrize("rule", [Rule(0.05), Rule(delta=0.2), Rule(delta=0.115)], ids=str)
@pytest.mark.parametrize(("categories", "gaps"), [(0, 0), (3, 0), (0, 4), (3, 4)])
@pytest.mark.parametrize("seed", range(3))
def test_kernel_equals_one_test_at_a_time(monkeypatch, seed, categories, gaps, rule):
    monkeypatch.setattr("equidag.independence.presence.FEW_ROWS", 1000 * (seed == 0))
    rng, measure = (
        np.random.default_rng(seed),
        ed.measure_of(mixed_table(seed, categories, gaps), ["X1"] * (seed % 2)),
    )
    size = len(measure.names)
    for roles in ([POOL | TARGET, POOL | TARGET, POOL, TARGET, 0], [TARGET, GIVEN, GIVEN | POOL, POOL]):
        batch = random_batch(rng, size, roles)
        for level in range(4):
            fast, plain = measure.separate(rule, batch, level), Measure.separate(measure, rule, batch, level)
            np.testing.assert_allclose(fast.score, plain.score, atol=1e-6)
            assert (fast.chosen == plain.chosen).all()
            assert rule.is_equivalence or fast.tests == plain.tests
        largest = rng.integers(-1, 5, size)
        for fast, plain in zip(
            measure.vote(rule, batch, largest), Measure.vote(measure, rule, batch, largest), strict=True
        ):
            assert (fast == plain).all()


def test_splitting_work_over_threads_changes_nothing(monkeypatch):
    table = dense(14, 6, 1).sample(500, 1)
    whole = ed.discover(table, c=2)
    monkeypatch.setattr(correlation, "PIECE", 50)
    split = ed.discover(table, c=2)
    assert (split.graph, split.skeleton.tests) == (whole.graph, whole.skeleton.tests)


def test_partial_correlation_is_that_of_the_residuals():
    table = mixed_table(0, 0, 0).assign(site=np.resize(list("abc"), 300))
    found = ed.measure_of(table, ["site"]).association(0, 1, (2, 3))
    design = sm.add_constant(pd.get_dummies(table[["X3", "X4", "site"]], drop_first=True, dtype=float))
    r = np.corrcoef([sm.OLS(table[name], design).fit().resid for name in ("X1", "X2")])[0, 1]
    assert (found.t, found.s) == pytest.approx((np.arctanh(r), (300 - 4 - 3) ** -0.5))


def test_categories_use_wilks_lambda():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"a": rng.choice(list("xyz"), 400), "b": rng.choice(list("pqrs"), 400), "s": rng.normal(size=400)}
    )
    dummies = pd.get_dummies(table, drop_first=True, dtype=float)
    model = MANOVA.from_formula("a_y + a_z ~ b + s", dummies.assign(b=table.b))
    wilks = model.mv_test()["b"]["stat"].loc["Wilks' lambda", "Value"]
    found = ed.measure_of(table).association(0, 1, (2,))
    assert (found.df, found.score**2) == (6, pytest.approx(-(400 - 1 - 1 - 3) * np.log(wilks)))


def test_a_category_is_one_node_whatever_its_labels():
    rng = np.random.default_rng(0)
    group = rng.integers(3, size=2000)
    table = pd.DataFrame({"Y": (group == 1) + rng.normal(size=2000), "Z": rng.normal(size=2000)})
    for labels in ("abc", "bac", "cab"):
        for column in (np.array(list(labels))[group], pd.Categorical.from_codes(group, list(labels))):
            assert ed.discover(table.assign(G=column), alpha=0.01).graph.skeleton() == {frozenset("GY")}


def test_the_common_axis():
    assert matching_alpha(2) == pytest.approx(0.72, abs=0.005)
    assert matching_c(matching_alpha(2.5)) == pytest.approx(2.5)


@pytest.mark.parametrize("gaps", [0, 3])
def test_a_long_table_read_in_pieces_gives_the_same_moments(monkeypatch, gaps):
    table = mixed_table(0, 2, gaps).assign(flag=np.resize([True, False, False], 300))
    whole = ed.measure_of(table).moments
    monkeypatch.setattr("equidag.data.encode.LONG", 10)
    monkeypatch.setattr("equidag.independence.moments.CHUNK_CELLS", 500)
    pieces = ed.measure_of(table).moments
    np.testing.assert_allclose(pieces.correlation, whole.correlation, atol=1e-12)
    assert (pieces.n, pieces.others.bits.tolist()) == (whole.n, whole.others.bits.tolist())
