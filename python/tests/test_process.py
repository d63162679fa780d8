"""Whole processes: a silent exit, signals, and the cache that they share."""

import concurrent.futures

import pytest
from helpers import run_program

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
    "daemon computing": DAEMON.format("tnp.tanh(np.ones(2**20))"),
    "daemon tracing": DAEMON.format("tnp.grad(lambda x: x * sum(range(10**5)))(1.0)"),
    "daemon converting": DAEMON.format("tnp.ones(2**16) + np.arange(2**16, dtype='>f8')"),
    "daemon compiling": DAEMON.format("tnp.function(lambda x: tnp.tanh(x) * x)(np.ones(size))"),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_exit_is_silent(name):
    # Python's development mode turns on the report of leaked objects.
    settings = {"TNP_CACHE_DIR": ""} if name.startswith("daemon") else {"PYTHONDEVMODE": "1"}
    assert run_program(PROGRAMS[name], **settings) == ""


def test_warm_cache_compiles_nothing(tmp_path):
    program = """
        def loss(w, x):
            return tnp.sum(tnp.square(tnp.maximum(x @ w, 0)))
        tnp.random.seed(0)
        w, xs = tnp.random.randn(3, 2), tnp.random.randn(4, 3)
        print(tnp.function(tnp.grad(loss))(w, xs).tolist())
        print(tnp.function(tnp.vmap(tnp.grad(loss), in_axes=(None, 0)))(w, xs).tolist())
    """

    def run():
        output = run_program(program, TNP_CACHE_DIR=str(tmp_path))
        return output, {f: (f.stat().st_ino, f.stat().st_mtime_ns) for f in tmp_path.iterdir()}

    output, entries = run()
    assert entries
    assert run() == (output, entries)


@pytest.mark.parametrize("size", [1, 100_000])
def test_ctrl_c_ends_a_compiled_loop(size):
    program = f"""
        import os, signal, threading

        spin = tnp.function(lambda x: tnp.while_loop(lambda x: x[0] < 1, lambda x: x * 0.5, x))
        spin(tnp.ones({size}))
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            spin(tnp.zeros({size}))
        except KeyboardInterrupt:
            print(spin(tnp.ones({size}))[0])
    """
    assert run_program(program) == "1.0\n"


def test_writing_the_cache_leaves_the_signals_alone(tmp_path):
    program = """
        caught = lambda: [line for line in open("/proc/self/status") if "SigCgt" in line]
        before = caught()
        tnp.set_num_threads(1)
        tnp.ones(3) + 1
        print(caught() == before)
    """
    assert run_program(program, TNP_CACHE_DIR=str(tmp_path)) == "True\n"


def test_eight_processes_share_a_cache(tmp_path):
    program = "print(sum(int(tnp.function(tnp.sum)(tnp.arange(n))) for n in range(12)))"
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        runs = pool.map(lambda _: run_program(program, TNP_CACHE_DIR=str(tmp_path)), range(8))
        assert list(runs) == ["220\n"] * 8
