"""The one skeleton search. PC, tiers, PenPC and FCI differ only in the candidate sets that they hand it.

At each level the candidates are fixed before any edge is dropped, and every set is tried, so neither the
skeleton nor the separating sets depend on the order of the columns.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from equidag import progress
from equidag.graph.orientation_kernel import adjacency
from equidag.independence.measure import GIVEN, POOL, TARGET, Batch, Measure
from equidag.independence.rule import Rule
from equidag.search.constraints import Constraints, is_among

Candidates = Callable[[np.ndarray, int], tuple[Batch, np.ndarray] | None]
"""From the mask of surviving pairs and a level: a batch, with the pair that each of its entries stands for.

None ends the search.
"""


class Drops(NamedTuple):
    """The pairs dropped at one level, each with its separating set that has the smallest |t|/s."""

    pair: np.ndarray
    sets: np.ndarray  # a row each, padded with −1


class Level(NamedTuple):
    """Enough to ask a level's questions again."""

    candidates: Candidates
    size: int
    drops_before: int


@dataclass(frozen=True, eq=False)
class Skeleton:
    size: int
    pairs: np.ndarray  # the sorted pairs that the search started from
    alive: np.ndarray  # per pair: no set has separated it
    rest_given_all: bool = False  # other pairs are separated by all other nodes, and not by the empty set
    drops: tuple[Drops, ...] = ()
    levels: tuple[Level, ...] = ()
    tests: int = 0
    untestable: int = 0
    cut_short: bool = False  # larger sets remained when the search reached its depth limit

    @classmethod
    def starting_from(cls, size: int, pairs: np.ndarray, rest_given_all: bool = False) -> Skeleton:
        return cls(size, pairs, np.ones(len(pairs), bool), rest_given_all)

    @cached_property
    def edges(self) -> np.ndarray:
        return self.pairs[self.alive]

    @cached_property
    def _keys(self) -> np.ndarray:
        return self.pairs[:, 0] * self.size + self.pairs[:, 1]

    def _key(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.minimum(a, b) * self.size + np.maximum(a, b)

    @cached_property
    def _held(self) -> np.ndarray:
        """Sorted keys of (pair, member of its separating set)."""
        held = [(self._keys[pair, None] * self.size + sets)[sets >= 0] for pair, sets in self.drops]
        return np.sort(np.concatenate([np.zeros(0, np.int64), *held]))

    def is_separated(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return ~is_among(self._key(a, b), self._keys[self.alive])

    def holds(self, a: np.ndarray, middle: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Whether each `middle` is in the set that separates a from b."""
        key = self._key(a, b)
        held = is_among(key * self.size + middle, self._held)
        return held | ~is_among(key, self._keys) if self.rest_given_all else held

    def separating_set(self, a: int, b: int) -> tuple[int, ...] | None:
        """None for a pair that no set separates."""
        if not self.is_separated(np.array([a]), np.array([b]))[0]:
            return None
        others = np.setdiff1d(np.arange(self.size), [a, b])
        return tuple(others[self.holds(np.full_like(others, a), others, np.full_like(others, b))].tolist())


def search_skeleton(
    measure: Measure, rule: Rule, start: Skeleton, candidates: Candidates, max_depth: int | None = None
) -> Skeleton:
    """Drops what it can of `start`, which may itself be the result of a search."""
    alive, drops, levels = start.alive.copy(), list(start.drops), list(start.levels)
    tests, untestable, cut_short = start.tests, start.untestable, start.cut_short
    for level in count():
        if (asked := candidates(alive, level)) is None:
            break
        if max_depth is not None and level > max_depth:
            cut_short = True
            break
        batch, pair = asked
        levels.append(Level(candidates, level, len(drops)))
        progress.report_depth(level)
        progress.report(0, f"Depth {level}: testing {np.count_nonzero(alive):,} edges")
        answer = measure.separate(rule, batch, level)
        tests, untestable = tests + answer.tests, untestable + answer.untestable
        if len(hits := _drop(alive, pair, answer.score)):
            drops.append(Drops(pair[hits], _full_sets(batch, hits, answer.chosen)))
    progress.report_depth(None)
    return Skeleton(
        start.size,
        start.pairs,
        alive,
        start.rest_given_all,
        tuple(drops),
        tuple(levels),
        tests,
        untestable,
        cut_short,
    )


class _Anything(Rule):
    """Passes every test that could have dropped the edge."""

    def limit(self, margin: Any, df: int = 1) -> Any:
        return 0 * margin + 1e9


def closest_set(measure: Measure, rule: Rule, skeleton: Skeleton, a: int, b: int) -> tuple[int, ...]:
    """Of all the sets that the search tried for a pair, the one with the smallest |t|/s."""
    closest: tuple[int, ...] = ()
    best = np.inf
    for candidates, size, drops_before in skeleton.levels:
        alive = np.ones(len(skeleton.pairs), bool)
        for drops in skeleton.drops[:drops_before]:
            alive[drops.pair] = False
        if (asked := candidates(alive, size)) is None:
            continue
        batch, pair = asked
        own = (skeleton.pairs[pair] == sorted((a, b))).all(axis=1)
        batch = batch._replace(role=np.where(own, batch.role, batch.role & ~TARGET).astype(np.int8))
        answer = measure.separate(_Anything(rule.alpha, rule.delta, rule.c), batch, size)
        if answer.score.min(initial=np.inf) < best:
            entry = np.array([answer.score.argmin()])
            members = _full_sets(batch, entry, answer.chosen)[0]
            best, closest = answer.score[entry[0]], tuple(sorted(members.tolist()))
    return closest


def _full_sets(batch: Batch, entries: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The conditioning sets that these entries' choices amount to."""
    chosen = chosen.take(entries, axis=0)
    if batch.role[batch.role.argmax()] < GIVEN:
        return chosen
    sets = []
    for question, choice in zip(
        np.searchsorted(batch.start, entries, "right") - 1, chosen.tolist(), strict=True
    ):
        own = slice(*batch.start[question : question + 2])
        sets.append(sorted(set(batch.member[own][batch.role[own] >= GIVEN].tolist()) ^ set(choice)))
    padded = np.full((len(sets), max(map(len, sets))), -1)
    for row, members in zip(padded, sets, strict=True):
        row[: len(members)] = members
    return padded


@njit(cache=True)
def _drop(alive: np.ndarray, pair: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Marks the separated pairs as dropped, and returns for each the entry with the smallest score."""
    best, count = np.full(len(alive), -1), 0
    for entry in range(len(score)):
        if score[entry] < np.inf and (best[pair[entry]] < 0 or score[entry] < score[best[pair[entry]]]):
            best[pair[entry]] = entry
    for index in range(len(alive)):
        if best[index] >= 0:
            alive[index], best[count] = False, best[index]
            count += 1
    return best[:count]


def neighbourhoods(pairs: np.ndarray, constraints: Constraints) -> Candidates:
    """PC's candidates: subsets of a node's surviving neighbours."""
    nodes = np.arange(constraints.size)
    start, member, pair = adjacency(constraints.size, pairs)
    role = np.full(len(member), POOL | TARGET, np.int8)
    if not constraints.is_empty:
        owner = nodes.repeat(start[1:] - start[:-1])
        role -= POOL * ~constraints.may_condition(owner, member)
        if constraints.has_arrows:
            role -= TARGET * constraints.is_required(owner, member)

    return partial(_neighbours_at, nodes, (start, member, role, pair))


def _neighbours_at(
    nodes: np.ndarray, entries: tuple[np.ndarray, ...], alive: np.ndarray, level: int
) -> tuple[Batch, np.ndarray] | None:
    start, member, role, pair = entries
    start, member, role, pair = _surviving(start, member, role, pair, alive, level)
    return (Batch(nodes, start, member, role), pair) if len(pair) else None


@njit(cache=True)
def _surviving(
    start: np.ndarray, member: np.ndarray, role: np.ndarray, pair: np.ndarray, alive: np.ndarray, level: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The entries whose pair is alive, for the nodes that have a target and `level` other pool members."""
    bounds, count = np.zeros_like(start), 0
    members, roles, pairs = np.empty_like(member), np.empty_like(role), np.empty_like(pair)
    for node in range(len(start) - 1):
        pool, needed = 0, len(member) + 1
        for entry in range(start[node], start[node + 1]):
            if alive[pair[entry]]:
                members[count], roles[count], pairs[count] = member[entry], role[entry], pair[entry]
                count += 1
                pool += role[entry] & POOL
                if role[entry] & TARGET:
                    needed = min(needed, level + (role[entry] & POOL))
        bounds[node + 1] = count = count if pool >= needed else bounds[node]
    return bounds, members[:count], roles[:count], pairs[:count]
