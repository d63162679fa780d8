"""Fits the rates of a predator and prey model to noisy counts, through its solver, and plots it.

The one argument is the picture's path.
"""

import sys

from matplotlib import pyplot

import tnp

STEPS, STEP = 200, 0.05


def solve(rates: tnp.ndarray) -> tnp.ndarray:
    """Lotka and Volterra's two populations after each step of the classic Runge-Kutta method."""

    def slope(y: tnp.ndarray) -> tnp.ndarray:
        return y * tnp.stack([rates[0] - rates[1] * y[1], rates[2] * y[0] - rates[3]])

    def step(y: tnp.ndarray, _: None) -> tuple[tnp.ndarray, tnp.ndarray]:
        k1 = slope(y)
        k2 = slope(y + STEP / 2 * k1)
        k3 = slope(y + STEP / 2 * k2)
        y += STEP / 6 * (k1 + 2 * k2 + 2 * k3 + slope(y + STEP * k3))
        return y, y

    path: tnp.ndarray = tnp.scan(step, tnp.asarray([2.0, 0.5]), length=STEPS)[1]
    return path


@tnp.function
def improve(rates: tnp.ndarray, counts: tnp.ndarray) -> tnp.ndarray:
    """Half a step of Gauss and Newton's method."""
    jacobian = tnp.jacfwd(solve)(rates).reshape(-1, len(rates))
    return rates + 0.5 * tnp.linalg.lstsq(jacobian, tnp.ravel(counts - solve(rates)))[0]


def main(picture: str) -> None:
    noise = tnp.random.default_rng(0).normal(0, 0.1, (STEPS, 2))
    counts = solve(tnp.asarray([1.2, 0.8, 0.9, 1.1])) + noise
    rates = tnp.ones(4)
    for _ in range(30):
        rates = improve(rates, counts)
    print("rates {:.2f}, {:.2f}, {:.2f}, {:.2f}".format(*rates))
    times = STEP * tnp.arange(1, STEPS + 1)
    pyplot.plot(times, counts, ".", color="silver")
    pyplot.plot(times, solve(rates), label=["prey", "predators"])
    pyplot.xlabel("time")
    pyplot.legend()
    pyplot.savefig(picture)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "fit_ode.png")
