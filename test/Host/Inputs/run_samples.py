"""run_samples.py ROOT SCRATCH COMPILER...: builds and runs the C++ samples of the docs."""

import re
import subprocess
import sys
from pathlib import Path

root, scratch, *compiler = sys.argv[1:]
pages = [Path(root, "README.md"), *Path(root, "docs").glob("*.md")]
text = "".join(page.read_text() for page in pages)
samples = re.findall(r"```cpp\n([^`]*)```\n\n```text\n([^`]*)```", text)
assert len(samples) == text.count("```cpp") > 0, "each sample needs its output after it"

source, program = Path(scratch, "sample.cpp"), Path(scratch, "sample")
for code, expected in samples:
    source.write_text(code)
    subprocess.run([*compiler, source, "-o", program], check=True)
    printed = subprocess.check_output([program], cwd=scratch, text=True)
    assert printed == expected, f"{code}\nprinted:\n{printed}"
