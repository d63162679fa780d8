"""No float argument of any function has a derivative that is silently zero.

The table's calls are recorded. Then each argument in turn, given or optional, becomes a float that
is being differentiated. Where the function takes that and its result moves, the derivative must be
the slope, or a TracerError.
"""

import collections
import contextlib
import functools
import re
from types import SimpleNamespace

import numpy as np
import pytest
from table import DYNAMIC, ELEMENTWISE, FIXED, STATIC, Call, smooth_operands

import tnp

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

REFUSALS = (IndexError, OverflowError, TypeError, ValueError)
MODULES = {"": tnp, "linalg.": tnp.linalg, "fft.": tnp.fft, "special.": tnp.special}
MODULES["random."] = tnp.random
# NumPy is no reference for these, so the table has none.
OTHERS = """
    random.uniform(s, 2.0, 3), random.normal(s, 2.0, 3), random.exponential(s, 3)
    random.gamma(s, 2.0, 3), random.beta(s, 2.0, 3), random.poisson(s), random.binomial(3, s)
    random.multivariate_normal(v, h[0, :4, :4]), random.choice(v, 3), random.permutation(v)
    random.randint(3), flatten(a), ds(1, 2), dynamic_slice(v, [1], [2])
    dynamic_update_slice(v, v[:2], [1]), cond(1, lambda: s, lambda: s)
    fori_loop(0, 1, lambda *c: c[1], s), real_if_close(v), switch(0, [lambda: s])
""".strip().split("\n    ")
EXPRESSIONS = ELEMENTWISE + STATIC + DYNAMIC + OTHERS
# These give no array of floats, whatever they get.
WITHOUT_FLOATS = {"can_cast", "check", "finfo", "iinfo", "isscalar", "result_type"}
WITHOUT_FLOATS |= {"array2string", "array_repr", "array_str", "set_printoptions"}
WITHOUT_FLOATS |= {"may_share_memory", "min_scalar_type", "savetxt", "shares_memory"}
# These give nothing, and test_in_place.py differentiates what they write.
WITHOUT_FLOATS |= {"copyto", "fill_diagonal", "place", "put", "put_along_axis", "putmask"}
WITHOUT_FLOATS |= {"random.shuffle"}


def functions():
    """Each under the first of its names."""
    named = {}
    for prefix, module in MODULES.items():
        for name, f in vars(module).items():
            if callable(f) and not isinstance(f, type) and not name.startswith("_"):
                named.setdefault(f, prefix + name)
    return named


def signature_of(f):
    """The names of its parameters, with their annotations."""
    if hasattr(f, "__nb_signature__"):
        return dict(re.findall(r"(\w+): ([^=,)]+)", f.__nb_signature__[0][0]))
    return {name: str(kind) for name, kind in getattr(f, "__annotations__", {}).items()}


def numeric_parameters(f):
    kinds = signature_of(f).items()
    return [name for name, kind in kinds if name != "return" and re.search("ArrayLike|float", kind)]


@functools.cache
def recorded_calls():
    calls = collections.defaultdict(list)

    def recording(f):
        def call(*args, **kwargs):
            calls[f].append((args, kwargs))
            return f(*args, **kwargs)

        if isinstance(f, tnp.ufunc):
            call.accumulate, call.outer, call.reduce = f.accumulate, f.outer, f.reduce
        return call

    def spied(module):
        members = vars(module).items()
        known = functions()
        return {name: recording(f) if callable(f) and f in known else f for name, f in members}

    spy = SimpleNamespace(**spied(tnp))
    for prefix, module in list(MODULES.items())[1:]:
        setattr(spy, prefix[:-1], SimpleNamespace(**spied(module)))
    values = smooth_operands("float64") | FIXED
    for expression in EXPRESSIONS:
        call = Call(expression)
        with contextlib.suppress(*REFUSALS):
            call(spy, [tnp.asarray(values[name]) for name in call.names])
    return calls


def floats_of(result):
    leaves = [y for y in tnp.tree.leaves(result) if isinstance(y, tnp.ndarray)]
    return tnp.concatenate([[0.0], *(y.ravel() for y in leaves if y.dtype.kind in "fc")])


def variations(f, args, kwargs):
    """For each argument, its name and the result as a function of a step away from its value."""
    omitted = [name for name in numeric_parameters(f) if name not in kwargs]
    given = dict(enumerate(args)) | kwargs | dict.fromkeys(omitted, 0.25)
    for key, value in given.items():
        try:
            start = np.asarray(value).astype(float, casting="safe")
        except REFUSALS:
            continue

        def moved(step, key=key, start=start):
            # No kink is as far from a round number as this.
            point = start + (step + 0.0137) * (1 + np.arange(start.size) / 7).reshape(start.shape)
            tnp.random.seed(0)
            if isinstance(key, int):
                return floats_of(f(*args[:key], point, *args[key + 1 :], **kwargs))
            return floats_of(f(*args, **kwargs | {key: point}))

        yield key, moved


CALLED = set(re.findall(r"(?<![\w.])([\w.]+)\(", " ".join(EXPRESSIONS)))
CHECKED = {name: f for f, name in functions().items() if name in CALLED or numeric_parameters(f)}


@pytest.mark.parametrize("name", sorted(CHECKED.keys() - WITHOUT_FLOATS))
def test_each_float_argument_has_its_derivative(name):
    calls, settled = recorded_calls()[CHECKED[name]], set()
    assert calls, "the table needs a call of this function"
    for args, kwargs in calls:
        for key, moved in variations(CHECKED[name], args, kwargs):
            if key in settled:
                continue
            try:
                slope = np.asarray(moved(tnp.asarray(1e-6)) - moved(tnp.asarray(-1e-6))) / 2e-6
            except REFUSALS:
                continue
            moves = np.isfinite(slope) & (abs(slope) > 1e-4)
            if not moves.any():
                continue
            settled.add(key)
            with contextlib.suppress(tnp.TracerError):
                tangent = np.asarray(tnp.jvp(moved, (tnp.asarray(0.0),), (1.0,))[1])
                # A draw by rejection has the derivative of its quantile, and not of its path.
                rtol = 0.9 if name in ("random.gamma", "random.beta") else 1e-4
                np.testing.assert_allclose(tangent[moves], slope[moves], rtol, err_msg=str(key))
