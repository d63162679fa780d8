"""run_samples.py ROOT BUILD SCRATCH COMPILER...: builds and runs the C++ samples of the docs."""

import re
import subprocess
import sys
from pathlib import Path

root, build, scratch, *compiler = sys.argv[1:]
pages = [Path(root, "README.md"), *Path(root, "docs").glob("*.md")]
extending = Path(root, "docs/extending.md")
text = "".join(page.read_text() for page in pages if page != extending)
samples = re.findall(r"```cpp\n([^`]*)```\n\n```text\n([^`]*)```", text)
assert len(samples) == text.count("```cpp") > 0, "each sample needs its output after it"

source, program = Path(scratch, "sample.cpp"), Path(scratch, "sample")
for code, expected in samples:
    source.write_text(code)
    subprocess.run([*compiler, source, "-o", program], check=True)
    printed = subprocess.check_output([program], cwd=scratch, text=True)
    assert printed == expected, f"{code}\nprinted:\n{printed}"

# These are files of the library, and no programs. unittests/Rules/CallsTest.cpp runs their like.
files = re.findall(r"```cpp\n(.*?)```", extending.read_text(), re.DOTALL)
assert files
layers = [f"-I{layer}" for layer in Path(build, "layers").iterdir()]
for code in files:
    source.write_text(code)
    subprocess.run(
        ["clang++-22", "-std=c++20", "-fsyntax-only", f"-I{root}/include", *layers, source],
        check=True,
    )
