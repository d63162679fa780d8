"""Loads the kernels of a checkout of NPBench, and makes their inputs."""

import importlib
import importlib.util
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np


class Kernel:
    def __init__(self, checkout: Path, name: str) -> None:
        text = (checkout / "bench_info" / f"{name}.json").read_text()
        self.info = info = json.loads(text)["benchmark"]
        parts = "npbench", "benchmarks", *info["relative_path"].split("/"), info["module_name"]
        self._module = ".".join(parts)
        sys.path.insert(0, str(checkout))

    @staticmethod
    def names_in(checkout: Path) -> list[str]:
        return sorted(path.stem for path in (checkout / "bench_info").glob("*.json"))

    def version(self, suffix: str) -> Callable[..., Any] | None:
        """The function in the source for one library, if there is such a source."""
        name = f"{self._module}_{suffix}"
        module = importlib.util.find_spec(name) and importlib.import_module(name)
        return getattr(module, self.info["func_name"], None)

    def inputs(self, preset: str) -> list[Any]:
        known = dict(self.info["parameters"][preset])
        if recipe := self.info.get("init"):
            np.random.seed(0)
            initialize = getattr(importlib.import_module(self._module), recipe["func_name"])
            made = initialize(*map(known.get, recipe["input_args"]))
            known.update(zip(recipe["output_args"], as_tuple(made), strict=True))
        return [known[name] for name in self.info["input_args"]]

    def is_close(self, expected: Any, found: Any) -> bool:
        """By the norm of the difference, with NPBench's own tolerance."""
        expected, found = np.asarray(expected), np.asarray(found)
        limit = self.info.get("norm_error", 1e-5) * np.linalg.norm(expected.ravel()) + 1e-8
        is_alike = expected.shape == found.shape
        return is_alike and bool(np.linalg.norm(np.ravel(1.0 * expected - found)) <= limit)


def as_tuple(result: Any) -> tuple[Any, ...]:
    if isinstance(result, tuple | list):
        return tuple(result)
    return () if result is None else (result,)


def converted(inputs: list[Any], convert: Callable[[Any], Any]) -> list[Any]:
    return [convert(x) if isinstance(x, np.ndarray) else x for x in inputs]
