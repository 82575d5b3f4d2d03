#!/usr/bin/python3
"""Runs every benchmark, and prints the rows of docs/performance.md. One whose peer is not given is timed against its
bound alone. Fails, after running the rest, if any of them does."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from results import HEADING, add_clock, benchmark_parser

PEERS = {"ducc0": "ducc0", "dinosaur": "dinosaur", "dedalus": "Dedalus 3"}


def commands(arguments: argparse.Namespace) -> list[list[str]]:
    """Each script's name, with the arguments that are its own."""

    def beside(*peers: str | None) -> list[str]:
        return [peer for peer in peers if peer] or ["--no-peer"]

    if arguments.gpu:
        return [["rrtmgp", "--gpu"],
                ["transforms", "--gpu"],
                ["expressions", "--gpu"],
                ["element_dynamics", *beside(arguments.dinosaur), "--gpu", "--days=10"],
                ["spectral_dynamics", *beside(arguments.dinosaur), "--gpu", "--days=30"]]
    clock = ["--cpu-time"] if arguments.clock == "cpu_seconds" else []
    return [["rrtmgp", *beside(*arguments.rte_rrtmgp), *clock],
            ["rrtmgp", *beside(*arguments.rte_rrtmgp), *clock, "--two-stream", "--resolutions=full"],
            ["transforms", *beside(arguments.ducc0), *clock],
            ["element_dynamics", *beside(arguments.dinosaur), *clock],
            ["spectral_dynamics", *beside(arguments.dinosaur), *clock],
            ["rayleigh_benard", *beside(arguments.dedalus), *clock],
            ["expressions", *clock],
            ["transposes"],
            ["remap", *([] if shutil.which("cdo") else ["--no-peer"]), *clock],
            ["coupler"],
            ["python_component"],
            ["waiting"],
            ["overlap", f"--launcher={arguments.launcher} -n"],
            ["scaling", f"--launcher={arguments.launcher}"],
            ["checkpoint", f"--launcher={arguments.launcher}"],
            *([["reproducible", arguments.reproducible]] if arguments.reproducible else [])]


def main() -> int:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--rte-rrtmgp", nargs="+", default=[], metavar="PREFIX", help="installations of version 1.9")
    for flag, peer in PEERS.items():
        parser.add_argument(f"--{flag}", metavar="PYTHON", help=f"a Python that has {peer}")
    parser.add_argument("--reproducible", metavar="FERREL", help="that build of ferrel, whose cost is then timed too")
    parser.add_argument("--gpu", action="store_true", help="run the GPU's benchmarks instead")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="scripts of this folder, without .py")
    parser.add_argument("--launcher", default="mpiexec", help="the command that starts ranks, with any flags")
    add_clock(parser)
    arguments = parser.parse_args()
    chosen = commands(arguments)
    names = list(dict.fromkeys(name for name, *_ in chosen))
    if unknown := [name for name in arguments.only or [] if name not in names]:
        parser.error(f"--only: there is no {unknown[0]}; choose from {', '.join(names)}")
    for program in [arguments.ferrel, arguments.reproducible, *(getattr(arguments, flag) for flag in PEERS)]:
        if program and not shutil.which(program):
            parser.error(f"{program} is not a program")

    shared = ["--markdown", f"--ferrel={arguments.ferrel}", f"--best={arguments.best}"]
    shared += ["--record"] * arguments.record + ["--ratchet-only"] * arguments.ratchet_only
    print(HEADING, flush=True)
    failed = []
    for name, *own in chosen:  # each in a process of its own, since some bind themselves to one core
        command = [sys.executable, "-B", str(Path(__file__).with_name(f"{name}.py")), *own, *shared]
        if name in (arguments.only or names) and subprocess.run(command).returncode != 0:
            failed.append(name)
    if failed:
        print(f"failed: {', '.join(dict.fromkeys(failed))}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
