import contextlib
import os

import pytest

import tnp

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["MPLBACKEND"] = "Agg"
pytest.register_assert_rewrite("helpers")


def pytest_addoption(parser):
    parser.addoption("--device", help="run each test in a scope of this device, such as GPU:0")


@pytest.fixture(autouse=True)
def device_scope(request):
    name = request.config.getoption("device")
    with tnp.device(name) if name else contextlib.nullcontext():
        yield
