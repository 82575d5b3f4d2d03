"""Each C++ header that the page calls public is installed, and each name is there outside `detail`."""

import os
import re
import subprocess
from pathlib import Path

PRIVATE = re.compile(r"(?ms)^namespace ([\w:]*detail) \{(?:[^{}]*\}|.*?^\}  // namespace \1$)|//[^\n]*")

tree = Path(os.environ["MANUAL_FERREL"]).parents[1]
root = tree / "include/ferrel"
table = (tree / "share/doc/ferrel/docs/interface.md").read_text(encoding="utf-8").partition("| Main names |")[2]
rows = [line.split("|")[2:4] for line in table.splitlines() if line.startswith("| ")]
assert len(rows) > 10

for patterns, names in rows:
    waiting = subprocess.check_output(["bash", "-c", f"echo {re.sub('`,?', '', patterns)}"], text=True).split()
    texts = {}
    while waiting:
        if (header := waiting.pop()) not in texts:
            texts[header] = (root / header).read_text(encoding="utf-8")
            waiting += re.findall(r'(?m)^#include "(.*)"', texts[header])
    public = {word for text in texts.values() for word in re.findall(r"\w+", PRIVATE.sub("", text))}
    for name in re.findall(r"`(\w+)", names):
        assert name in public, f"{name} is not public in {patterns}"
