"""Which rows have each variable, as bits, so that a test can count its rows without reading them."""

from typing import NamedTuple

import numpy as np

FEW_ROWS = 1024  # these take so few words that grouping them would not pay


class Presence(NamedTuple):
    """Rows with the same gaps share their bits: 5 such rows take one bit worth 4 and one worth 1.

    A large study has far fewer patterns of gaps than rows, so counting takes far fewer words.
    """

    bits: np.ndarray  # (variables, words)
    power: np.ndarray  # per word: each of its bits stands for 2**power rows
    rows: int

    def rows_with(self, variables: list[int]) -> int:
        return int(self._count(np.bitwise_and.reduce(self.bits[variables]))) if self.rows else 0

    def median_overlap(self) -> int:
        """The median, over pairs of variables, of the rows that have both."""
        tally = np.zeros(self.rows + 1, np.int64)
        for i in range(len(self.bits) - 1):
            np.add.at(tally, self._count(self.bits[i] & self.bits[i + 1 :]), 1)
        return int(np.searchsorted(np.cumsum(tally), tally.sum() / 2))

    def _count(self, words: np.ndarray) -> np.ndarray:
        return np.bitwise_count(words) @ (1 << self.power)


NO_GAPS = Presence(np.zeros((0, 0), np.uint64), np.zeros(0, np.int64), 0)


def presence_of(observed: np.ndarray) -> Presence:
    """From a mask with a row for each variable."""
    rows = observed.shape[1]
    groups = [observed]
    if rows > FEW_ROWS:
        patterns = _packed(observed.T)
        order = np.lexsort(patterns.T)
        patterns = patterns[order]
        firsts = np.flatnonzero(np.append(True, (patterns[1:] != patterns[:-1]).any(axis=1)))
        counts = np.diff(firsts, append=rows)
        powers = range(int(counts.max()).bit_length())
        groups = [observed[:, order[firsts[counts >> power & 1 > 0]]] for power in powers]
    words = [_packed(group) for group in groups]
    power = np.arange(len(words)).repeat([part.shape[1] for part in words])
    return Presence(np.concatenate(words, axis=1), power, rows)


def _packed(mask: np.ndarray) -> np.ndarray:
    words = np.zeros((len(mask), -(-mask.shape[1] // 64) * 8), np.uint8)
    words[:, : -(-mask.shape[1] // 8)] = np.packbits(mask, axis=1)
    return words.view(np.uint64)
