"""Does what a page says, from top to bottom, in a folder of its own."""

import os
import re
import shlex
import shutil
import sys
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import yaml

from console import Python, Shell
from mentions import check_mention, check_unrun
from pages import ROOT, Fault
from quotes import check_excerpt, check_printed

HERE = Path(__file__).resolve().parent
TEST_DATA = Path(os.environ.get("FERREL_TEST_DATA", ROOT.parent / "shared/data")).absolute()
MARKS = {"sh": {"as-written", "whole-time", "status"}, "text": {"printed"}}
BUILDS = re.compile(r"scripts/(setup|run-demo|run-tests|validate|lint)\b|\.ci/run")
CORE = "- type: spectral_element\n"
PHYSICS = ("components: [{type: spectral_element}, {type: gases}, {type: rrtmgp, every: 2 h}, {type: betts_miller}, "
           "{type: condensation}, {type: boundary_layer}, {type: slab_ocean}]\n")


def kind_of(block):
    marks = block.marks
    if unknown := marks.keys() - {"file", "excerpt", "skip"} - MARKS.get(block.language, set()):
        raise Fault(f"a block of '{block.language}' cannot be marked {unknown.pop()}")
    if "skip" in marks:
        if not marks["skip"]:
            raise Fault('give the reason: skip="needs a GPU"')
        return "skipped"
    if "excerpt" in marks:
        return "excerpt"
    if block.language == "yaml":
        return "yaml"
    if "file" in marks:
        return "file"
    if "printed" in marks:
        return "printed"
    if block.language == "sh" and (script := BUILDS.search(block.text)):
        raise Fault(f"{script[0]} would work on the checkout for many minutes; mark the block with skip")
    if block.language not in ("sh", "python", "text"):
        raise Fault("nothing checks this block. Give it a language and a mark; see docs/writing-the-manual.md")
    return block.language


def setup_of(page):
    """The script that makes the files which a page only supposes, and its text; empty if there is none."""
    path = HERE / "setup" / f"{page.name}.sh"
    return path, path.read_text(encoding="utf-8") if path.exists() else ""


def whole_experiment(text):
    """A fragment inside a frame. Its own text is kept, so that it is Ferrel that reads it."""
    fragment = yaml.safe_load(text)
    if isinstance(fragment, list):
        if "fields" in fragment[0]:
            return f"duration: 1 d\n{PHYSICS}output:\n{text}"
        return f"duration: 1 d\ncomponents:\n{CORE}{text}"
    if "extend" in fragment:
        return text
    return text + "duration: 1 d\n" * ("duration" not in fragment) + PHYSICS * ("components" not in fragment)


def environment_for(tree, tools):
    """Only `tree` gives Ferrel. The stand-ins for its program and the launchers go in `tools`."""
    tools.mkdir()
    for name in ("ferrel", "mpirun", "mpiexec", "srun"):
        command = shlex.join([sys.executable, str(HERE / "stand_in.py"), name])
        (tools / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (tools / name).chmod(0o755)
    (tools / "python3").symlink_to(sys.executable)
    packages = [package.parents[1] for pattern in ("python", "lib/python3*/*-packages")
                for package in tree.glob(f"{pattern}/ferrel/__init__.py")]
    inherited = {name: value for name, value in os.environ.items()
                 if not name.startswith("FERREL_") or name == "FERREL_DATA"}
    return inherited | {
        "FERREL_TEST_DATA": str(TEST_DATA),
        "PATH": f"{tools}:{os.environ['PATH']}", "PYTHONPATH": ":".join(map(str, packages)),
        "CMAKE_PREFIX_PATH": str(tree), "MPIEXEC": shutil.which(os.environ.get("MPIEXEC", "mpiexec")),
        "MANUAL_FERREL": str(tree / "bin/ferrel"), "FERREL_THREADS": "1", "OPENBLAS_NUM_THREADS": "1",
        "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "PYTHONDONTWRITEBYTECODE": "1",
        "MPLBACKEND": "agg"}


class Reader(ExitStack):
    def __init__(self, page, tree, scratch, verbose=False):
        super().__init__()
        self.page, self.verbose, self.ferrel = page, verbose, tree / "bin/ferrel"
        self.environment = environment_for(tree, scratch / "tools")
        folder = scratch / "work"
        folder.mkdir()
        for name in ("benchmarks", "examples", "plugins", "scripts"):
            installed = tree / "share/doc/ferrel" / name
            (folder / name).symlink_to(installed if installed.exists() else ROOT / name)
        self.shell, self.python = Shell(folder, self.environment), None
        self.callback(self.shell.close)
        self.printed = ""
        self.experiments = []

    @contextmanager
    def at(self, line, path=None):
        try:
            yield
        except Fault as fault:
            raise Fault(f"{os.path.relpath(path or self.page.path, ROOT)}:{line}: {fault}") from None

    def read(self):
        """Raises one Fault for all wrong links and mentions, and the first block that fails."""
        faults = []
        for step in [*(partial(self.follow, *link) for link in self.page.links),
                     *(partial(self.look_up, *span) for span in self.page.spans), self.run_blocks]:
            try:
                step()
            except Fault as fault:
                faults.append(str(fault))
        if faults:
            raise Fault("\n".join(faults))

    def follow(self, line, link):
        with self.at(line):
            self.page.check_link(link)

    def look_up(self, line, span):
        with self.at(line):
            check_mention(span, self.ferrel)

    def run_blocks(self):
        path, setup = setup_of(self.page)
        with self.at(1, path):
            self.run_shell(setup, "as-written")
        for block in self.page.blocks:
            with self.at(block.line):
                self.take(block)
        for block, path in self.experiments:  # last, since a later block may make their inputs
            with self.at(block.line):
                self.run_shell(f"ferrel check {shlex.quote(str(path))}", "as-written")
        if (check := HERE / "checks" / f"{self.page.name}.py").exists():
            with self.at(1, check):
                self.run_python(check.read_text(encoding="utf-8"), str(check))

    def take(self, block):
        kind, marks = kind_of(block), block.marks
        if name := marks.get("file"):
            self.save(name, block.text)
            users = [other for other in self.page.blocks if other.line > block.line and Path(name).stem in other.text]
            if kind == "file" and not users:
                raise Fault(f"no later block uses {name}")
        if kind == "skipped" and block.language == "sh":
            check_unrun(block.text, self.ferrel)
        elif kind == "excerpt":
            check_excerpt(block)
        elif kind == "printed":
            check_printed(block, self.printed)
        elif kind == "yaml":
            path = Path(self.shell.folder, name) if name else self.save(f"line-{block.line}.yaml",
                                                                        whole_experiment(block.text))
            self.experiments.append((block, path))
        elif kind == "sh":
            size = next((mark for mark in ("as-written", "whole-time") if mark in marks), "")
            self.run_shell(block.text, size, int(marks.get("status", 0)))
        elif kind == "python":
            self.run_python("\n" * block.line + block.text, str(self.page.path))

    def save(self, name, text):
        path = Path(self.shell.folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def run_shell(self, text, size, status=0):
        self.heard(self.shell.run(f"export MANUAL_SIZE={size}\n{text}", status))

    def run_python(self, text, name):
        if not self.python:
            self.python = Python(self.shell.folder, self.environment | {"MANUAL_SIZE": "as-written"})
            self.callback(self.python.close)
        self.heard(self.python.run(text, name, self.shell.folder))

    def heard(self, printed):
        self.printed = printed
        if self.verbose:
            print(printed, end="", flush=True)
