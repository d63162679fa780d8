"""What the table leaves out of linear algebra: errors, large operands and higher derivatives."""

import numpy as np
import pytest
from helpers import eager_and_compiled, run, run_program

import tnp

# One size is generated inline, and the other goes to LAPACK.
both_sizes = pytest.mark.parametrize("n", [3, 9])


def regular(*shape):
    return np.random.default_rng(shape).normal(size=shape) + 6 * np.eye(*shape[-2:])[::-1]


def positive(*shape):
    x = regular(*shape)
    return x @ x.mT


@both_sizes
@pytest.mark.parametrize("wrap", [tnp.function, tnp.vmap, lambda f: tnp.function(tnp.vmap(f))])
@pytest.mark.parametrize(
    ("f", "message"),
    [
        (tnp.linalg.inv, "inv: the matrix is singular"),
        (tnp.linalg.cholesky, "cholesky: the matrix is not positive definite"),
        (lambda a: tnp.linalg.solve(a, a), "solve: the matrix is singular"),
    ],
)
def test_one_bad_matrix_of_a_batch_raises(n, wrap, f, message):
    good, g = positive(5, n, n), wrap(f)
    with pytest.raises(np.linalg.LinAlgError, match=message):
        g(good * (np.arange(5) != 3)[:, None, None])
    np.testing.assert_allclose(g(good), f(good), atol=1e-12)


@both_sizes
def test_a_branch_that_is_not_taken_raises_nothing(n):
    def invert(a):
        return tnp.cond(a[0, 0] != 0, tnp.linalg.inv, lambda x: x, a)

    both = np.stack([np.zeros((n, n)), 2 * np.eye(n)])
    np.testing.assert_array_equal(tnp.function(tnp.vmap(invert))(both), both / 4)


@both_sizes
@eager_and_compiled
def test_the_slope_of_a_zero_determinant_is_the_adjugate(n, wrap):
    scales = np.arange(n, dtype=float)
    expected = np.diag([np.prod(scales[1:]), *[0] * (n - 1)])
    slope = wrap(tnp.grad(tnp.linalg.det))(np.diag(scales))
    np.testing.assert_allclose(slope, expected, rtol=1e-12, atol=1e-13 * expected.max())


@both_sizes
@pytest.mark.parametrize(
    "f",
    [
        lambda a: tnp.linalg.solve(a, a[0] ** 2),
        lambda a: tnp.linalg.slogdet(a).logabsdet,
        tnp.linalg.cholesky,
        tnp.linalg.eigvalsh,
        tnp.linalg.svdvals,
        lambda a: tnp.linalg.qr(a).R,
    ],
)
def test_second_derivatives(n, f):
    slope = tnp.grad(lambda a: tnp.sum(tnp.sin(f(a) / 9)))
    a, step, h = positive(n, n), regular(n, n), 1e-5
    expected = (slope(a + h * step) - slope(a - h * step)) / (2 * h)
    actual = tnp.function(lambda x: tnp.grad(lambda y: tnp.vdot(slope(y), step))(x))(a)
    np.testing.assert_allclose(actual, expected, atol=1e-6 * np.abs(expected).max())


@pytest.mark.parametrize("name", ["inv", "det", "slogdet", "cholesky"])
@pytest.mark.parametrize("shape", [(2, 9001, 3, 3), (700, 8, 8), (2, 210, 210)])
def test_large_batches_and_matrices(name, shape):
    a = positive(*shape) / 40 + np.eye(shape[-1]) / 9
    pairs = (tnp.tree.leaves(getattr(module.linalg, name)(a)) for module in (tnp, np))
    for actual, expected in zip(*pairs, strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-10, atol=1e-12, strict=True)


def test_many_small_systems_with_one_side():
    a, b = regular(20_001, 4, 4), np.arange(4.0)
    np.testing.assert_allclose(tnp.linalg.solve(a, b), np.linalg.solve(a, b), atol=1e-12)


def test_lapack_loads_on_first_use_and_survives_a_fork():
    program = """
        import os
        def loaded():
            return "scipy_openblas32/" in open("/proc/self/maps").read()
        a = tnp.eye(300) * 2
        print(tnp.function(tnp.linalg.det)(a[:2, :2]), loaded(), tnp.linalg.inv(a)[0, 0], loaded())
        if os.fork() == 0:
            os._exit(int(tnp.linalg.inv(a / 8)[0, 0]))
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert run_program(program).split() == ["4.0", "False", "0.5", "True", "4"]


def test_a_call_of_lapack_is_not_exported(tmp_path):
    invert = tnp.function(tnp.linalg.inv)
    with pytest.raises(ValueError, match="LAPACK"):
        invert.export_to(tmp_path / "large", tnp.eye(9))


@eager_and_compiled
def test_exponentials_that_need_squarings(wrap):
    """SciPy's own error reaches a thousand ULP on such matrices, so these have closed forms."""
    cos, sin, e = np.cos(40), np.sin(40), np.exp(-30)
    actual = wrap(tnp.linalg.expm)(np.array([[[0, -40], [40, 0.0]], [[-30, 1e6], [0, -30]]]))
    expected = [[[cos, -sin], [sin, cos]], [[e, 1e6 * e], [0, e]]]
    np.testing.assert_allclose(actual, expected, rtol=1e-13)


def test_a_gradient_factors_once():
    slope = tnp.function(tnp.grad(lambda a: tnp.sum(tnp.linalg.eigh(a).eigenvectors ** 4)))
    assert slope.ir(tnp.eye(9), stage="linalg").count("runtime.call") == 1


def test_a_large_batch_that_broadcasts_to_none():
    assert tnp.linalg.solve(tnp.ones((20_000, 1, 1)), tnp.ones((0, 1, 1, 1))).shape[0] == 0


@eager_and_compiled
def test_no_determinant_overflows_on_its_way(wrap):
    pivots = [[1e200, 1e200, 1e-200], [1e-200, 1e-200, 1e200], [1e200, 1e200, 0], [2, 3, -7]]
    actual = wrap(tnp.linalg.det)(np.array(pivots)[:, None] * np.eye(3))
    np.testing.assert_allclose(actual, [1e200, 1e-200, 0, -42], rtol=1e-12)
    assert actual[3] == -42


def test_the_curvature_of_a_zero_determinant():
    curvature = tnp.hessian(tnp.linalg.det)(tnp.asarray([[1.0, 2], [2, 4]]))
    assert curvature[0].tolist() == [[[0, 0], [0, 1]], [[0, 0], [-1, 0]]]


@pytest.mark.parametrize("point", [np.eye(3), np.linalg.qr(regular(3, 3)).Q])
def test_the_nearest_rotation_has_a_slope_at_a_rotation(point):
    def nearest(a):
        u, _, vh = tnp.linalg.svd(a)
        return u @ vh

    step = regular(3, 3)
    expected = (step - point @ step.T @ point) / 2
    np.testing.assert_allclose(tnp.jvp(nearest, (point,), (step,))[1], expected, atol=1e-12)


def test_a_zero_coefficient_has_a_gradient():
    value = tnp.grad(lambda p: tnp.polyval(tnp.polymul(p, [1.0, 1]), 2.0))
    assert value(tnp.asarray([0.0, 1])).tolist() == [6, 3]
    least = tnp.grad(lambda p: tnp.min(tnp.roots(p)))(tnp.asarray([1.0, -3, 0]))
    np.testing.assert_allclose(least, [0, 0, 1 / 3], atol=1e-15)


def outcome(f, *arguments):
    try:
        return [np.asarray(x) for x in tnp.tree.leaves(f(*arguments))]
    except np.linalg.LinAlgError:
        return None


def singular_integers(n, count, dtype="float64"):
    rng = np.random.default_rng(n)
    left, right = rng.integers(-5, 6, (2, count, n, n - 1)), rng.integers(-3, 4, (count, n - 1, n))
    return ((left[0] + 1j * left[1] if "complex" in dtype else left[0]) @ right).astype(dtype)


@pytest.mark.parametrize(("n", "dtype"), [(3, "float64"), (5, "float32"), (3, "complex128")])
@pytest.mark.parametrize(
    "f",
    [
        tnp.linalg.inv,
        lambda a: tnp.linalg.solve(a, a[..., :1]),
        lambda a: tnp.linalg.det(a) == 0,
        lambda a: tnp.isinf(tnp.linalg.slogdet(a).logabsdet),
        lambda a: tnp.linalg.cholesky(tnp.sum(a[..., None, :, 1:].conj() * a[..., None, 1:], -1)),
    ],
)
def test_a_singular_matrix_has_one_outcome(n, dtype, f):
    """Eager, compiled and in a large batch, whether or not rounding leaves a pivot."""
    compiled, seen = tnp.function(f), set()
    for a in map(tnp.asarray, singular_integers(n, 40, dtype)):
        eager = outcome(f, a)
        np.testing.assert_equal(outcome(compiled, a), eager)
        kind = eager is None or bool(eager[0].all() and eager[0].dtype == bool)
        if kind not in seen:
            many = outcome(f, tnp.broadcast_to(a, (16_384, n, n)))
            np.testing.assert_equal(many and [many[0][-1]], eager)
        seen.add(kind)
    assert seen == {False, True}


@eager_and_compiled
@pytest.mark.parametrize("n", [3, 4, 5, 6])
def test_counting_matrices_are_singular_as_for_numpy(wrap, n):
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        wrap(tnp.linalg.inv)(np.arange(1.0, n * n + 1).reshape(n, n))


@eager_and_compiled
def test_subnormal_pivots(wrap):
    a = np.array([[4.0, 2], [2, 3]]) * 2.0**-1060
    assert wrap(tnp.linalg.solve)(a, a @ [1, 2]).tolist() == [1, 2]


@eager_and_compiled
@pytest.mark.parametrize(
    ("fast", "dtype"), [(1e18, "float64"), (1e200, "float64"), (1e9, "float32")]
)
def test_exponentials_of_stiff_matrices(wrap, fast, dtype):
    e, cos, sin = np.e, np.cos(2), np.sin(2)
    pairs = [
        (np.diag([-fast, 1, -30]), np.diag([0, e, np.exp(-30)])),
        ([[1, 0, 0], [5 * fast, -fast, 0], [0, 0, 0]], [[e, 0, 0], [5 * e, 0, 0], [0, 0, 1]]),
        (
            [[-fast, 0, 0], [fast, -1, 0], [0, 1, 0]],
            [[0, 0, 0], [1 / e, 1 / e, 0], [1 - 1 / e] * 2 + [1]],
        ),
        ([[0, 0, -2], [0, -fast, 0], [2, 0, 0]], [[cos, 0, -sin], [0, 0, 0], [sin, 0, cos]]),
    ]
    a, expected = np.array(pairs, dtype).swapaxes(0, 1)
    np.testing.assert_allclose(wrap(tnp.linalg.expm)(a), expected, rtol=100 * np.finfo(dtype).eps)


# Like Debian's serial OpenBLAS, it has one buffer for all callers.
WITHOUT_THREADS = """
#include <sched.h>
static volatile double buffer;
int openblas_get_parallel(void) { return 0; }
void openblas_set_num_threads(int count) {}
void dpotrf_(char *triangle, int *n, double *a, int *stride, int *info) {
  buffer = a[0];
  sched_yield();
  a[0] = buffer;
}
"""


def test_a_lapack_without_threads_has_one_caller_at_a_time(tmp_path):
    (tmp_path / "serial.c").write_text(WITHOUT_THREADS)
    library = tmp_path / "serial.so"
    assert run("gcc", "-shared", "-fPIC", tmp_path / "serial.c", "-o", library).returncode == 0
    program = f"""
        from concurrent.futures import ThreadPoolExecutor
        tnp._core._set_lapack_path("{library}")
        tnp.set_num_threads(2)
        a = np.arange(5000.0)[:, None, None] * np.eye(12)
        results = ThreadPoolExecutor(2).map(tnp.linalg.cholesky, [a, a + np.eye(12)])
        print([int((x != a + k * np.eye(12)).sum()) for k, x in enumerate(results)])
    """
    assert run_program(program) == "[0, 0]\n"


@eager_and_compiled
@pytest.mark.parametrize(
    ("f", "shape", "dtype"),
    [
        (tnp.linalg.eigh, (32_767, 32_767), "float32"),
        (tnp.linalg.eigh, (47_000, 47_000), "float64"),
        (tnp.linalg.svd, (26_760, 26_760), "float32"),
        (tnp.linalg.svd, (21_000, 21_000), "complex64"),
        (tnp.linalg.pinv, (48_000, 24_000), "float64"),
        (tnp.linalg.qr, (1, 2**27), "float32"),
    ],
)
def test_a_matrix_that_lapack_cannot_count_is_refused(wrap, f, shape, dtype):
    with pytest.raises(MemoryError, match="32 bits"):
        wrap(lambda x: f(tnp.broadcast_to(x, shape)))(tnp.ones((), dtype))
