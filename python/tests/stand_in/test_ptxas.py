"""NVIDIA's assembler takes the PTX of every benchmark and every primitive."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from backends import Tnp
from helpers import run_program
from programs import OPEN, PROGRAMS, compile_open
from suites import EVERY
from table import DTYPES, ELEMENTWISE, STATIC, Call, operands

import tnp

# Debian's package puts it in /usr/bin.
PTXAS = shutil.which("ptxas", path=f"{os.environ['CUDA_HOME']}/bin:{os.environ['PATH']}")
pytestmark = pytest.mark.skipif(not PTXAS, reason="the CUDA toolkit has no ptxas")

# For the CPU, `ir` shows what an sm_80 would get. The stand-in's first GPU is an sm_90.
both_chips = pytest.mark.parametrize(("chip", "device"), [("sm_80", "CPU"), ("sm_90", "GPU:0")])


def assemble(ptx, chip):
    """The bytes that each of its functions spills."""
    assert f".target {chip}" in ptx
    command = [PTXAS, "--gpu-name", chip, "--verbose", "--output-file", os.devnull, "-"]
    result = subprocess.run(command, input=ptx, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return [int(count) for count in re.findall(r"(\d+) bytes spill stores", result.stderr)]


def ptx_of(f, arrays, device):
    with tnp.device(device):
        likes = [tnp.zeros(x.shape, x.dtype) for x in arrays]
        return tnp.function(f).ir(*likes, stage="ptx")


@both_chips
@pytest.mark.parametrize("workload", EVERY, ids=lambda workload: workload.name)
def test_no_benchmark_spills(chip, device, workload):
    assert set(assemble(ptx_of(workload.build(Tnp()), workload.inputs(), device), chip)) == {0}


@both_chips
@pytest.mark.parametrize("name", PROGRAMS)
def test_every_emitter(chip, device, name):
    f, *arguments = PROGRAMS[name]
    assert assemble(ptx_of(f, arguments, device), chip)


@pytest.mark.parametrize("name", OPEN)
def test_every_emitter_with_open_axes(name):
    compiled, calls = compile_open(name)
    assert set(assemble(compiled.ir(*map(tnp.asarray, calls[0]), stage="ptx"), "sm_80")) == {0}


@both_chips
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_function(chip, device, dtype):
    given = operands(dtype)

    def apply_all(*arrays):
        named, results = dict(zip(given, arrays, strict=True)), []
        for call in map(Call, ELEMENTWISE + STATIC * (dtype in ("int32", "float32", "complex64"))):
            try:
                results += tnp.tree.leaves(call(tnp, [named[name] for name in call.names]))
            except (IndexError, OverflowError, TypeError, ValueError):
                continue
        return [x for x in results if isinstance(x, tnp.ndarray)]

    assert assemble(ptx_of(apply_all, given.values(), device), chip)


def test_eager_kernels_do_not_spill(tmp_path):
    program = f"""
        import sys
        sys.path.insert(0, {str(Path(__file__).parent.parent / "gpu")!r})
        from programs import PROGRAMS
        for f, *arguments in PROGRAMS.values():
            f(*(tnp.asarray(x, device="GPU:0") for x in arguments))
    """
    run_program(program, STAND_IN_PTX_DIR=str(tmp_path))
    assert {n for path in tmp_path.iterdir() for n in assemble(path.read_text(), "sm_90")} == {0}
