"""Knowledge as arrays over a search's nodes. Its size follows the knowledge, not the pairs."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from equidag.graph.orientation_kernel import BACKWARD, FORWARD
from equidag.knowledge import Knowledge

NO_TIER = -1


def is_among(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """`np.isin` for a sorted second array, without its overhead."""
    if not len(ordered):
        return np.zeros(keys.shape, bool)
    return ordered.take(np.searchsorted(ordered, keys), mode="clip") == keys


class Constraints:
    """Every method takes arrays of nodes, and answers for each position."""

    def __init__(self, knowledge: Knowledge, names: Sequence[str]) -> None:
        self.size = len(names)
        index = {name: i for i, name in enumerate(names)} if knowledge.names else {}
        self.tier = np.full(self.size, NO_TIER)
        for name, tier in knowledge.tier_of.items():
            if name in index:
                self.tier[index[name]] = tier

        def keys(arrows: Iterable[tuple[str, str]]) -> np.ndarray:
            inside = (index[a] * self.size + index[b] for a, b in arrows if a in index and b in index)
            return np.array(sorted(inside), np.int64)

        self._required, self._forbidden = keys(knowledge.required), keys(knowledge.forbidden)
        self._ruled_out = keys([*knowledge.forbidden, *((b, a) for a, b in knowledge.required)])
        self.has_arrows = len(self._ruled_out) > 0
        self.is_empty = not self.has_arrows and not (self.tier != NO_TIER).any()

    def is_later(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return (self.tier[a] > self.tier[b]) & (self.tier[b] != NO_TIER)

    def allows(self, cause: np.ndarray, effect: np.ndarray) -> np.ndarray:
        return ~(self.is_later(cause, effect) | is_among(cause * self.size + effect, self._ruled_out))

    def is_required(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """In either direction."""
        return is_among(a * self.size + b, self._required) | is_among(b * self.size + a, self._required)

    def is_absent(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Forbidden both ways, in so many words."""
        return is_among(a * self.size + b, self._forbidden) & is_among(b * self.size + a, self._forbidden)

    def may_condition(self, node: np.ndarray, on: np.ndarray) -> np.ndarray:
        """As in tpc: not on a later variable, nor on one whose edge is absent from the start."""
        later = self.is_later(on, node)
        return ~(later | self.is_absent(node, on)) if self.has_arrows else ~later

    def ways(self, pairs: np.ndarray) -> np.ndarray:
        """The directions that each pair may take, as the bits FORWARD and BACKWARD."""
        a, b = pairs.T
        return (FORWARD * self.allows(a, b) + BACKWARD * self.allows(b, a)).astype(np.int8)

    def with_required(self, pairs: np.ndarray) -> np.ndarray:
        if not len(self._required):
            return pairs
        required = np.sort(np.divmod(self._required, self.size), axis=0)
        keys = np.union1d(pairs[:, 0] * self.size + pairs[:, 1], required[0] * self.size + required[1])
        return np.column_stack(np.divmod(keys, self.size))


constraints_of = lru_cache(maxsize=16)(Constraints)  # sweeps and bootstraps ask for the same again and again
