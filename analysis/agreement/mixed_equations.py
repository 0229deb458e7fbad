"""Henderson's mixed-model equations for random factors and a grand mean.

The factor with the most levels is absorbed. The rest is inverted if it is small. Otherwise it is
solved by conjugate gradients, and the traces that REML needs come from random probes.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from analysis.agreement.design import means, sums
from analysis.agreement.estimate import Codes, Floats

_LARGEST_INVERTED = 200
_MOST_PRODUCTS = 5e6  # in building the matrix to invert


class MixedEquations:
    """`factors` holds each factor's level for every score. The scores have variance 1."""

    def __init__(self, factors: Sequence[Codes], score: Floats) -> None:
        self.largest = int(np.argmax([codes.max() for codes in factors]))
        self.many, self.score = factors[self.largest], score
        self.per_many = sums(self.many)
        kept = [codes for at, codes in enumerate(factors) if at != self.largest]
        self.sizes = [int(codes.max()) + 1 for codes in kept]
        self.kept = sparse.hstack([_indicators(codes) for codes in kept], format="csr")
        self.crossings = (self.kept.T @ self.kept).tocsr()
        self.links = (_indicators(self.many).T @ self.kept).tocsr()
        self.back = self.links.T
        self.by_kept = self.kept.T @ score
        size = sum(self.sizes)
        products = np.square(np.diff(self.links.indptr), dtype=float).sum()
        self.inverted = size <= _LARGEST_INVERTED and products <= _MOST_PRODUCTS
        self.tolerance = 1e-6 if self.inverted else 2e-5
        self.probes = np.eye(size) if self.inverted else self._random_probes(size)
        self.solution = np.zeros((size, 1 + self.probes.shape[1]))

    def _random_probes(self, size: int) -> Floats:
        """Signs dealt out by how each level scored, so that names do not change the result."""
        count = int(np.clip(3000 // min(self.sizes), 2, 16))
        deviation = self.score - means(self.many, self.score)[self.many]
        key = (self.kept.T @ (deviation**2 + np.pi * self.score**2)).round(9)
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (size, count))
        probes: Floats = signs[np.argsort(np.argsort(key, kind="stable"))] / np.sqrt(count)
        return probes

    def solve(self, penalties: Floats) -> tuple[list[Floats], Floats, float]:
        """Each factor's effects, their effective numbers, and the residual sum of squares.

        A factor's penalty is the residual variance over its own.
        """
        on_many = penalties[self.largest]
        on_kept = np.repeat(np.delete(penalties, self.largest), self.sizes)
        share = 1 / (self.per_many + on_many)
        totals = sums(self.many, self.score)
        # The grand mean is absorbed too: its weight, and what each kept level shares with it.
        weight, common = on_many * share @ self.per_many, self.back @ (on_many * share)
        mean = on_many * share @ totals / weight
        target = self.by_kept - self.back @ (share * totals) - common * mean
        targets = np.column_stack([target, self.probes])
        self.solution = self._solved(share, common / np.sqrt(weight), on_kept, targets)

        kept, inverse = self.solution[:, 0], self.solution[:, 1:]
        mean -= common @ kept / weight
        many = share * (totals - self.per_many * mean - self.links @ kept)
        residuals = self.score - mean - many[self.many] - self.kept @ kept

        first = np.arange(len(kept)) < self.sizes[0]
        left, right = (x - np.outer(first, common @ x / weight) for x in (inverse, self.probes))
        shared = (
            self._trace(share**2, left, right) + np.square(self.per_many * share).sum() / weight
        )
        levels = np.sum(self.probes * (self.probes - on_kept[:, None] * inverse), axis=1)
        cuts = np.cumsum(self.sizes)[:-1]
        effects, numbers = np.split(kept, cuts), [part.sum() for part in np.split(levels, cuts)]
        effects.insert(self.largest, many)
        numbers.insert(self.largest, self.per_many @ share - on_many * shared)
        return effects, np.array(numbers), float(residuals @ residuals)

    @cached_property
    def _grams(self) -> tuple[Codes, Floats]:
        """For each number of scores that absorbed levels have: one of them, and all their links."""
        counts, examples = np.unique(self.per_many, return_index=True)
        alike = [self.links[self.per_many == count] for count in counts]
        return examples, np.stack([(links.T @ links).toarray() for links in alike], axis=-1)

    def _gram(self, weights: Floats) -> Floats:
        """links' × weights × links, for weights that depend only on the number of scores."""
        examples, grams = self._grams
        return grams @ weights[examples]

    def _trace(self, weights: Floats, left: Floats, right: Floats) -> float:
        if self.inverted:
            return float(np.sum(left * (self._gram(weights) @ right)))
        return float(weights @ np.einsum("ij,ij->i", self.links @ left, self.links @ right))

    def _solved(self, share: Floats, common: Floats, penalty: Floats, targets: Floats) -> Floats:
        if self.inverted:
            matrix = self.crossings.toarray() + np.diag(penalty)
            matrix -= self._gram(share) + np.outer(common, common)
            return np.asarray(np.linalg.solve(matrix, targets), dtype=float)

        def times(x: Floats) -> Floats:
            absorbed = self.back @ (share[:, None] * (self.links @ x))
            absorbed += np.outer(common, common @ x)
            product: Floats = self.crossings @ x + penalty[:, None] * x - absorbed
            return product

        diagonal = self.crossings.diagonal() + penalty - self.links.power(2).T @ share
        return _conjugate_gradients(times, diagonal, targets, self.solution)


def _indicators(codes: Codes) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)))


def _conjugate_gradients(
    times: Callable[[Floats], Floats], diagonal: Floats, targets: Floats, x: Floats
) -> Floats:
    """Solve for all columns at once, which SciPy's solver cannot, starting from `x`."""
    scale = 1 / diagonal[:, None]
    rest = targets - times(x)
    step = scale * rest
    size = np.sum(rest * step, axis=0)
    enough = 1e-11 * np.sum(targets * targets * scale, axis=0)
    for _ in range(len(x)):
        if np.all(size <= enough):
            break
        moved = times(step)
        length = size / np.maximum(np.sum(step * moved, axis=0), 1e-300)
        x, rest = x + length * step, rest - length * moved
        size, before = np.sum(rest * rest * scale, axis=0), size
        step = scale * rest + size / np.maximum(before, 1e-300) * step
    return x
