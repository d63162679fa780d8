"""Configures lit for the tests of the dialect, the passes and whole host programs.

Parameters: `tools`, a colon-separated prefix of PATH; `libraries`, the folder of libtnp.so; and
`output`, a folder to run in.
"""
# ruff: noqa: F821

import os
import sys
from pathlib import Path

import lit.formats

for name in ("tools", "libraries", "output"):
    if name not in lit_config.params:
        lit_config.fatal(f"needs --param {name}=...")

config.name = "tnp"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.substitutions.append(("%python", sys.executable))
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.abspath(lit_config.params["output"])

tools = [os.path.abspath(folder) for folder in lit_config.params["tools"].split(":")]
config.environment["PATH"] = os.pathsep.join([*tools, config.environment["PATH"]])
config.environment["TNP_CACHE_DIR"] = ""
config.environment["TNP_VERIFY_IR"] = "1"

root = os.path.dirname(config.test_source_root)
libraries = os.path.abspath(lit_config.params["libraries"])
config.excludes = ["Inputs"]
config.substitutions += [
    ("%root", root),
    ("%build", os.path.dirname(libraries)),
    ("%libtnp", f"{libraries}/libtnp.so"),
    ("%soname", Path(libraries, "libtnp.so").resolve().name),
    # Hosts need not share tnp's compiler.
    ("%cxx", f"g++ -std=c++20 -Wall -Wextra -Werror -I{root}/include -Wl,-rpath,{libraries}"),
]

if " avx2 " in Path("/proc/cpuinfo").read_text():
    config.available_features.add("avx2")
