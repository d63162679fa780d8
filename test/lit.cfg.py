"""Configures lit for the tests of the dialect and the passes.

Parameters: `tools`, a colon-separated prefix of PATH, and `output`, a folder to run in.
"""
# ruff: noqa: F821

import os
import sys

import lit.formats

for name in ("tools", "output"):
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
