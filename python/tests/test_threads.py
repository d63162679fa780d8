"""Long work releases the GIL, and threads can share a function."""

import sys
import threading

import pytest
from helpers import run_program

import tnp


def lets_another_thread_run(work):
    """With so long a switch interval, the other thread runs only if `work` gives up the GIL."""
    go, ran = threading.Event(), []
    thread = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        go.set()
        for _ in range(20):  # The system may be slow to wake the thread.
            work()
            if ran:
                return True
        return False
    finally:
        sys.setswitchinterval(interval)
        go.set()
        thread.join()


def test_the_probe_notices_a_held_gil():
    assert not lets_another_thread_run(lambda: sum(range(100_000)))


@pytest.mark.parametrize(
    "kernel",
    [tnp.tanh, tnp.sum, lambda x: x * x, lambda x: x @ x[0], tnp.function(lambda x: tnp.exp(x))],
    ids=["tanh", "sum", "operator", "matmul", "compiled"],
)
def test_long_kernel_releases_the_gil(kernel):
    x = tnp.arange(2.0**22).reshape(2048, 2048) / 2**22
    kernel(x)
    assert lets_another_thread_run(lambda: kernel(x))


def test_compile_releases_the_gil(monkeypatch):
    monkeypatch.setenv("TNP_CACHE_DIR", "")
    inputs = iter([tnp.ones(size) for size in range(1, 22)])

    def compile_anew():
        tnp.function(lambda x: tnp.tanh(x * 0.731) - tnp.exp(x))(next(inputs))

    compile_anew()
    assert lets_another_thread_run(compile_anew)


def test_many_threads_trace_once():
    """Runs in its own process, so that a deadlock fails the test and does not hang the suite."""
    program = """
        import threading, time
        from concurrent.futures import ThreadPoolExecutor

        @tnp.function
        def f(x):
            time.sleep(0.05)  # Lets the others arrive during the trace.
            return tnp.sum(x * x)

        def work(i):
            barrier.wait()
            return {f(np.full(4, i)).item() for _ in range(100)}

        barrier = threading.Barrier(8)
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(work, range(8))) == [{4 * i * i} for i in range(8)]
        print(f.trace_count)
    """
    assert run_program(program) == "1\n"


@pytest.mark.parametrize("size", [2, 3], ids=["the same shape", "another shape"])
def test_a_trace_waits_for_a_thread_that_calls_the_function(size):
    program = f"""
        import threading
        from concurrent.futures import ThreadPoolExecutor

        @tnp.function
        def f(x):
            if threading.current_thread() is threading.main_thread():
                with ThreadPoolExecutor() as pool:
                    print(pool.submit(f, np.ones({size})).result())
            return x.sum()

        print(f(np.ones(2)))
    """
    assert run_program(program) == f"{size}.0\n2.0\n"


def test_ctrl_c_ends_the_wait_for_another_threads_trace():
    program = """
        import os, signal, threading
        tracing, interrupted = threading.Event(), threading.Event()

        @tnp.function
        def f(x):
            tracing.set()
            interrupted.wait()
            return -x

        x = tnp.ones(())
        threading.Thread(target=f, args=[x]).start()
        tracing.wait()
        tracing.clear()
        try:
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            f(x)
        except KeyboardInterrupt:
            interrupted.set()
            print(f(x), f.trace_count)
    """
    assert run_program(program) == "-1.0 1\n"


def test_a_child_traces_what_a_thread_of_its_parent_was_tracing():
    program = """
        import os, signal, threading
        tracing, forked = threading.Event(), threading.Event()

        @tnp.function
        def f(x):
            if threading.current_thread() is not threading.main_thread():
                tracing.set()
                forked.wait()
            return x * 2

        threading.Thread(target=f, args=[tnp.ones(())]).start()
        tracing.wait()
        if os.fork() == 0:
            signal.alarm(120)
            os._exit(int(f(tnp.ones(()))))
        forked.set()
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert run_program(program, PYTHONWARNINGS="ignore::DeprecationWarning") == "2\n"


def test_a_tape_belongs_to_its_thread():
    x, results = tnp.ones(2), []
    with tnp.GradientTape() as tape:
        tape.watch(x)
        thread = threading.Thread(target=lambda: results.append(x * x))
        thread.start()
        thread.join()
    with pytest.raises(tnp.TracerError, match="another thread"):
        tape.gradient(results[0], x)


def test_a_factorization_fits_a_small_stack():
    program = """
        import threading
        threading.stack_size(1 << 20)
        a = np.eye(400) * 2
        thread = threading.Thread(target=lambda: print(tnp.linalg.inv(a)[0, 0]))
        thread.start()
        thread.join()
    """
    assert run_program(program, TNP_NUM_THREADS="2") == "0.5\n"
