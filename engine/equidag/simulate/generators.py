"""Random linear models, as in the e-PC and PenPC papers."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from equidag.graph.graph import ARROW, TAIL, Graph

Noise = Literal["normal", "t5", "exponential", "uniform"]
Seed = int | np.random.Generator | np.random.SeedSequence | None


@dataclass(frozen=True, eq=False)
class LinearModel:
    """Each variable is a weighted sum of its parents plus noise. Nodes are numbered in causal order."""

    names: tuple[str, ...]
    pairs: np.ndarray  # sorted (cause, effect)
    weights: np.ndarray
    noise_sd: np.ndarray | None = None  # 1 if not given

    @property
    def dag(self) -> Graph:
        marks = np.tile(np.array([TAIL, ARROW], np.int8), (len(self.pairs), 1))
        return Graph.from_arrays(self.names, self.pairs, marks)

    def _propagate(self, values: np.ndarray) -> np.ndarray:
        for (cause, effect), weight in zip(self.pairs.tolist(), self.weights.tolist(), strict=True):
            values[effect] += weight * values[cause]
        return values

    def sample(self, n: int, seed: Seed = None, noise: Noise = "normal") -> pd.DataFrame:
        rng, shape = np.random.default_rng(seed), (len(self.names), n)
        values = {  # each with mean 0 and variance 1
            "normal": lambda: rng.standard_normal(shape),
            "t5": lambda: rng.standard_t(5, shape) * 0.6**0.5,
            "exponential": lambda: rng.standard_exponential(shape) - 1,
            "uniform": lambda: rng.uniform(-(3**0.5), 3**0.5, shape),
        }[noise]()
        if self.noise_sd is not None:
            values *= self.noise_sd[:, None]
        return pd.DataFrame(self._propagate(values).T, columns=list(self.names))

    def total_effect(self, exposure: str, outcome: str) -> float:
        push = np.zeros(len(self.names))
        push[self.names.index(exposure)] = 1
        return float(self._propagate(push)[self.names.index(outcome)])


def node_names(size: int) -> tuple[str, ...]:
    return tuple(f"X{i + 1}" for i in range(size))


def _random_pairs(size: int, probability: float, rng: np.random.Generator) -> np.ndarray:
    # Row by row, so that memory follows the edges and not the pairs.
    rows = [i + 1 + np.flatnonzero(rng.random(size - i - 1) < probability) for i in range(size)]
    return np.column_stack([np.repeat(np.arange(size), [len(row) for row in rows]), np.concatenate(rows)])


def _signed(count: int, low: float, high: float, rng: np.random.Generator) -> np.ndarray:
    return rng.uniform(low, high, count) * rng.choice([-1, 1], count)


def erdos_renyi(
    size: int, probability: float, seed: Seed = None, low: float = 0.25, high: float = 0.9
) -> LinearModel:
    """Each pair is joined with the same probability, by a weight of ±[low, high]."""
    rng = np.random.default_rng(seed)
    pairs = _random_pairs(size, probability, rng)
    return LinearModel(node_names(size), pairs, _signed(len(pairs), low, high, rng))


def dense(size: int = 10, degree: float = 7, seed: Seed = None) -> LinearModel:
    """The e-PC paper's design: weights of ±[0.5, 1], those into each variable divided by √(‖w‖² + 1)."""
    raw = erdos_renyi(size, degree / (size - 1), seed, 0.5, 1.0)
    effects = raw.pairs[:, 1]
    norm = np.sqrt(np.bincount(effects, raw.weights**2, size) + 1)
    return LinearModel(raw.names, raw.pairs, raw.weights / norm[effects])
