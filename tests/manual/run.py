#!/usr/bin/python3 -B
"""Runs the commands and snippets of the manual's pages, and checks their links. See docs/writing-the-manual.md."""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pages import ROOT, Fault, Page, all_paths
from reader import TEST_DATA, Reader, kind_of, setup_of


def path_of(name):
    for path in (Path(name), ROOT / f"{name}.md", ROOT / f"docs/{name}.md"):
        if path.is_file():
            return path.resolve()
    raise argparse.ArgumentTypeError(f"there is no page '{name}'")


def count(pages):
    blocks = [(page, block) for page in pages for block in page.blocks]
    for kind, number in Counter(kind_of(block) for _, block in blocks).most_common():
        print(f"{number:5} {kind}")
    for page, block in blocks:
        if kind_of(block) == "skipped":
            print(f"{page.name}:{block.line} {block.marks['skip']}")


def needs_test_data(page):
    return "FERREL_TEST_DATA" in setup_of(page)[1]


def passes(page, tree, verbose):
    before, verdict = sum(os.times()[:4]), "pass"
    try:
        with tempfile.TemporaryDirectory(prefix="manual-") as scratch:
            with Reader(page, tree, Path(scratch), verbose) as reader:
                reader.read()
    except Fault as fault:
        print(fault)
        verdict = "FAIL"
    print(f"{verdict} {page.name}: {len(page.blocks)} blocks, {sum(os.times()[:4]) - before:.1f} CPU-s", flush=True)
    return verdict == "pass"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=path_of, metavar="PAGE", help="README, running, ...; default: all")
    parser.add_argument("--build", "--prefix", type=Path, default=ROOT / "build/release", metavar="FOLDER",
                        help="a build folder or an installed tree")
    parser.add_argument("--count", action="store_true", help="only count the blocks of each kind")
    parser.add_argument("-v", "--verbose", action="store_true", help="show what the blocks print")
    arguments = parser.parse_args()
    pages = [Page(path) for path in arguments.pages or all_paths()]
    if arguments.count:
        count(pages)
        return 0
    if not (arguments.build / "bin/ferrel").is_file():
        parser.error(f"{arguments.build} has no bin/ferrel")
    if not TEST_DATA.is_dir() and os.environ.get("CI") != "true" and all(map(needs_test_data, pages)):
        print(f"skipped: there is no {TEST_DATA}; docs/validation.md says where its files come from")
        return 77
    return 0 if all([passes(page, arguments.build.resolve(), arguments.verbose) for page in pages]) else 1


if __name__ == "__main__":
    sys.exit(main())
