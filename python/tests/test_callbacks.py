"""`pure_callback` and `Spec`."""

import gc
import pickle
import threading
import traceback
import weakref

import numpy as np
import pytest
import scipy.special
from helpers import check, eager_and_compiled, run_program, sample

import tnp


def elementwise(f, x, **options):
    return tnp.pure_callback(f, x, x, **options)


@tnp.custom_jvp
def j0(x):
    return tnp.pure_callback(scipy.special.j0, tnp.Spec(x.shape, x.dtype), x)


@tnp.custom_jvp
def j1(x):
    return elementwise(scipy.special.j1, x, vmap_method="broadcast_all")


j0.defjvp(lambda primals, tangents: (j0(*primals), -j1(*primals) * tangents[0]))
j1.defjvp(lambda p, t: (j1(*p), (j0(*p) - j1(*p) / p[0]) * t[0]))


def test_scipys_j0_under_function_vmap_and_grad():
    x = sample(5)
    check(tnp.function(tnp.vmap(tnp.grad(j0)))(x), -scipy.special.j1(x))


@eager_and_compiled
def test_a_rule_gives_derivatives_of_any_order_in_both_modes(wrap):
    x = tnp.asarray(sample(3))
    curvature = -scipy.special.jvp(1, sample(3))
    check(wrap(tnp.vmap(tnp.grad(tnp.grad(j0))))(x), curvature)
    check(wrap(tnp.jacfwd(j0))(x), np.diag(-scipy.special.j1(sample(3))))


@eager_and_compiled
def test_bwd_may_call_back_on_its_cotangent(wrap):
    a = np.triu(np.ones((3, 3))) + np.eye(3)
    solve = tnp.custom_vjp(lambda b: elementwise(lambda b: np.linalg.solve(a, b), b))
    solve.defvjp(
        lambda b: (solve(b), None),
        lambda _, g: (elementwise(lambda g: np.linalg.solve(a.T, g), g),),
    )
    check(wrap(tnp.jacrev(solve))(tnp.ones(3)), np.linalg.inv(a))


@eager_and_compiled
def test_without_a_rule_a_gradient_is_an_error(wrap):
    x = tnp.asarray(1.0)
    with pytest.raises(RuntimeError, match="cannot differentiate a call of sin; give it a rule"):
        wrap(tnp.grad(lambda x: elementwise(np.sin, x)))(x)
    constant = tnp.grad(lambda x: x * elementwise(np.sin, tnp.stop_gradient(x)))
    check(wrap(constant)(x), np.sin(1.0))


@pytest.mark.parametrize(
    "around", [lambda f: f(), lambda f: tnp.fori_loop(0, 1, lambda *_: f(), 0.0)]
)
def test_a_closure_loses_no_gradient_in_silence(around):
    def loss(w):
        around(lambda: tnp.pure_callback(lambda: np.asarray(w), w))
        return w

    with pytest.raises(tnp.TracerError, match="being differentiated"):
        tnp.grad(loss)(1.0)


@eager_and_compiled
def test_trees_go_in_and_out(wrap):
    def host(pair, word, *, scale):
        assert [type(x) for x in (*pair, word, scale)] == [np.ndarray, np.ndarray, str, int]
        return {"sum": (pair[0] + pair[1]) * scale, "more": [len(word), None]}

    specs = {"more": [tnp.Spec((), "uint8"), None], "sum": tnp.Spec((3, 2))}
    x = sample(2, 3)
    result = wrap(lambda x: tnp.pure_callback(host, specs, (x.T, np.ones(2)), "four", scale=2))(
        tnp.asarray(x)
    )
    check(result["sum"], (x.T + 1) * 2)
    check(result["more"][0], np.uint8(4))


@eager_and_compiled
def test_each_dtype_and_empty_arrays_pass(wrap):
    dtypes = ["bool", "int8", "uint64", "float16", "bfloat16", "complex64"]
    arrays = [tnp.arange(6).reshape(2, 3).astype(dtype) for dtype in dtypes] + [tnp.ones((0, 3))]
    flip = wrap(lambda xs: elementwise(lambda xs: [x[:, ::-1] for x in xs], xs))
    for flipped, x in zip(flip(arrays), arrays, strict=True):
        assert flipped.dtype == x.dtype
        np.testing.assert_array_equal(flipped.numpy(), x.numpy()[:, ::-1])


@eager_and_compiled
def test_runs_in_loops_and_only_in_what_is_taken(wrap):
    seen = []

    def halve(x):
        seen.append(float(x))
        return x / 2

    def f(x, trips):
        skipped = tnp.fori_loop(0, trips, lambda _, y: y + elementwise(halve, -x), x)
        y = tnp.while_loop(lambda y: y > 1, lambda y: elementwise(halve, y), skipped)
        return tnp.cond(y > 5, lambda: elementwise(halve, y), lambda: y)

    check(wrap(f)(tnp.asarray(4.0), tnp.asarray(0)), 1.0)
    assert seen == [4, 2]


def test_a_probe_of_a_basis_makes_no_call():
    seen = []

    @tnp.custom_jvp
    def same(x):
        return elementwise(lambda x: seen.append(x) or x, x)

    same.defjvp(lambda p, t: (same(*p), t[0]))

    def loss(a):
        values, vectors = tnp.linalg.eigh(a)
        return tnp.sum(same((vectors * values) @ vectors.T))

    a = np.diag([1.0, 1.0, 2.0])
    tnp.function(tnp.value_and_grad(loss))(a)
    assert len(seen) == 1


@eager_and_compiled
@pytest.mark.parametrize(
    ("method", "shapes"), [("sequential", [(4,)] * 6), ("broadcast_all", [(2, 3, 4)])]
)
def test_a_map_calls_for_each_row_or_once(wrap, method, shapes):
    seen = []

    def dot(x, shared):
        assert x.shape == shared.shape
        seen.append(x.shape)
        return np.vecdot(x, shared)

    def row(x):
        return tnp.pure_callback(dot, tnp.Spec(()), x, tnp.arange(4.0), vmap_method=method)

    x = sample(2, 3, 4)
    check(wrap(tnp.vmap(tnp.vmap(row)))(x), x @ np.arange(4.0))
    assert seen == shapes


@eager_and_compiled
def test_a_row_that_skips_a_branch_gives_it_no_value(wrap):
    def root(x):
        assert x > 0
        return np.sqrt(x)

    rows = tnp.vmap(lambda x: tnp.cond(x > 0, lambda: elementwise(root, x), lambda: x))
    check(wrap(rows)(np.array([-1.0, 4.0, 9.0])), [-1.0, 2.0, 3.0])


@eager_and_compiled
def test_an_exception_reaches_the_caller_as_itself(wrap):
    error, seen = KeyboardInterrupt("mine"), []

    def picky(x):
        seen.append(int(x))
        if x == 2:
            raise error
        return x + 1

    f = wrap(lambda x: tnp.fori_loop(0, 4, lambda _, y: elementwise(picky, y), x))
    with pytest.raises(KeyboardInterrupt) as caught:
        f(tnp.asarray(0))
    assert (caught.value, seen) == (error, [0, 1, 2])
    assert traceback.extract_tb(error.__traceback__)[-1].name == "picky"
    check(f(tnp.asarray(3)), 7)


@eager_and_compiled
@pytest.mark.parametrize(
    ("result", "kind", "message"),
    [
        (np.ones(3, "float32"), ValueError, r"0 of host must be float32\(2,\), got float32\(3,\)"),
        (np.ones(2), TypeError, r"must be float32\(2,\), got float64\(2,\); convert it"),
        (1.0, ValueError, r"got float32\(\)"),
        (object(), TypeError, "got object"),
        (None, TypeError, "host must return array, as result_specs says, got NoneType"),
        ((np.ones(2, "float32"),), TypeError, r"got tuple\(array\)"),
    ],
)
def test_a_wrong_result_is_an_error(wrap, result, kind, message):
    def host(_):
        return result

    with pytest.raises(kind, match=message):
        wrap(lambda x: elementwise(host, x))(tnp.ones(2, "float32"))


def test_wrong_arguments_are_errors(tmp_path):
    x = tnp.ones(2)
    with pytest.raises(TypeError, match="needs a function first, got ndarray"):
        tnp.pure_callback(x, x)
    with pytest.raises(TypeError, match=r"got 2 in it; write tnp.Spec\(shape, dtype\)"):
        tnp.pure_callback(np.sin, ((2,), float), x)
    with pytest.raises(ValueError, match="vmap_method must be"):
        elementwise(np.sin, x, vmap_method="parallel")
    with pytest.raises(ValueError, match="since it calls Python, through pure_callback"):
        tnp.function(lambda x: elementwise(np.sin, x)).export_to(tmp_path / "f", x, name="f")


@eager_and_compiled
def test_the_function_owns_its_arguments(wrap):
    kept = []

    def keep(x):
        x += 1
        kept.append(x)
        return x

    f = wrap(lambda x: (elementwise(keep, 2 * x), x))
    for value in range(3):
        result, same = f(tnp.full(500, value))
        check(same, np.full(500, value))
    kept[-1][0] = 0
    check(result, np.full(500, 5))
    assert [x[-1] for x in kept] == [1, 3, 5]


def test_the_function_may_call_tnp_and_its_own_caller():
    @tnp.function
    def factorial(n):
        def smaller(n):
            return factorial(tnp.asarray(n - 1)) * tnp.grad(lambda x: x * n)(1.0)

        return tnp.cond(n > 1, lambda: elementwise(smaller, n), lambda: tnp.ones(()))

    check(factorial(tnp.asarray(5.0)), 120.0)


def test_threads_call_back_at_once():
    barrier = threading.Barrier(3, timeout=60)

    def meet(x):
        barrier.wait()
        return -x

    f, results = tnp.function(lambda x: elementwise(meet, x)), {}
    threads = [
        threading.Thread(target=lambda n=n: results.update({n: int(f(tnp.asarray(n)))}))
        for n in range(3)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {0: 0, 1: -1, 2: -2}


def scaled(k):
    """A function with a derivative, both of which are new lambdas that multiply by `k`."""
    f = tnp.custom_vjp(lambda x: elementwise(lambda x: k * x, x))
    f.defvjp(lambda x: (f(x), None), lambda _, g: (elementwise(lambda g: k * g, g),))
    return f


@eager_and_compiled
def test_functions_of_one_name_are_told_apart(wrap):
    def slopes(f, g):
        return tnp.vmap(tnp.grad(lambda x: tnp.fori_loop(0, 2, lambda _, y: f(y) - g(y), x)))

    for k in (3, 5):
        check(wrap(slopes(scaled(k), scaled(1)))(np.ones(2)), np.full(2, (k - 1.0) ** 2))


def test_new_lambdas_share_their_code_also_on_disk(tmp_path):
    program = """
        import os
        def run(k):
            step = lambda _, x: tnp.pure_callback(lambda x: x + k, x, x)
            return int(tnp.fori_loop(0, 3, step, tnp.asarray(0)))
        def entries():
            return sum(len(files) for *_, files in os.walk(os.environ["TNP_CACHE_DIR"]))
        first, before = run(%d), entries()
        print(first, [run(k) for k in range(3)], entries() - before, before > 0, before)
    """
    cold, warm = (run_program(program % k, TNP_CACHE_DIR=str(tmp_path)) for k in (10, 20))
    assert cold.startswith("30 [0, 3, 6] 0 True")
    assert warm == "60" + cold[2:]


@pytest.mark.parametrize(
    "holder",
    [
        lambda f, x: (g := tnp.function(f), g(x), lambda: g(x))[2],
        lambda f, x: (pull := tnp.vjp(f, x)[1], lambda: pull(x)[0])[1],
        lambda f, x: (
            pull := tnp.vjp(tnp.vmap(lambda x: tnp.fori_loop(0, 1, lambda _, y: f(y), x)), x)[1],
            lambda: pull(x)[0],
        )[1],
    ],
    ids=["trace", "pullback", "pullback of a mapped loop"],
)
def test_the_function_lives_as_long_as_what_can_call_it(holder):
    class Factor(float):
        pass

    factor = Factor(2)
    alive, run = weakref.ref(factor), holder(scaled(factor), tnp.ones(2))
    del factor
    gc.collect()
    check(run(), [2.0, 2.0])
    del run
    # The first collection frees the trace, and the second the cycle that the trace held.
    gc.collect()
    gc.collect()
    assert alive() is None


def test_a_trace_does_not_keep_the_functions_globals_at_exit(tmp_path):
    program = f"""
        log = open({str(tmp_path / "log")!r}, "w")
        f = tnp.function(lambda x: tnp.debug.callback(lambda x: log.write(str(x)), x))
        f(tnp.arange(2))
    """
    run_program(program)
    assert (tmp_path / "log").read_text() == "[0 1]"


def test_explain_calls_the_function_by_its_name():
    assert "arcsinh" in tnp.function(lambda x: elementwise(np.arcsinh, x)).explain(tnp.ones(2))


def test_a_spec_is_a_value():
    spec = tnp.Spec([2, 3], np.float32)
    assert (spec.shape, spec.dtype, repr(spec)) == ((2, 3), np.float32, "Spec((2, 3), 'float32')")
    assert {spec, pickle.loads(pickle.dumps(spec))} == {tnp.Spec((2, 3), "float32")}
    assert spec not in (tnp.Spec((2, 3)), tnp.Spec(6, "float32"), (2, 3))
    with pytest.raises(ValueError, match=r"cannot be negative, got -1; write None"):
        tnp.Spec((-1,))


def test_a_spec_stands_for_an_array_in_ir_and_exports(tmp_path):
    f = tnp.function(lambda pair, scale: pair[0] @ pair[1] * scale)
    specs, scale = (tnp.Spec((2, 3), "float32"), tnp.Spec(3, "float32")), tnp.Spec((), "int8")
    examples = tnp.tree.map(lambda spec: tnp.ones(spec.shape, spec.dtype), (specs, scale))
    assert f.ir(specs, scale=scale) == f.ir(examples[0], scale=examples[1])
    f.export_to(tmp_path / "f", specs, scale, name="f")
    assert "in[2]: int8 ()" in (tmp_path / "f.h").read_text()
