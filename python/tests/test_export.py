"""Exported functions, called by C programs that link no tnp."""

import re
import subprocess

import numpy as np
import pytest
from helpers import sample

import tnp

# It reads each input from standard input, and writes each output to standard output. Its rounding
# mode must change no result, and it must get that and its flags back.
DRIVER = """
#include "f.h"
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  const size_t given[] = {%s 0}, wanted[] = {%s 0};
  void *in[9], *out[9];
  for (int i = 0; given[i]; ++i)
    if (!fread(in[i] = malloc(given[i]), given[i], 1, stdin))
      return 9;
  for (int i = 0; wanted[i]; ++i)
    out[i] = malloc(wanted[i]);
  fesetround(FE_UPWARD);
  const int status = f((const void *const *)in, out, malloc(f_SCRATCH_BYTES));
  volatile float tiny = 1e-20f;
  if (fetestexcept(FE_ALL_EXCEPT) || 1 + tiny == 1)
    return 8;
  for (int i = 0; wanted[i] && !status; ++i)
    fwrite(out[i], wanted[i], 1, stdout);
  return status;
}
"""
ARM = "aarch64-linux-gnu"


def link(folder, source, triple=None, **_):
    """The command that runs the C program `source`, linked with the export in `folder`."""
    (folder / "main.c").write_text(source)
    libraries = re.search("object file and: (.*)", (folder / "f.h").read_text())[1].split()
    is_arm = triple == ARM
    compiler = ["clang-22", f"--target={ARM}", "-fuse-ld=lld", "-static"] if is_arm else ["gcc"]
    command = [*compiler, "-Wall", "-Werror", "main.c", "f.o", *libraries]
    subprocess.run(command, cwd=folder, check=True)
    return ["qemu-aarch64"] * is_arm + [folder / "a.out"]


def build(folder, f, arguments, likes, **options):
    """A function that runs the exported `f`, and gives its status and arrays like `likes`."""
    tnp.function(f).export_to(
        folder / "f", *arguments[: f.__code__.co_argcount], name="f", **options
    )
    sizes = tuple("".join(f"{x.nbytes}, " for x in arrays) for arrays in (arguments, likes))
    program = link(folder, DRIVER % sizes, **options)

    def run(*inputs):
        data = b"".join(x.tobytes() for x in inputs)
        done = subprocess.run(program, input=data, capture_output=True)
        ends = np.cumsum([0] + [x.nbytes for x in likes]) if done.returncode == 0 else []
        parts = zip(likes, ends, strict=False)
        return done.returncode, [
            np.frombuffer(done.stdout, x.dtype, x.size, start).reshape(x.shape)
            for x, start in parts
        ]

    return run


@pytest.mark.parametrize("options", [{}, {"cpu": "x86-64"}, {"triple": ARM}], ids=str)
def test_gives_the_functions_results(tmp_path, options):
    weights = tnp.asarray(sample(50, 40, dtype="float32") / 50)

    def f(x, n):
        powers = tnp.exp(tnp.tanh(x @ weights))
        shares = powers / powers.sum(1, keepdims=True)
        return shares, tnp.sort(x.astype("float16")), tnp.argsort(n), tnp.gcd(n, 12)

    arguments = [sample(700, 50, dtype="float32") - 4, sample(99, dtype="int32")]
    expected = [np.asarray(y) for y in f(*map(tnp.asarray, arguments))]
    status, results = build(tmp_path, f, arguments, expected, **options)(*arguments)
    assert status == 0
    np.testing.assert_allclose(results[0], expected[0], rtol=1e-5)
    for actual, wanted in zip(results[1:], expected[1:], strict=True):
        np.testing.assert_array_equal(actual, wanted)


def test_loops_transforms_and_small_systems(tmp_path):
    def f(a):
        smooth = tnp.fori_loop(0, 5, lambda _, y: (y + tnp.roll(y, 1, 0)) / 2, a)
        return tnp.linalg.inv(smooth + 30 * tnp.eye(3)), tnp.fft.rfft(a, axis=0)

    a = sample(74, 3, 3)
    expected = [np.asarray(y) for y in tnp.function(f)(a)]
    for actual, wanted in zip(build(tmp_path, f, [a], expected)(a)[1], expected, strict=True):
        np.testing.assert_array_equal(actual, wanted)


def test_the_header_names_the_math_library(tmp_path):
    x = sample(9)
    _, (real, wave) = build(tmp_path, lambda x: (tnp.sin(x), tnp.exp(x * 1j)), [x], [x, x * 1j])(x)
    np.testing.assert_array_equal(real, tnp.sin(x))
    np.testing.assert_allclose(wave, np.exp(x * 1j), rtol=1e-15)


def test_a_failed_check_is_the_status(tmp_path):
    i = np.array(2)
    run = build(tmp_path, lambda i: tnp.arange(3)[i], [i], [i])
    assert [run(i), run(i + 1)] == [(0, [2]), (2, [])]


def test_random_state_goes_in_and_out(tmp_path):
    state = np.array(12345, "uint64")
    run = build(
        tmp_path, lambda: tnp.random.rand(3) - tnp.random.rand(3), [state], [sample(3), state]
    )
    first, later = run(state)[1]
    assert first.all() and (run(state)[1][0] == first).all() and (run(later)[1][0] != first).all()


def test_neighbouring_states_start_independent_streams(tmp_path):
    state = np.array(0, "uint64")
    run = build(tmp_path, lambda: tnp.random.rand(2), [state], [sample(2), state])
    drawn = set()
    for state in np.arange(6, dtype="uint64"):
        for _ in range(6):
            numbers, state = run(state)[1]
            drawn.update(numbers)
    assert len(drawn) == 6 * 6 * 2


@pytest.mark.parametrize("options", [{}, {"triple": ARM}], ids=str)
def test_captures_of_any_size_between_draws(tmp_path, options):
    odd, empty, last = map(tnp.asarray, (sample(3, dtype="uint8"), sample(0), sample(70)))

    def f(x):
        shifted = x + odd.sum() + (tnp.random.rand() > 1)
        return tnp.concatenate([shifted * last, empty * x[0]])

    x, state = sample(70), np.array(0, "uint64")
    _, (y, _) = build(tmp_path, f, [x, state], [x, state], **options)(x, state)
    np.testing.assert_array_equal(y, f(tnp.asarray(x)))


# It passes 0, 1, 2 and so on with the extents in its arguments, and prints the status and result.
OPEN_DRIVER = """
#include "f.h"
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
  const int64_t n = atol(words[1]), m = atol(words[2]);
  double x[300], y[300];
  for (int i = 0; i < 300; ++i)
    x[i] = i;
  const void *in[] = {x, x};
  void *out[] = {y};
  int64_t size = -1;
#ifdef f_SCRATCH_BYTES
  const int64_t bytes = f_SCRATCH_BYTES;
#else
  const int64_t bytes = f_scratch_bytes(n, m);
#endif
  printf("%d", f(in, out, bytes < 0 ? NULL : malloc(bytes), n, m, &size));
  for (int i = 0; i < size; ++i)
    printf(" %g", y[i]);
}
"""


@pytest.mark.parametrize(("bound", "options"), [(None, {}), (100, {}), (100, {"triple": ARM})])
def test_open_axes_and_computed_extents(tmp_path, bound, options):
    def f(x, y):
        totals = tnp.cumsum(tnp.sort(x.sum(1) + y)[::-1])
        return totals[totals % 3 > 0]

    rows = tnp.OpenAxis(bound=bound)
    signature = [tnp.Spec((rows, 3)), tnp.Spec((rows,))]
    tnp.function(f, input_signature=signature).export_to(tmp_path / "f", **options)
    assert ("#define f_SCRATCH_BYTES" in (tmp_path / "f.h").read_text()) == (bound is not None)
    program = link(tmp_path, OPEN_DRIVER, **options)

    def run(n, m):
        printed = subprocess.check_output([*program, str(n), str(m)])
        return [float(word) for word in printed.split()]

    for n in 0, 1, 2, 100:
        x, y = tnp.arange(3.0 * n).reshape(n, 3), tnp.arange(float(n))
        assert run(n, n) == [0, *f(x, y).tolist()]
    assert run(3, 4) == run(-1, -1) == [1]
    if bound:
        assert run(bound + 1, bound + 1) == [1]


def test_the_header_gives_the_shapes_of_open_buffers(tmp_path):
    f = tnp.function(lambda x: (x.ravel() * 2, x[x[:, 0] > 0]))
    f.export_to(tmp_path / "f", tnp.Spec((tnp.OpenAxis("rows", 9), 2)), name="f")
    header = (tmp_path / "f.h").read_text()
    assert "in[0]: float64 (n0, 2)" in header
    assert "out[0]: float64 (2*n0,)" in header
    assert "out[1]: float64 (*size0, 2), in room for (n0, 2)" in header
    assert 'n0: the extent of the axis "rows", from 0 to 9' in header


STANDARD_HEADERS = """
    assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign
    stdarg stdbool stddef stdint stdio stdlib stdnoreturn string threads time uchar wchar wctype
"""
TAKEN_NAMES = """
    linux unix time y0 index _Bool __int128 typeof_unqual char8_t co_await xor_eq std NULL EOF EDOM
    SIGINT INT_MAX M_PI errno stdin assert size_t uint8_t signbit alloca atexit _start Sleef_sin_u10
"""
FREE_NAMES = "step in out scratch final _lambda_ x_t EKF SIGMOID timer y2 defined"


@pytest.mark.parametrize("name", TAKEN_NAMES.split())
def test_a_name_that_is_taken_is_refused(tmp_path, name):
    with pytest.raises(ValueError, match=f"the name {name};"):
        tnp.function(tnp.negative).export_to(tmp_path / "f", sample(2), name=name)
    assert not list(tmp_path.iterdir())


def test_other_names_compile_beside_the_standard_headers(tmp_path):
    names = FREE_NAMES.split()
    for name in names:
        tnp.function(tnp.negative).export_to(tmp_path / name, sample(2), name=name)
    includes = [f"#include <{name}.h>" for name in STANDARD_HEADERS.split() + names]
    (tmp_path / "all.c").write_text("\n".join(includes))
    for compiler in "gcc", "g++":
        command = [compiler, "-fsyntax-only", "-Wall", "-Werror", "-I.", "all.c"]
        subprocess.run(command, cwd=tmp_path, check=True)


def test_any_name_stays_text(tmp_path):
    def f(x):
        return -x

    f.__name__ = '../"*/\n'
    tnp.function(f).export_to(tmp_path / "f.o", sample(2))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["f.h", "f.o"]
    assert "int _______(const" in (tmp_path / "f.h").read_text()
    subprocess.run(["gcc", "-fsyntax-only", "-w", tmp_path / "f.h"], check=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "a b"}, "identifier"),
        ({"name": "double"}, "reserves"),
        ({"name": "fmod"}, "a library has the name"),
        ({"triple": "riscv64-linux-gnu"}, "triple"),
        ({"cpu": "pentium"}, "x86-64-v3"),
        ({"triple": ARM, "cpu": "x86-64"}, "Clang"),
    ],
)
def test_bad_options_write_nothing(tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        tnp.function(tnp.negative).export_to(tmp_path / "f", sample(2), **options)
    assert not list(tmp_path.iterdir())


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere"):
        tnp.function(tnp.negative).export_to(tmp_path / "nowhere" / "f", sample(2))


@pytest.mark.parametrize("end", ["/", "/.", "/f\0g"])
def test_a_path_names_a_file(tmp_path, end):
    with pytest.raises((TypeError, ValueError)):
        tnp.function(tnp.negative).export_to(f"{tmp_path}{end}", sample(2))
    assert not list(tmp_path.iterdir())


def test_a_product_is_redone_in_order(tmp_path):
    x, one = np.array([2, 0.5] * 2000, "float32"), np.ones((), "float32")
    assert build(tmp_path, lambda x: tnp.prod(x), [x], [one])(x) == (0, [one])
