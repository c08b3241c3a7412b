import numpy as np
import pytest
from sklearn.linear_model import lasso_path

from equidag.search.log_penalty import minimiser
from equidag.search.neighbourhoods import bic_prices, selections, solution_paths
from equidag.simulate.scale_free import barabasi_albert, unit_erdos_renyi


def standardised(model, n, seed):
    values = model.sample(n, seed).to_numpy()
    return (values - values.mean(0)) / values.std(0)


def full(path, size):
    coefficients = np.zeros((len(path.lambdas), size))
    coefficients[:, path.variables] = path.coefficients
    return coefficients


def test_one_dimensional_minimiser_beats_a_fine_grid():
    rng, grid = np.random.default_rng(0), np.linspace(-1.2, 1.2, 4801)
    for z, lam, tau in zip(rng.uniform(-1, 1, 500), *10 ** rng.uniform(-4, 0, (2, 500)), strict=True):
        points = np.append(grid, [0, minimiser(z, lam, tau)])
        objective = (points - z) ** 2 / 2 + lam * np.log(abs(points) + tau)
        assert objective[-1] <= objective.min() + 1e-14


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("size", "n"), [(11, 100), (100, 30), (300, 150)])
def test_solutions_meet_the_optimality_conditions(size, n, seed):
    model = barabasi_albert(size, 2, seed=seed) if seed % 2 else unit_erdos_renyi(size, 4 / size, seed)
    x, node = standardised(model, n, seed), 3 * seed
    for path in solution_paths(x.T @ x / n, n, node, patience=np.inf):
        b, lam, tau = full(path, size), path.lambdas[:, None], path.tau
        assert len(b) > 1 and not b[0].any() and b[1].any() and not b[:, node].any()
        residuals = x[:, node] - b @ x.T
        slopes = residuals @ x / n
        assert abs(slopes - lam * np.sign(b) / (abs(b) + tau))[b != 0].max() < 1e-5
        # No single coefficient, zero or not, can move anywhere that lowers the objective.
        z = np.where(np.arange(size) == node, 0, b + slopes)
        now = (b - z) ** 2 / 2 + lam * np.log(abs(b) + tau)
        for share in np.linspace(0, 1, 21):
            assert (now <= (share * z - z) ** 2 / 2 + lam * np.log(abs(share * z) + tau) + 1e-10).all()
        bic = n * np.log((residuals**2).mean(1)) + bic_prices(size, n)[(b != 0).sum(1)]
        assert path.bic == pytest.approx(bic, abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_lasso_agrees_with_scikit_learn(seed):
    x = standardised(unit_erdos_renyi(120, 0.03, seed), 80, seed)
    [path] = solution_paths(x.T @ x / 80, 80, 119, "lasso", patience=np.inf)
    expected = lasso_path(x[:, :-1], x[:, -1], alphas=path.lambdas, tol=1e-12, max_iter=100_000)[1]
    assert len(path.lambdas) > 5
    assert full(path, 120)[:, :-1] == pytest.approx(expected.T, abs=1e-5)


def test_the_grid_is_a_hundred_by_ten_over_four_decades():
    x = standardised(unit_erdos_renyi(6, 0.5, 0), 500, 0)
    paths = solution_paths(x.T @ x / 500, 500, 5, patience=np.inf)
    assert [path.tau for path in paths] == pytest.approx(np.geomspace(1e-4, 1, 10))
    for path in paths:
        assert path.lambdas == pytest.approx(path.lambdas[0] * np.geomspace(1, 1e-4, 100))


def test_the_price_is_the_extended_bic():
    prices = bic_prices(1000, 300)
    assert len(prices) == 53
    assert prices[2] == pytest.approx(2 * np.log(300) + 2 * np.log(999 * 998 / 2))


def test_selection_is_the_smallest_bic_and_ending_early_seldom_changes_it():
    x = standardised(unit_erdos_renyi(100, 0.02, 5), 120, 5)
    matrix = x.T @ x / 120
    early, complete = selections(matrix, 120), selections(matrix, 120, patience=np.inf)
    for node in range(0, 100, 10):
        path = min(solution_paths(matrix, 120, node), key=lambda path: path.bic.min())
        assert set(path.variables[path.coefficients[path.bic.argmin()] != 0]) == set(
            early[early[:, 0] == node, 1]
        )
    assert len({node for node, _ in set(map(tuple, early)) ^ set(map(tuple, complete))}) <= 3


def test_selection_ignores_the_order_of_the_columns():
    x = standardised(barabasi_albert(150, 2, seed=1), 60, 1)
    matrix, order = x.T @ x / 60, np.random.default_rng(0).permutation(150)
    shuffled = order[selections(np.ascontiguousarray(matrix[np.ix_(order, order)]), 60)]
    assert sorted(shuffled.tolist()) == sorted(selections(matrix, 60).tolist())


def test_a_copied_column_selects_its_twin_and_an_unrelated_one_nothing():
    matrix = np.eye(4)
    matrix[0, 1] = matrix[1, 0] = 1
    assert selections(matrix, 50).tolist() == [[0, 1], [1, 0]]
