"""What a search asks of a measure of association, and the plain loop that answers for the slow ones."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from numba import njit
from scipy import special

from equidag import progress
from equidag.independence.rule import Rule

MeasureName = Literal["correlation", "covariance", "odds_ratio"]
Learner = Literal["splines", "trees"]
Missing = Literal["em", "complete", "pairwise", "testwise", "impute"]

POOL, TARGET, GIVEN = 1, 2, 4


class Batch(NamedTuple):
    """Questions of the form: which of x's targets does some subset of this pool separate from x?

    Question q is about `node[q]`, and owns the entries `start[q]:start[q + 1]` of `member` and `role`.
    A role is a sum of POOL, TARGET and GIVEN. The conditioning set starts as the GIVEN members; choosing a
    POOL member adds it, or takes it out if it is GIVEN. A target is never tested given itself.
    """

    node: np.ndarray  # int64
    start: np.ndarray  # int64
    member: np.ndarray  # int64
    role: np.ndarray  # int8


class Answer(NamedTuple):
    """For each entry of a batch that is a target, the separating set with the smallest |t|/s."""

    score: np.ndarray  # that |t|/s, or inf if no set separates
    chosen: np.ndarray  # (entries, size) the pool members chosen for it
    tests: int
    untestable: int


class Votes(NamedTuple):
    """For each entry that is a target: how many sets separate it, and how many of those hold each member."""

    separating: np.ndarray
    start: np.ndarray  # where the entry's counts begin in `holding`, one for each POOL member in order
    holding: np.ndarray


class Association(NamedTuple):
    """One estimate t with its standard error s. A test that cannot be made has t = NaN."""

    t: float
    s: float
    n: int
    df: int = 1  # above 1 for unordered categories, where t/s is the root of a likelihood-ratio statistic

    @property
    def score(self) -> float:
        return abs(self.t) / self.s

    @property
    def p_value(self) -> float:
        return float(special.chdtrc(self.df, self.score**2))

    def is_clear(self, checks: int) -> bool:
        """Clearly not 0, even as one of so many that were looked at."""
        return self.p_value * checks < 0.01


UNTESTABLE = Association(np.nan, np.nan, 0)


class Measure(ABC):
    """Associations among the nodes `names`, each adjusted for the variables in `baseline`."""

    label: str  # in words, such as "partial correlation"
    names: tuple[str, ...]
    baseline: tuple[str, ...] = ()
    n: int  # the n of δ = C/√n
    warnings: tuple[str, ...] = ()
    vote_budget = 2**10  # the most sets that one variable's neighbours cast in a vote on colliders

    @abstractmethod
    def association(self, x: int, y: int, given: tuple[int, ...]) -> Association:
        """The association of two nodes given a sorted set of others. The order of x and y is immaterial."""

    def equivalence_rule(self, c: float, alpha: float = 0.05) -> Rule:
        """The equivalence rule whose margin is about C standard errors."""
        return Rule(alpha, delta=c / self.n**0.5)

    def margin(self, rule: Rule, x: int, y: int) -> float:
        """The rule's margin for a pair, on the scale of t."""
        if rule.c is not None:
            return rule.c * self.association(x, y, ()).s
        return rule.delta or 0.0

    def natural(self, t: float) -> float:
        """t on the scale that users read and give δ in."""
        return t

    def separates(self, rule: Rule, x: int, y: int, found: Association) -> bool:
        margin = self.margin(rule, x, y) / found.s
        return bool(margin >= rule.least_margin and found.score <= rule.limit(margin, found.df))

    def candidate_pairs(self, rule: Rule) -> np.ndarray:
        """Sorted pairs that include all which survive the marginal test."""
        return np.column_stack(np.triu_indices(len(self.names), 1))

    def separate(self, rule: Rule, batch: Batch, size: int) -> Answer:
        """Try every choice of `size` pool members."""
        score = np.full(len(batch.member), np.inf)
        chosen = np.zeros((len(score), size), np.int64)
        tests = untestable = 0
        for entry, choice, found, separated in self._tests(rule, batch, size):
            tests += 1
            untestable += math.isnan(found.t)
            if separated and found.score < score[entry]:
                score[entry], chosen[entry] = found.score, batch.member[list(choice)]
        return Answer(score, chosen, tests, untestable)

    def vote(self, rule: Rule, batch: Batch, largest: np.ndarray) -> Votes:
        """Try every choice of up to `largest[q]` pool members."""
        votes = empty_votes(batch)
        owner = np.repeat(np.arange(len(batch.node)), np.diff(batch.start))
        pooled = np.concatenate([[0], np.cumsum(batch.role & POOL)])
        rank = pooled[:-1] - pooled[batch.start[owner]]
        for size in range(largest.max(initial=-1) + 1):
            role = np.where(largest[owner] >= size, batch.role, 0)
            for entry, choice, _, separated in self._tests(rule, batch._replace(role=role), size):
                if separated:
                    votes.separating[entry] += 1
                    votes.holding[votes.start[entry] + rank[list(choice)]] += 1
        return votes

    def _tests(
        self, rule: Rule, batch: Batch, size: int
    ) -> Iterator[tuple[int, tuple[int, ...], Association, bool]]:
        member, role = batch.member.tolist(), batch.role.tolist()
        for q, x in enumerate(batch.node.tolist()):
            entries = range(batch.start[q], batch.start[q + 1])
            targets = [entry for entry in entries if role[entry] & TARGET]
            base = {member[entry] for entry in entries if role[entry] & GIVEN}
            for choice in combinations([e for e in entries if targets and role[e] & POOL], size):
                given = tuple(sorted(base ^ {member[entry] for entry in choice}))
                progress.report(q / len(batch.node))
                for entry in targets:
                    if (y := member[entry]) not in given:
                        found = self.association(x, y, given)
                        yield entry, choice, found, self.separates(rule, x, y, found)


def empty_votes(batch: Batch) -> Votes:
    start = _vote_starts(batch.start, batch.role)
    return Votes(np.zeros(len(batch.role), np.int64), start, np.zeros(start[-1], np.int64))


@njit(cache=True)
def _vote_starts(bounds: np.ndarray, role: np.ndarray) -> np.ndarray:
    start = np.zeros(len(role) + 1, np.int64)
    for q in range(len(bounds) - 1):
        pool = 0
        for entry in range(bounds[q], bounds[q + 1]):
            pool += role[entry] & POOL
        for entry in range(bounds[q], bounds[q + 1]):
            start[entry + 1] = start[entry] + (pool if role[entry] & TARGET else 0)
    return start
