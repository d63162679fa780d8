"""Fits a Gaussian process to noisy samples of a curve, by the gradient of its likelihood."""

import tnp


def covariance(logs: tnp.ndarray, a: tnp.ndarray, b: tnp.ndarray) -> tnp.ndarray:
    """`logs` has the logarithms of the amplitude, the length scale and the noise."""
    distances = tnp.sum(tnp.square(a[:, None] - b[None]), axis=-1)
    return tnp.exp(2 * logs[0] - 0.5 * distances * tnp.exp(-2 * logs[1]))


def with_noise(logs: tnp.ndarray, x: tnp.ndarray) -> tnp.ndarray:
    return covariance(logs, x, x) + tnp.exp(2 * logs[2]) * tnp.eye(len(x))


def loss(logs: tnp.ndarray, x: tnp.ndarray, y: tnp.ndarray) -> tnp.ndarray:
    """The negative logarithm of the likelihood, but for a constant."""
    lower = tnp.linalg.cholesky(with_noise(logs, x))
    whitened = tnp.linalg.solve_triangular(lower, y, lower=True)
    return 0.5 * whitened @ whitened + tnp.sum(tnp.log(tnp.diagonal(lower)))


def descend(logs: tnp.ndarray, x: tnp.ndarray, y: tnp.ndarray) -> tnp.ndarray:
    slope: tnp.ndarray = tnp.grad(loss)(logs, x, y)
    return logs - 0.3 * slope / len(x)


def main() -> None:
    rng = tnp.random.default_rng(0)
    x = rng.uniform(-3, 3, (200, 1))
    y = tnp.sin(2 * x[:, 0]) + rng.normal(0, 0.1, 200)
    logs, step = tnp.zeros(3), tnp.function(descend)
    for _ in range(300):
        logs = step(logs, x, y)
    grid = tnp.linspace(-3, 3, 101)[:, None]
    mean = covariance(logs, grid, x) @ tnp.linalg.solve(with_noise(logs, x), y)
    print("amplitude {:.2f}, length {:.2f}, noise {:.3f}".format(*tnp.exp(logs)))
    print(f"largest error {tnp.max(abs(mean - tnp.sin(2 * grid[:, 0]))):.3f}")


if __name__ == "__main__":
    main()
