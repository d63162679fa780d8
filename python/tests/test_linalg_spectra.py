"""Derivatives of eigenvectors and their kin where values repeat: the right number, or NaN."""

import mpmath as mp
import numpy as np
import pytest
from helpers import eager_and_compiled
from test_linalg_derivatives import along, both_modes, exact, forward, normal, weighted, with_values

import tnp
from tnp import linalg


def symmetric(values):
    q = np.linalg.qr(normal(len(values), len(values))).Q
    return (q * values @ q.T + (q * values @ q.T).T) / 2


STEP = normal(4, 4) + normal(4, 4).T


def projector(a):
    v = linalg.eigh(a).eigenvectors[:, :2]
    return weighted(v @ v.T)


def exact_projector(a):
    v = mp.eigsy(a)[1][:, :2]
    return weighted(v * v.T)


def top(a):
    w, v = linalg.eigh(a)
    return weighted(w[-1] * tnp.outer(v[:, -1], v[:, -1]))


def top_by_sorting(a):
    w, v = linalg.eigh(a)
    order = tnp.argsort(w)[::-1]
    w, v = w[order][:1], v[:, order][:, :1]
    return weighted(v * w @ v.T)


def top_by_selecting(a):
    w, v = linalg.eigh(a)
    return weighted(v * tnp.where(w > 2.5, w, 0) @ v.T)


def top_by_clipping(a):
    w, v = linalg.eigh(a)
    return weighted(v * tnp.maximum(w - 2.5, 0) @ v.T + 2.5 * tnp.outer(v[:, -1], v[:, -1]))


def top_by_svd(a):
    u, s, vh = linalg.svd(a)
    return weighted(u[:, :1] * s[:1] @ vh[:1])


def top_by_eig(a):
    w, v = linalg.eig(a)
    k = tnp.argmax(w.real)
    return weighted(w[k] * tnp.outer(v[:, k], v[:, k]))


def exact_top(a):
    w, v = mp.eigsy(a)
    return weighted(w[3] * v[:, 3] * v[:, 3].T)


def exact_values(a):
    return mp.eigsy(a, eigvals_only=True)


# Each is a loss, its exact form, the eigenvalues, and the highest order that must be a number.
KNOWN = {
    "projector": (projector, exact_projector, [1, 1, 2, 3], 1),
    "projector on zeros": (projector, exact_projector, [0, 0, 2, 2], 1),
    "projector on close values": (projector, exact_projector, [1, 1.01, 2, 3], 3),
    "top": (top, exact_top, [0, 0, 0, 3], 1),
    "top by sorting": (top_by_sorting, exact_top, [0, 0, 0, 3], 1),
    "top by selecting": (top_by_selecting, exact_top, [0, 0, 0, 3], 1),
    "top by clipping": (top_by_clipping, exact_top, [0, 0, 0, 3], 1),
    "top by svd": (top_by_svd, exact_top, [0, 0, 0, 3], 1),
    "top by eig": (top_by_eig, exact_top, [1, 1, 1, 3], 1),
    "top value": (
        lambda a: linalg.eigvalsh(a)[-1] ** 2,
        lambda a: exact_values(a)[3] ** 2,
        [1, 1, 1, 3],
        2,
    ),
    "sum": (lambda a: linalg.eigh(a)[0].sum(), lambda a: sum(exact_values(a)), [1, 1, 1, 1], 3),
    "general squares": (
        lambda a: tnp.sum(linalg.eigvals(a) ** 2).real,
        lambda a: mp.mnorm(a, "f") ** 2,
        [1, 1, 2, 3],
        1,
    ),
    "squares": (
        lambda a: tnp.sum(linalg.eigvalsh(a) ** 2),
        lambda a: mp.mnorm(a, "f") ** 2,
        [1, 1, 2, 3],
        1,
    ),
    "nuclear norm": (
        lambda a: linalg.norm(a, "nuc"),
        lambda a: sum(mp.svd_r(a)[1]),
        [1, 1, -1, 3],
        2,
    ),
    "largest": (
        lambda a: linalg.norm(a, 2) ** 2,
        lambda a: exact_values(a)[3] ** 2,
        [0, 0, 0, 3],
        2,
    ),
    "cond": (linalg.cond, lambda a: exact_values(a)[3] / exact_values(a)[0], [1, 2, 2, 3], 2),
}


@both_modes
@pytest.mark.parametrize("name", KNOWN)
def test_a_derivative_is_right_or_from_some_order_on_nan(name, mode):
    f, reference, values, known = KNOWN[name]
    a = symmetric(values)
    for order in range(1, min(known + 1, 3) + 1):
        actual = along(f, a, STEP, order, mode)(a, STEP).item()
        if order <= known or not np.isnan(actual):
            assert actual == pytest.approx(exact(reference, a, STEP, order), rel=1e-8, abs=1e-10)


@pytest.mark.parametrize("name", ["projector", "top by sorting", "top by svd"])
def test_maps_and_compiled_code_know_as_much(name):
    f, reference, values, _ = KNOWN[name]
    a = np.stack([symmetric(values), symmetric([0.5, 1, 2, 3])])
    slopes = tnp.function(tnp.grad(lambda t: tnp.vmap(f)(a + t[:, None, None] * STEP).sum()))
    expected = [exact(reference, x, STEP, 1) for x in a]
    np.testing.assert_allclose(slopes(np.zeros(2)), expected, rtol=1e-9)


@eager_and_compiled
def test_the_null_space_of_an_outer_product(wrap):
    def entry(b):
        v = linalg.eigh(tnp.outer(b, b))[1][:, :2]
        return (v @ v.T)[0, 1]

    slope = wrap(tnp.grad(entry))(np.array([1.0, 2, 3]))
    np.testing.assert_allclose(slope, np.array([-24, -6, 12]) / 196, rtol=1e-13)


@eager_and_compiled
@pytest.mark.parametrize(
    ("values", "pair"),
    [([*np.linspace(0, 0.5, 198), 1, 1.0001], (-1, -2)), ([1, 2, 1e20], (1, 0))],
)
def test_values_that_are_close_only_beside_others(wrap, values, pair):
    def product(a):
        v = linalg.eigh(a)[1][:, pair[0]]
        return v[pair[0]] * v[pair[1]]

    w = np.array(values, "float32")
    slope = wrap(tnp.grad(product))(np.diag(w))
    assert slope[pair].item() == pytest.approx(1 / (w[pair[0]] - w[pair[1]]), rel=1e-5)


def of_eigh(f):
    return lambda a: (lambda w, v: (v * f(w) @ v.T)[0, 1])(*linalg.eigh(a))


UNKNOWN = {
    "exp": of_eigh(tnp.exp),
    "log, whose cotangents are all zero": of_eigh(tnp.log),
    "two calls": lambda a: (linalg.eigh(a)[1] * linalg.eigvalsh(a) @ linalg.eigh(a)[1].T)[0, 1],
    "one vector": lambda a: linalg.eigh(a)[1][1, 0],
    "svd": lambda a: (lambda u, s, vh: (u * s @ vh)[0, 1])(*linalg.svd(a)),
    "eig": lambda a: (lambda w, v: (v * w @ linalg.inv(v))[0, 1].real)(*linalg.eig(a)),
    "in a loop": lambda a: tnp.fori_loop(0, 2, lambda _, x: x + of_eigh(tnp.exp)(a * (1 + x)), 0.0),
}


@eager_and_compiled
@both_modes
@pytest.mark.parametrize("name", UNKNOWN)
def test_what_depends_on_how_values_split_is_nan(wrap, mode, name):
    assert np.isnan(wrap(along(UNKNOWN[name], np.eye(4), STEP, 1, mode))(np.eye(4), STEP))


@eager_and_compiled
@pytest.mark.parametrize("inner", [tnp.grad, forward])
@pytest.mark.parametrize(
    "values", [linalg.eigvalsh, linalg.svdvals, lambda a: linalg.eigvals(a).real]
)
def test_the_curvature_at_repeated_values_is_nan(wrap, inner, values):
    swap = np.array([[0.0, 1], [1, 0]])
    for outer in tnp.grad, forward:
        curvature = outer(inner(lambda t: tnp.sum((values(np.eye(2) + t * swap) - 1) ** 2)))
        assert np.isnan(wrap(curvature)(tnp.zeros(())))


@pytest.mark.parametrize(
    "values",
    [
        lambda a: tnp.vmap(linalg.eigvalsh)(a[None]),
        tnp.checkpoint(lambda a: linalg.eigh(a * 2)[0]),
        lambda a: tnp.cond(a[0, 0] > 0, lambda: linalg.svdvals(a * 2), lambda: a[0]),
    ],
)
def test_so_it_is_where_the_values_are_computed_again(values):
    curvature = tnp.grad(tnp.grad(lambda t: tnp.sum(values(np.eye(4) + t * STEP) ** 2)))
    assert np.isnan(curvature(0.0))


@eager_and_compiled
def test_the_values_of_a_large_matrix_get_their_own_slopes(wrap):
    a = normal(200, 200)
    slope = wrap(tnp.grad(lambda a: tnp.sum(linalg.eigvals(a) ** 2).real))(a)
    np.testing.assert_allclose(slope, 2 * a.T, atol=1e-9)


@eager_and_compiled
@pytest.mark.parametrize(
    ("f", "a"),
    [
        (lambda a: linalg.eigh(a)[1], symmetric([1, 1, 2, 3])),
        (lambda a: linalg.eig(a)[1], np.eye(4)),
        (lambda a: linalg.svd(a).U, with_values(4, 4, [1, 1, 2, 3])),
        (lambda a: linalg.svd(a).U, normal(5, 2)),
        (lambda a: linalg.svd(a, False).U, with_values(5, 2, [1, 0])),
        (lambda a: tnp.matmul(*linalg.svd(a)[::2]), with_values(4, 4, [1, 2, 0, 0])),
        (lambda a: linalg.qr(a).Q, np.ones((4, 2))),
        (lambda a: linalg.eigvals(a)[None] ** 2, np.array([[1.0, 1], [0, 1]])),
    ],
)
def test_a_loss_that_depends_on_an_arbitrary_choice_gets_nan(wrap, f, a):
    assert np.isnan(wrap(tnp.grad(lambda x: weighted(f(x))))(a)).any()


def test_a_double_root_has_no_slope_and_spares_the_others():
    p = tnp.asarray([1.0, -5, 7, -3])
    assert np.isnan(tnp.grad(lambda p: tnp.sort(tnp.roots(p).real)[0])(p)).any()
    largest = tnp.grad(lambda p: tnp.sort(tnp.roots(p).real)[-1])(p)
    np.testing.assert_allclose(largest, np.array([27, 9, 3, 1]) / -4, rtol=1e-6)


def complex_normal(*shape):
    return normal(*shape) + 1j * normal(*shape, seed=1)


@both_modes
@pytest.mark.parametrize(
    ("f", "a"),
    [
        (lambda a: linalg.eigh(a)[1], complex_normal(4, 4)),
        *[
            (lambda a: linalg.svd(a, False).U, complex_normal(*s))
            for s in [(3, 3), (4, 3), (9, 3), (3, 4), (3, 9)]
        ],
        (lambda a: linalg.qr(a, "complete").Q, normal(6, 2)),
        (lambda a: linalg.qr(a, "complete").Q, complex_normal(5, 2)),
        (lambda a: linalg.qr(a).Q, np.arange(1.0, 10).reshape(3, 3)),
        (lambda a: linalg.qr(a).Q[:, :1], np.ones((4, 3))),
    ],
)
def test_free_phases_and_columns_move_as_lapacks_do(mode, f, a):
    step, h = (
        complex_normal(*a.shape)[::-1] if np.iscomplexobj(a) else normal(*a.shape, seed=3),
        1e-6,
    )
    expected = (weighted(f(a + h * step)) - weighted(f(a - h * step))).item() / (2 * h)
    actual = along(lambda x: weighted(f(x)), a, step, 1, mode)(a, step)
    assert actual.item() == pytest.approx(expected, rel=1e-6)


def whitened(a):
    w, v = linalg.eigh(a)
    return weighted(v / tnp.sqrt(w) @ v.T)


def square_root(a):
    w, v = linalg.eigh(a)
    return weighted(v * tnp.sqrt(w) @ v.T)


def recomposed(a):
    u, s, vh = linalg.svd(a)
    return weighted(u * s @ vh)


def decaying_covariance(power):
    basis = np.linalg.qr(normal(128, 128)).Q
    return np.cov(basis / np.arange(1, 129) ** power @ normal(128, 2000))


CROWDED = {
    "covariance": (whitened, lambda: np.cov(normal(256, 5000)), 1e-3),
    "common factor": (whitened, lambda: np.cov(normal(256, 5000) + normal(5000)), 1e-3),
    "decaying": (whitened, lambda: decaying_covariance(0.8), 1e-2),
    "near the identity": (
        square_root,
        lambda: np.eye(512) + 0.01 * (normal(512, 512) + normal(512, 512).T) / 512**0.5,
        1e-2,
    ),
    "near orthogonal": (
        recomposed,
        lambda: np.linalg.qr(normal(64, 64)).Q + normal(64, 64, seed=1) / 4000,
        1e-2,
    ),
}


@eager_and_compiled
@pytest.mark.parametrize("name", CROWDED)
def test_crowded_values_of_float32_have_gradients(wrap, name):
    loss, make, tolerance = CROWDED[name]
    a = make().astype("float32")
    actual, expected = wrap(tnp.grad(loss))(a), tnp.grad(loss)(a.astype(float))
    assert np.linalg.norm(actual - expected) < tolerance * np.linalg.norm(expected)


@eager_and_compiled
def test_a_gradient_that_rounding_would_spoil_is_nan(wrap):
    def exponential(a):
        w, v = linalg.eigh(a)
        return weighted(v * tnp.exp(w) @ v.T)

    # The small values differ in their own digits, but their exponentials do not.
    a = symmetric(np.append(1e-4 + 1e-7 * np.arange(7), 1)).astype("float32")
    assert np.isnan(wrap(tnp.grad(exponential))(a)).any()


@eager_and_compiled
@both_modes
def test_further_columns_of_a_full_svd(wrap, mode):
    def slope(loss, rows):
        a, step = normal(rows, 2), normal(rows, 2, seed=1)
        difference = (loss(a + 1e-6 * step) - loss(a - 1e-6 * step)) / 2e-6
        return wrap(along(loss, a, step, 1, mode))(a, step), difference

    def entry(a):
        return linalg.svd(a).U[0, 2]

    np.testing.assert_allclose(*slope(entry, 3), rtol=1e-6)
    np.testing.assert_allclose(*slope(lambda a: (linalg.svd(a).U[0, 2:] ** 2).sum(), 4), rtol=1e-6)
    assert np.isnan(slope(entry, 4)[0])


def phase_of_a_free_vector(a):
    return linalg.eigh(a + 0j)[1][1, 1].real


# Each reads all vectors of the tie of diag(1, 1, 2), or of the null space, and sees their basis.
SEES_THE_BASIS = {
    "flat along every turn": lambda a: (lambda v: v[0] * v[2] @ np.array([2, 1, 0]))(
        linalg.eigh(a)[1]
    ),
    "column by column": lambda a: (lambda v: 2 * v[0, 0] * v[2, 0] + v[0, 1] * v[2, 1])(
        linalg.eigh(a)[1]
    ),
    "fourth powers": lambda a: tnp.sum(linalg.eigh(a)[1] ** 4),
    "linear": lambda a: weighted(linalg.eigh(a)[1]),
    "complex": lambda a: tnp.sum(abs(linalg.eigh(a + 0j)[1]) ** 4),
    "a free phase": lambda a: phase_of_a_free_vector(a + np.diag([0, 0.5, 0])),
    "eig": lambda a: (lambda v: v[0] * v[2] @ np.array([2, 1, 0]))(linalg.eig(a)[1]).real,
    "svd": lambda a: (lambda u: u[0] * u[2] @ np.array([0, 1, 2]))(linalg.svd(a).U),
    "null spaces": lambda a: weighted(tnp.matmul(*linalg.svd(a - np.eye(3))[::2])),
    "further columns": lambda a: weighted(linalg.svd(a[:, :1]).U),
    "mapped": lambda a: tnp.sum(tnp.vmap(linalg.eigh)(tnp.stack([a, a * a]))[1] ** 4),
    "in a branch": lambda a: tnp.sum(
        tnp.cond(a[0, 0] > 0, lambda: linalg.eigh(a)[1], lambda: a) ** 4
    ),
}


@eager_and_compiled
@both_modes
@pytest.mark.parametrize("name", SEES_THE_BASIS)
def test_a_loss_that_sees_the_basis_of_a_tie_is_nan(wrap, mode, name):
    a, step = np.diag([1.0, 1, 2]), STEP[:3, :3]
    assert np.isnan(wrap(along(SEES_THE_BASIS[name], a, step, 1, mode))(a, step))


# Each is a function of the space that the columns of `v` span.
OF_THE_SPACE = {
    "trace": lambda v: tnp.trace(v.T @ STEP @ v),
    "determinant": lambda v: linalg.det(v.T @ STEP @ v),
    "distance": lambda v: linalg.norm(STEP[0] - v @ linalg.solve(v.T @ v, v.T @ STEP[0])),
    "column by column": lambda v: sum((column @ STEP[0]) ** 2 for column in v.T),
    "signs fixed": lambda v: weighted((v * tnp.sign(v[0])) @ (v * tnp.sign(v[0])).T),
    "in a loop": lambda v: tnp.fori_loop(0, 3, lambda i, x: x + v[i] @ v[i + 1], 0.0),
}


@eager_and_compiled
@both_modes
@pytest.mark.parametrize("name", OF_THE_SPACE)
def test_a_loss_of_the_space_alone_has_its_derivative(wrap, mode, name):
    def loss(a):
        return OF_THE_SPACE[name](linalg.eigh(a)[1][:, :2])

    a, h = symmetric([1, 1, 2, 3]), 1e-6
    expected = (loss(a + h * STEP) - loss(a - h * STEP)).item() / (2 * h)
    assert wrap(along(loss, a, STEP, 1, mode))(a, STEP).item() == pytest.approx(expected, rel=1e-6)


def test_a_tie_in_one_matrix_spares_the_others():
    a = np.stack([np.diag([1.0, 1, 2]), symmetric([1, 2, 3])])
    slopes = tnp.grad(lambda a: tnp.sum(linalg.eigh(a)[1] ** 4))(a)
    assert np.isnan(slopes).any((1, 2)).tolist() == [True, False]
