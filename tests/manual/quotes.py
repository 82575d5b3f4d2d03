"""Checks that a block quotes a source file, or what a command printed."""

import re

from pages import ROOT, Fault


def find_in_order(pieces, text, normal, where):
    rest = normal(text)
    for piece in filter(normal, pieces):
        _, found, rest = rest.partition(normal(piece))
        if not found:
            raise Fault(f"this is not in {where}, or not in this order:\n{piece.strip()}")


def check_excerpt(block):
    """A line of `...` skips. Spacing does not count, and a page may give C and C++ its own comments."""
    path = ROOT / block.marks["excerpt"]
    if not path.is_file():
        raise Fault(f"there is no {block.marks['excerpt']}")
    ignored = r"//.*|\s" if block.language in ("c", "cpp") else r"\s"
    find_in_order(re.split(r"(?m)^ *(?:// |# |! )?\.\.\.(?: .*)?$", block.text), path.read_text(encoding="utf-8"),
                  lambda text: re.sub(ignored, "", text), block.marks["excerpt"])


def check_printed(block, printed):
    """Numbers and hashes may differ, since runs are shrunk. NumPy ends a whole number with a point."""
    def normal(text):
        return re.sub(r"\s", "", re.sub(r"\b[0-9a-f]{16}\b|[-+]?\d+(\.\d+)?(e[-+]?\d+)?\.?", "#", text))

    find_in_order(re.split(r"\.\.\.|\n", block.text), printed, normal, f"the output\n{printed[-4000:]}\n")
