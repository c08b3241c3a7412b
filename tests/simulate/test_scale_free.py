import numpy as np
import pytest

from equidag.simulate.scale_free import barabasi_albert, unit_erdos_renyi


@pytest.mark.parametrize(("hubs", "hub_end"), [("parents", 0), ("children", 1)])
def test_one_edge_a_node_gives_a_tree_whose_hubs_are_at_one_end(hubs, hub_end):
    model = barabasi_albert(2000, 1, hubs, seed=0)
    assert len(model.pairs) == 1999 and (model.pairs[:, 0] < model.pairs[:, 1]).all()
    assert np.bincount(model.pairs[:, 1 - hub_end]).max() == 1
    assert np.bincount(model.pairs[:, hub_end]).max() > 30
    # Preferential attachment leaves two thirds of the nodes with one edge.
    assert (np.bincount(model.pairs.ravel()) == 1).mean() == pytest.approx(2 / 3, abs=0.03)


def test_repeated_proposals_merge():
    pairs = barabasi_albert(300, 2, seed=0).pairs
    assert 560 < len(np.unique(pairs, axis=0)) == len(pairs) < 597


def test_weights_are_one():
    model = unit_erdos_renyi(400, 0.01, seed=0)
    assert (model.weights == 1).all() and len(model.pairs) == pytest.approx(798, rel=0.15)
