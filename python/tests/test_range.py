"""Results that are in range, though a partial result might not be."""

import numpy as np
import pytest
from helpers import check, eager_and_compiled

import tnp

FACTORS = {
    "zero first": np.arange(500.0),
    "zero first, float32": np.arange(100, dtype="float32"),
    "alternating": np.array([2, 0.5] * 2000, "float32"),
    "alternating, float16": np.array([2, 0.5] * 2000, "float16"),
    "alternating, complex": np.array([2j, -0.5j] * 2000, "complex64"),
    "underflow alone": np.array([2.0**-80, 2.0**60, *[1] * 254] * 2, "float32"),
}


@eager_and_compiled
@pytest.mark.parametrize("name", FACTORS)
def test_products_stay_in_range_where_a_running_product_does(wrap, name):
    x = FACTORS[name]
    rows = np.stack([x, np.ones_like(x)])
    check(wrap(tnp.prod)(x), np.prod(x))
    check(wrap(tnp.nanprod)(rows), np.prod(x))
    check(wrap(tnp.vmap(tnp.prod))(rows), np.prod(rows, 1))
    check(wrap(lambda a: tnp.prod(a.T, 0, keepdims=True))(rows), np.prod(rows, 1)[None])


@eager_and_compiled
def test_products_in_order_keep_their_options(wrap):
    x = np.arange(1.0, 500)
    check(wrap(lambda x: tnp.prod(x, initial=0))(x), 0.0)
    x = np.array([2, 0.5, 7, 7] * 2000)
    options = {"dtype": "float32", "initial": 3, "where": x < 7}
    check(wrap(lambda x: tnp.prod(x, **options))(x), np.float32(3))


@eager_and_compiled
def test_products_in_order_have_derivatives(wrap):
    x = FACTORS["alternating"]
    value, slopes = wrap(tnp.value_and_grad(tnp.prod))(x)
    check(value, np.float32(1))
    check(slopes, 1 / x)
    check(wrap(tnp.hessian(tnp.prod))(np.arange(3.0)), [[0.0, 2, 1], [2, 0, 0], [1, 0, 0]])


@eager_and_compiled
@pytest.mark.parametrize(
    ("subscripts", "operands"),
    [("i,i,i->", [[300], [300], [0.01]]), ("ij,j->", [[[4e4], [4e4]], [0.01]])],
)
def test_einsum_of_float16_rounds_once(wrap, subscripts, operands):
    operands = [np.array(x, "float16") for x in operands]
    expected = np.einsum(subscripts, *(x.astype(float) for x in operands)).astype("float16")
    check(wrap(lambda *xs: tnp.einsum(subscripts, *xs))(*operands), expected)


@eager_and_compiled
@pytest.mark.parametrize("count", [2, 100_000])
def test_gradient_of_a_float16_norm(wrap, count):
    slopes = wrap(tnp.grad(lambda x: tnp.linalg.norm(x, 4)))(np.full(count, 0.02, "float16"))
    check(slopes, np.full(count, count**-0.75, "float16"))


@eager_and_compiled
@pytest.mark.parametrize("weights", [None, np.ones(2)])
def test_logsumexp_of_no_probability_has_no_gradient(wrap, weights):
    def nested(x):
        return tnp.special.logsumexp(tnp.special.logsumexp(x, axis=1, b=weights))

    x = np.array([[0, 0], [-np.inf, -np.inf]])
    check(wrap(nested)(x), np.log(2))
    check(wrap(tnp.grad(nested))(x), [[0.5, 0.5], [0, 0]])
    assert np.isfinite(wrap(tnp.hessian(nested))(x)).all()


@eager_and_compiled
def test_logsumexp_has_a_slope_along_a_weight_of_zero(wrap):
    slopes = wrap(tnp.grad(lambda b: tnp.special.logsumexp(tnp.asarray([0, 100.0]), b=b)))
    check(slopes(np.array([1.0, 0])), [1, np.exp(100)])
