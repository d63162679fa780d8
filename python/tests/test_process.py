"""Whole processes: a silent exit, signals, and the cache that they share."""

import concurrent.futures
import os
import signal

import pytest
from helpers import run, run_program, run_python

DAEMON = """
    import threading
    started = threading.Event()
    def work():
        for size in range(1, 10**9):
            {}
            started.set()
    threading.Thread(target=work, daemon=True).start()
    assert started.wait(120)
"""
# The daemon is in Python code that tnp has called when it wakes to find the interpreter ending.
CALLED_BACK = """
    import threading, time, sys
    started = threading.Event()
    def nap(*_, **__):
        started.set()
        while True:
            time.sleep(0.001)
    class Napping(bytearray):
        __del__ = __index__ = nap
    class Lingering:
        def __del__(self, sleep=time.sleep):
            sleep(0.1)
    sys.modules["lingering"] = Lingering()
    threading.Thread(target=lambda: {}, daemon=True).start()
    assert started.wait(120)
"""
PROGRAMS = {
    "import": "",
    "arrays": """
        x, shared = tnp.ones(3) + 1, tnp.asarray(np.ones(3))
        lent = tnp.from_dlpack(np.ones(3))
        views = np.asarray(x), memoryview(x), np.from_dlpack(x), x.__dlpack__(max_version=(1, 0))
    """,
    "functions": """
        w = tnp.asarray(np.ones(3))
        class Model:
            @tnp.function
            def apply(self, x, mode):
                return {"y": x * w}
        model, f = Model(), tnp.jit(tnp.vmap(tnp.grad(lambda x: tnp.sum(x * w))))
        results = model.apply(w, "fast"), f(np.ones((2, 3)))
    """,
    "registered class": """
        class Box:
            default = tnp.ones(2)
        tnp.tree.register(Box, lambda box: ([box.default], None), lambda aux, children: Box())
        leaves, structure = tnp.tree.flatten(Box())
    """,
    "open tape": """
        x = tnp.asarray(np.ones(3))
        tape = tnp.GradientTape().__enter__()
        tape.watch(x)
        y = x * x
    """,
    "subinterpreter": """
        import _testcapi
        _testcapi.run_in_subinterp("pass")
        assert tnp.function(lambda x: tnp.sum(x + x))(np.ones(2**20)) == 2**21
    """,
    "daemon computing": DAEMON.format("tnp.tanh(np.ones(2**20))"),
    "daemon tracing": DAEMON.format("tnp.grad(lambda x: x * sum(range(10**5)))(1.0)"),
    "daemon converting": DAEMON.format("tnp.ones(2**16) + np.arange(2**16, dtype='>f8')"),
    "daemon compiling": DAEMON.format("tnp.function(lambda x: tnp.tanh(x) * x)(np.ones(size))"),
    "daemon factorizing": DAEMON.format("tnp.linalg.eigh(np.ones((400, 400)))"),
    "daemon in a traced function": CALLED_BACK.format("tnp.function(nap)(np.ones(3))"),
    "daemon in a conversion": CALLED_BACK.format("tnp.reshape(np.ones(3), [Napping()])"),
    "daemon in a finalizer": CALLED_BACK.format("tnp.asarray(np.frombuffer(Napping(8)))"),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_exit_is_silent(name):
    # Python's development mode turns on the report of leaked objects.
    settings = {"TNP_CACHE_DIR": ""} if name.startswith("daemon") else {"PYTHONDEVMODE": "1"}
    assert run_program(PROGRAMS[name], **settings) == ""


# It keeps the setting that it was given, and counts the times that the whole process could see it.
LAPACK_WITH_A_SETTING = """
#include <stdlib.h>
#include <string.h>
extern char **environ;
int timeout, in_environment;
__attribute__((constructor)) static void start(void) {
  timeout = atoi(getenv("OPENBLAS_THREAD_TIMEOUT") ?: "0");
  for (char **variable = environ; *variable; ++variable)
    in_environment += strstr(*variable, "OPENBLAS_THREAD_TIMEOUT=20") != 0;
}
int openblas_get_parallel(void) { return 1; }
void openblas_set_num_threads(int count) {}
void dpotrf_(void) {}
"""


@pytest.mark.parametrize("flags", [[], ["-fno-plt", "-Wl,-z,now"]])
@pytest.mark.parametrize(("users", "timeout"), [({}, 20), ({"OPENBLAS_THREAD_TIMEOUT": "7"}, 7)])
def test_lapack_gets_its_settings_outside_the_environment(flags, users, timeout, tmp_path):
    source, library = tmp_path / "lapack.c", tmp_path / "lapack.so"
    source.write_text(LAPACK_WITH_A_SETTING)
    assert run("gcc", "-shared", "-fPIC", *flags, source, "-o", library).returncode == 0
    program = f"""
        from ctypes import CDLL, c_int
        tnp._core._set_lapack_path("{library}")
        tnp.linalg.cholesky(np.eye(12))
        print([c_int.in_dll(CDLL("{library}"), n).value for n in ("timeout", "in_environment")])
    """
    assert run_program(program, **users) == f"[{timeout}, 0]\n"


def test_loading_lapack_starts_no_thread_and_keeps_the_affinity():
    program = """
        import os
        tnp.set_num_threads(1)
        state = lambda: (len(os.listdir("/proc/self/task")), os.sched_getaffinity(0))
        a, before = np.eye(12), state()
        tnp.linalg.cholesky(a)
        print(state() == before)
    """
    assert run_program(program) == "True\n"


def test_warm_cache_compiles_nothing(tmp_path):
    program = """
        def loss(w, x):
            return tnp.sum(tnp.square(tnp.maximum(x @ w, 0)))
        tnp.random.seed(0)
        w, xs = tnp.random.randn(3, 2), tnp.random.randn(4, 3)
        print(tnp.function(tnp.grad(loss))(w, xs).tolist())
        print(tnp.function(tnp.vmap(tnp.grad(loss), in_axes=(None, 0)))(w, xs).tolist())
    """

    def run_once():
        output = run_program(program, TNP_CACHE_DIR=str(tmp_path))
        return output, {f: (f.stat().st_ino, f.stat().st_mtime_ns) for f in tmp_path.iterdir()}

    output, entries = run_once()
    assert entries
    assert run_once() == (output, entries)


@pytest.mark.parametrize("size", [1, 3000, 100_000])
@pytest.mark.parametrize(
    "loop",
    [
        "tnp.while_loop(lambda x: x[0] < 1, lambda x: x * 0.5, x)",
        "tnp.cond(x[0] < 1, lambda: tnp.fori_loop(0, 10**14, lambda _, y: y * y, x), lambda: x)",
    ],
)
def test_ctrl_c_ends_a_compiled_loop(size, loop):
    program = f"""
        import os, signal, threading

        spin = tnp.function(lambda x: {loop})
        spin(tnp.ones({size}))
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            spin(tnp.zeros({size}))
        except KeyboardInterrupt:
            print(spin(tnp.ones({size}))[0])
    """
    assert run_program(program) == "1.0\n"


STUCK = """
    import os, signal, threading

    @tnp.function
    def stuck(x):
        return tnp.sum(x * x)

    x, folder = tnp.ones(3), os.environ["TNP_DUMP_DIR"]
    def call():
        return {call}
"""


def run_with_a_stuck_compile(folder, call, program, dump="stuck"):
    """The compile of `call` never ends, since its dump is a pipe that nobody reads, until the
    `program` calls `unstick`. A SIGINT comes meanwhile."""
    settings = {"TNP_DUMP_DIR": str(folder), "TNP_CACHE_DIR": ""}
    run_program(STUCK.format(call=call) + "    call()", **settings)
    (pipe,) = folder.glob(f"{dump}-*-0-*")
    pipe.unlink()
    os.mkfifo(pipe)
    start = f"""
    def unstick():
        os.open("{pipe}", os.O_RDWR)
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    """
    return run_program(STUCK.format(call=call) + start + program, **settings)


@pytest.mark.parametrize(
    ("call", "dump"),
    [
        ("stuck(x)", "stuck"),
        ("stuck.explain(x)", "stuck"),
        ("stuck.ir(x, stage='llvm')", "stuck"),
        ("stuck.ir(x, stage='stablehlo')", "stuck"),
        ("stuck.export_to(folder + '/f', x)", "stuck"),
        ("tnp.fori_loop(0, 3, lambda _, y: y * y, x)", "loop"),
        ("tnp.grad(stuck)(x)", "gradient"),
        ("tnp.jvp(stuck, [x], [x])", "jvp"),
        ("tnp.vmap(stuck)(x)", "vectorized_map"),
    ],
)
def test_ctrl_c_ends_a_compile(call, dump, tmp_path):
    program = """
    try:
        call()
    except KeyboardInterrupt:
        unstick()
        call()
        print(stuck(x))
    """
    assert run_with_a_stuck_compile(tmp_path, call, program, dump) == "3.0\n"


def test_a_signals_handler_calls_the_function_that_is_being_compiled(tmp_path):
    program = """
    signal.signal(signal.SIGINT, lambda *_: (unstick(), print(call())))
    print(call())
    """
    assert run_with_a_stuck_compile(tmp_path, "stuck(x)", program) == "3.0\n3.0\n"


@pytest.mark.parametrize("folder", ["TNP_CACHE_DIR", "TNP_DUMP_DIR"])
def test_writing_files_leaves_the_signals_alone(folder, tmp_path):
    program = """
        caught = lambda: [line for line in open("/proc/self/status") if "SigCgt" in line]
        before = caught()
        tnp.set_num_threads(1)
        tnp.ones(3) + 1
        print(caught() == before)
    """
    assert run_program(program, **{folder: str(tmp_path)}) == "True\n"


SUMS = "print(sum(int(tnp.function(tnp.sum)(tnp.arange(n))) for n in range(12)))"


def test_eight_processes_share_a_cache_and_one_is_killed_while_it_writes(tmp_path):
    # The limit on a file's size kills it in the middle of its first entry.
    doomed = """if True:
        import resource, signal, tnp
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        tnp.function(tnp.prod)(tnp.arange(3))
    """
    cache = {"TNP_CACHE_DIR": str(tmp_path)}
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        killed = pool.submit(run_python, "-c", doomed, **cache)
        assert list(pool.map(lambda _: run_program(SUMS, **cache), range(7))) == ["220\n"] * 7
    assert killed.result().returncode == -signal.SIGXFSZ
    assert 100 in {file.stat().st_size for file in tmp_path.iterdir()}
    assert run_program("print(tnp.function(tnp.prod)(tnp.arange(3)))", **cache) == "0\n"


def test_a_read_only_cache_is_left_as_it_is(tmp_path):
    run_program("tnp.function(tnp.sum)(tnp.arange(3))", TNP_CACHE_DIR=str(tmp_path))
    entries = set(tmp_path.iterdir())
    tmp_path.chmod(0o500)
    # Permissions bind the superuser only without its capabilities.
    without_privilege = (
        "import ctypes; "
        "ctypes.CDLL(None).capset((ctypes.c_int * 2)(0x20080522, 0), (ctypes.c_int * 6)()); "
    )
    assert run_program(without_privilege + SUMS, TNP_CACHE_DIR=str(tmp_path)) == "220\n"
    assert set(tmp_path.iterdir()) == entries


@pytest.mark.parametrize("order", ["numba, tnp", "tnp, numba"])
def test_beside_another_llvm(order):
    program = f"""if True:
        import {order}, numpy as np
        for scale in 2.0, 3.0:
            theirs = numba.njit(lambda x: np.sum(x * scale))
            ours = tnp.function(lambda x: tnp.sum(x * scale))
            print(theirs(np.ones(4)), ours(np.ones(4)))
    """
    result = run_python("-c", program)
    assert (result.stdout, result.stderr) == ("8.0 8.0\n12.0 12.0\n", "")


@pytest.mark.parametrize("call", ["tnp.function(tnp.tanh)(a)", "tnp.linalg.eigh(a)"])
@pytest.mark.parametrize("spare", [0, 2, 16, 60])
def test_the_compiler_and_lapack_fail_cleanly_under_a_memory_cap(call, spare):
    program = f"""
        import resource
        a = tnp.eye(300)
        taken = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (taken + {spare} * 2**20, -1))
        try:
            {call}
        except MemoryError:
            resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
            print(len({call}))
    """
    assert run_program(program, TNP_CACHE_DIR="") in ("300\n", "2\n")


def test_exports_of_a_large_capture_under_a_memory_cap(tmp_path):
    program = f"""
        import os, resource
        table = tnp.arange(20_000_000.0)
        f = tnp.function(lambda i: table[i])
        f(np.int64(0))
        taken = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        for spare in 120, 800:
            resource.setrlimit(resource.RLIMIT_AS, (taken + spare * 2**20, -1))
            f.export_to("{tmp_path}/f", np.int64(0))
            print(os.path.getsize("{tmp_path}/f.o") // table.nbytes)
            os.remove("{tmp_path}/f.o")
            try:
                f.ir(np.int64(0), stage="stablehlo")
            except MemoryError:
                print(f(np.int64(7)))
    """
    assert run_program(program) == "1\n7.0\n" * 2
