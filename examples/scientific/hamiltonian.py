"""Samples the posterior of a logistic regression by Hamiltonian Monte Carlo, on mapped chains."""

from functools import partial

import tnp

LEAPS, STEP = 10, 0.04
Pair = tuple[tnp.ndarray, tnp.ndarray]


def potential(x: tnp.ndarray, y: tnp.ndarray, weights: tnp.ndarray) -> tnp.ndarray:
    """The negative logarithm of the posterior, with a standard normal prior."""
    logits = x @ weights
    return tnp.sum(tnp.logaddexp(0.0, logits) - y * logits) + 0.5 * weights @ weights


def chain(
    x: tnp.ndarray, y: tnp.ndarray, momenta: tnp.ndarray, allowances: tnp.ndarray
) -> tnp.ndarray:
    """A sample for each momentum. A move counts if it gains less energy than its allowance."""
    slope = tnp.grad(partial(potential, x, y))

    def energy(position: tnp.ndarray, momentum: tnp.ndarray) -> tnp.ndarray:
        return potential(x, y, position) + 0.5 * momentum @ momentum

    def leap(_: tnp.ndarray, state: Pair) -> Pair:
        halfway = state[0] + STEP / 2 * state[1]
        momentum = state[1] - STEP * slope(halfway)
        return halfway + STEP / 2 * momentum, momentum

    def move(position: tnp.ndarray, draws: Pair) -> Pair:
        start = position, draws[0]
        end = tnp.fori_loop(0, LEAPS, leap, start)
        kept = tnp.where(energy(*end) - energy(*start) < draws[1], end[0], position)
        return kept, kept

    samples: tnp.ndarray = tnp.scan(move, tnp.zeros(x.shape[1]), (momenta, allowances))[1]
    return samples


def main() -> None:
    rng = tnp.random.default_rng(0)
    truth, x = tnp.asarray([1.5, -1.0, 0.5, 0.0]), rng.standard_normal((500, 4))
    y = rng.binomial(1, tnp.special.expit(x @ truth))
    chains = tnp.function(tnp.vmap(partial(chain, x, y)))
    samples = chains(rng.standard_normal((16, 400, 4)), rng.exponential(size=(16, 400)))[:, 100:]
    low, high = tnp.quantile(samples, [0.005, 0.995], axis=(0, 1))
    for row in zip(truth, low, high, strict=True):
        print("weight {:.2f}, 99% interval {:.2f} to {:.2f}".format(*row))


if __name__ == "__main__":
    main()
