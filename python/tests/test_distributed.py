"""Whole jobs: how they start, how they end, and what they compute."""

import os
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from helpers import IMPORT_ROOT, run_program, run_ranks

PROGRAMS = Path(IMPORT_ROOT).parent / "bin"
ON_EACH_RANK = Path(__file__).with_name("ranks") / "test_collectives.py"


def job(source, ranks=2, **options):
    preamble = "import tnp\nfrom tnp.distributed import *\n"
    return run_ranks(ranks, sys.executable, "-c", preamble + textwrap.dedent(source), **options)


@pytest.mark.parametrize(("ranks", "launcher"), [(2, "mpich"), (3, "openmpi"), (4, "openmpi")])
def test_collectives(ranks, launcher, tmp_path):
    command = [sys.executable, "-B", "-m", "pytest", "-qx", "-p", "no:cacheprovider", ON_EACH_RANK]
    if ranks == 4:
        command += ["-k", "heat"]
    result = run_ranks(ranks, *command, launcher=launcher, TNP_CACHE_DIR=str(tmp_path / "cache"))
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count(" passed") == ranks


def test_the_cpp_api():
    result = run_ranks(
        3, PROGRAMS / "TnpAPITests", "--gtest_filter=Distributed.*", "--gtest_color=no"
    )
    assert (result.returncode, result.stdout.count("[  PASSED  ] 1 test")) == (0, 3), result.stdout


def test_one_rank_loads_no_mpi():
    source = """
        print(tnp.distributed.size(), tnp.distributed.all_reduce(3))
        print("libmpi" in open("/proc/self/maps").read())
    """
    assert run_program(source, TNP_MPI_LIBRARY="/no/such/library") == "1 3\nFalse\n"


SUM_OF_RANKS = (
    "import tnp; from tnp.distributed import *; print(f'[{size()} {all_reduce(rank() + 1)}]')"
)


@pytest.mark.parametrize(("ranks", "expected"), [(1, "[1 1]"), (2, "[2 3]")])
@pytest.mark.parametrize(
    ("launcher", "options"),
    [
        ("mpich", "-pmi-port"),
        # As in a Slurm job, where `srun` has started one helper on the machine.
        ("mpich", "-pmi-port env SLURM_STEP_NUM_TASKS=1"),
        # As under any other launcher that speaks PMIx.
        ("openmpi", "env -u OMPI_COMM_WORLD_SIZE -u OMPI_COMM_WORLD_LOCAL_SIZE"),
    ],
)
def test_a_launcher_that_tells_the_size_only_to_mpi(launcher, options, ranks, expected):
    command = [*options.split(), sys.executable, "-c", SUM_OF_RANKS]
    result = run_ranks(ranks, *command, launcher=launcher)
    assert (result.returncode, result.stdout.count(expected)) == (0, ranks), result.stderr


def test_a_missing_or_wrong_library_is_named():
    assert "cannot load MPI: /no/such" in job("size()", TNP_MPI_LIBRARY="/no/such").stderr
    assert (
        "but MPI sees one" in job("size()", launcher="mpich", TNP_MPI_LIBRARY="libmpi.so.40").stderr
    )


@pytest.mark.parametrize(
    ("launcher", "host"), [("openmpi", ""), ("mpich", ""), ("openmpi", "from mpi4py import MPI")]
)
def test_a_rank_that_fails_ends_the_job(launcher, host):
    source = """
        if rank() == 1:
            raise KeyError("lost my keys")
        barrier()
        print("went on")
    """
    result = job(host + textwrap.dedent(source), launcher=launcher)
    assert (result.returncode, "lost my keys" in result.stderr) == (1, True)
    assert "went on" not in result.stdout


def test_a_rank_that_leaves_early_is_an_error_on_the_others():
    source = """
        for _ in range(2 if rank() == 0 else 0):
            try:
                barrier()
            except Exception as error:
                print(error)
    """
    result = job(source)
    first, second = result.stdout.splitlines()
    assert first.endswith("and rank 1 at the end of its program")
    assert (second, result.returncode) == ("distributed: a rank has left the job", 0)


def test_a_host_keeps_control_of_its_own_mpi():
    source = """
        from mpi4py import MPI
        import os
        del os.environ["OMPI_COMM_WORLD_SIZE"]  # As under any other launcher.
        world = MPI.COMM_WORLD
        pending = world.isend("the host's", 1 - world.rank)
        assert send_receive(rank(), 1 - rank(), 1 - rank()) == 1 - world.rank
        assert world.recv() == "the host's"
        pending.wait()
        MPI.Finalize()
        try:
            barrier()
        except RuntimeError as error:
            print(error)
    """
    result = job(source)
    assert (result.returncode, result.stdout.count("has finalized MPI")) == (0, 2), result.stderr


def test_a_forked_child_is_no_rank():
    source = """
        import os, sys
        barrier()
        if os.fork() == 0:
            try:
                barrier()
            except RuntimeError:
                sys.exit(3)
        assert os.waitstatus_to_exitcode(os.wait()[1]) == 3
        barrier()
    """
    result = job(source)
    assert result.returncode == 0, result.stderr


def test_ranks_share_the_cores_and_the_cache(tmp_path):
    threads = int(run_program("print(tnp.get_num_threads())", TNP_NUM_THREADS=""))
    source = """
        import os
        def entries():
            return set(os.listdir(os.environ["TNP_CACHE_DIR"]))
        def compute():
            tnp.function(lambda x: x * x + 1)(tnp.asarray([1.0, 2.0]))
        if rank() == 0:
            compute()
        barrier()
        before = entries()
        compute()
        assert entries() == before and before
        counts = all_gather(tnp.get_num_threads())
        if rank() == 0:
            print(*counts.tolist())
    """
    result = job(source, launcher="mpich", TNP_NUM_THREADS="", TNP_CACHE_DIR=str(tmp_path))
    if len(os.sched_getaffinity(0)) < os.cpu_count():
        assert max(map(int, result.stdout.split())) <= threads, result.stderr
    else:
        assert result.stdout.split() == [str(max(1, threads // 2))] * 2, result.stderr


def test_fashion_mnist_trains_to_the_same_weights(tmp_path):
    def weights(ranks):
        path = tmp_path / f"{ranks}.npz"
        result = run_ranks(ranks, PROGRAMS / "tnp-train", path)
        assert (result.returncode, result.stdout.count("epoch 5/5")) == (0, 1), result.stderr
        return np.load(path)

    alone = weights(1)
    assert np.abs(alone["b2"]).max() > 0.01
    for shared in map(weights, (2, 4)):
        for name in alone:
            np.testing.assert_allclose(shared[name], alone[name], rtol=0, atol=1e-12)
