"""Programs from other fields, at odd sizes. They show what carries over: never tune for them."""

from backends import Array, Backend, Program, Transforming
from workloads import Workload


def option_prices(b: Backend) -> Program:
    """Black and Scholes, with a logistic fit of the normal distribution."""

    def normal(z: Array) -> Array:
        return 1.0 / (1.0 + b.xp.exp(-1.5976 * z - 0.070566 * z * z * z))

    def prices(u: Array, v: Array, w: Array) -> tuple[Array, Array]:
        spot, strike, years = 100.0 + 5.0 * u, 100.0 + 5.0 * v, 0.5 + w * w
        spread, discounted = 0.3 * b.xp.sqrt(years), strike * b.xp.exp(-0.02 * years)
        d = b.xp.log(spot / discounted) / spread + 0.5 * spread
        call = spot * normal(d) - discounted * normal(d - spread)
        return call, call - spot + discounted

    return prices


def asian_option(b: Backend) -> Program:
    def price(shocks: Array) -> Array:
        paths = 100.0 * b.xp.exp(b.xp.cumsum(0.001 + 0.02 * shocks, 1))
        return b.xp.mean(b.relu(b.xp.mean(paths, axis=1) - 100.0))

    return price


def julia_set(b: Backend) -> Program:
    def step(_: Array, state: tuple[Array, ...]) -> tuple[Array, ...]:
        x, y, count = state
        inside = x * x + y * y < 4.0
        return (
            b.xp.where(inside, x * x - y * y - 0.4, x),
            b.xp.where(inside, 2.0 * x * y + 0.3, y),
            b.xp.where(inside, count + 1.0, count),
        )

    return lambda x, y: b.fori_loop(0, 30, step, (x, y, b.xp.zeros_like(x)))[2]


def reaction_diffusion(b: Backend) -> Program:
    """Gray and Scott's two chemicals, on a torus."""

    def spread(u: Array) -> Array:
        roll = b.xp.roll
        return roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1) - 4.0 * u

    def step(_: Array, state: tuple[Array, Array]) -> tuple[Array, Array]:
        u, v = state
        rate = u * v * v
        return u + 0.16 * spread(u) - rate + 0.04 * (1.0 - u), v + 0.08 * spread(v) + rate - 0.1 * v

    return lambda u, v: b.fori_loop(0, 15, step, (0.5 + 0.05 * u, 0.25 + 0.05 * v))


def corner_response(b: Backend) -> Program:
    """Harris's detector."""

    def box(x: Array) -> Array:
        rows = x[:-2] + x[1:-1] + x[2:]
        return rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]

    def response(image: Array) -> Array:
        dx, dy = image[1:-1, 2:] - image[1:-1, :-2], image[2:, 1:-1] - image[:-2, 1:-1]
        xx, yy, xy = box(dx * dx), box(dy * dy), box(dx * dy)
        return xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy)

    return response


def mixture_step(b: Backend) -> Program:
    """Expectation and maximization, for the means of a Gaussian mixture."""

    def step(points: Array, means: Array) -> Array:
        score = -0.5 * b.xp.sum(b.xp.square(points[:, None, :] - means[None]), axis=-1)
        weight = b.xp.exp(score - b.max_last(score))
        weight = weight / b.xp.sum(weight, axis=1, keepdims=True)
        return (b.xp.swapaxes(weight, 0, 1) @ points) / b.xp.sum(weight, axis=0)[:, None]

    return step


def kernel_regression(b: Backend) -> Program:
    def predict(queries: Array, points: Array, values: Array) -> Array:
        near = b.xp.exp(-0.2 * b.xp.sum(b.xp.square(queries[:, None] - points[None]), axis=-1))
        return b.xp.sum(near * values, axis=1) / b.xp.sum(near, axis=1)

    return predict


def molecular_forces(b: Transforming) -> Program:
    """The gradient of a softened Lennard-Jones energy."""

    def energy(parameters: tuple[Array]) -> Array:
        (x,) = parameters
        inverse = 1.0 / (b.xp.sum(b.xp.square(x[:, None] - x[None]), axis=-1) + 0.9)
        sixth = inverse * inverse * inverse
        return b.xp.sum(sixth * sixth - sixth)

    gradient = b.grad(energy)
    return lambda x: gradient((3.0 * x,))


def logistic_gradient(b: Transforming) -> Program:
    def loss(parameters: tuple[Array], features: Array, signs: Array) -> Array:
        margin = signs * (features @ parameters[0]) * 0.1
        return b.xp.mean(b.xp.log(1.0 + b.xp.exp(-margin)))

    gradient = b.grad(loss)
    return lambda w, features, signs: gradient((w,), features, signs)


def recurrent_network(b: Backend) -> Program:
    """A gated unit, over a sequence."""

    def run(inputs: Array, start: Array, w: Array, u: Array) -> Array:
        size = start.shape[1]

        def step(t: Array, h: Array) -> Array:
            z = 0.1 * (inputs[t] @ w + h @ u)
            keep = 1.0 / (1.0 + b.xp.exp(-z[:, :size]))
            return keep * h + (1.0 - keep) * b.xp.tanh(z[:, size:])

        return b.fori_loop(0, inputs.shape[0], step, start)

    return run


def covariance_prediction(b: Backend) -> Program:
    """The first half of a Kalman filter's step, for many tracks."""
    return lambda f, p, q: f @ p @ b.xp.swapaxes(f, 1, 2) + q


def shortest_paths(b: Backend) -> Program:
    """Floyd and Warshall."""

    def through(k: Array, d: Array) -> Array:
        return b.xp.minimum(d, d[:, k][:, None] + d[k][None, :])

    return lambda w: b.fori_loop(0, w.shape[0], through, w * w + 0.1)


HELD_OUT = [
    Workload("option_prices", option_prices, ((250_003,),) * 3, "float64", batched=(0, 1, 2)),
    Workload("asian_option", asian_option, ((10_007, 61),)),
    Workload("julia_set", julia_set, ((301, 403),) * 2, batched=(0, 1)),
    Workload("reaction_diffusion", reaction_diffusion, ((397, 419),) * 2, batched=(0, 1)),
    Workload("corner_response", corner_response, ((723, 1283),)),
    Workload("mixture_step", mixture_step, ((30_011, 5), (11, 5)), "float64"),
    Workload("kernel_regression", kernel_regression, ((1501, 7), (1103, 7), (1103,))),
    Workload("molecular_forces", molecular_forces, ((701, 3),), "float64", transforms=True),
    Workload(
        "logistic_gradient",
        logistic_gradient,
        ((53,), (20_011, 53), (20_011,)),
        transforms=True,
        batched=(1, 2),
    ),
    Workload(
        "recurrent_network", recurrent_network, ((33, 19, 41), (19, 67), (41, 134), (67, 134))
    ),
    Workload(
        "covariance_prediction",
        covariance_prediction,
        ((5003, 6, 6),) * 3,
        "float64",
        batched=(0, 1, 2),
    ),
    Workload("shortest_paths", shortest_paths, ((157, 157),)),
]
