"""What becomes of every benchmark's figures: each is a row of a table in docs/performance.md, is compared with its
target, and is held by the ratchet."""

import argparse
import contextlib
import math
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from common import ROOT, argument_parser, show
from ratchet import FAILING_SLOWDOWN, Ratchet, Unit

HEADING = "| Benchmark | Ferrel | Peer | Ratio | Target | Bound | Share of the bound |\n|---|---|---|---|---|---|---|"
NOISY_SLOWDOWN = 0.3  # for what waits on a disk or on a second core, or is over in a millisecond


def digits(number: float) -> str:
    return f"{number:,.0f}" if number >= 999.5 else f"{number:.3g}"


def as_time(seconds: float) -> str:
    unit, length = ("s", 1.0) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("us", 1e-6)
    return f"{digits(seconds / length)} {unit}"


def as_sypd(seconds_a_day: float) -> str:
    return f"{digits(86400 / 365 / seconds_a_day)} SYPD"


def as_bytes(count: float) -> str:
    unit, size = ("GB", 1e9) if count >= 1e9 else ("MB", 1e6) if count >= 1e6 else ("kB", 1e3)
    return f"{digits(count / size)} {unit}"


class Reference(NamedTuple):
    """A peer or a bound, with its cost for the same work, measured in the same run."""

    name: str
    cost: float


class Row(NamedTuple):
    """A cost, of which less is better: seconds, seconds for a simulated day, or bytes."""

    case: str
    cost: float
    bound: Reference | str  # or why there is none
    peer: Reference | None = None
    text: Callable[[float], str] = as_time
    least_ratio: float = 0  # These three are targets: the peer's cost over ours,
    least_share: float = 0  # the bound's cost over ours,
    most_cost: float = math.inf  # and our cost itself.
    gpu: str = ""  # The `hardware` of a GPU's report. Only there does the ratchet hold seconds.
    failing_slowdown: float = FAILING_SLOWDOWN
    ratchets: bool = True
    key: str = ""  # in best.json, if not `case`

    def figures(self) -> dict[Unit, float]:
        """What the ratchet holds."""
        references: dict[Unit, Reference | str | None] = {"ratio_to_peer": self.peer, "share_of_bound": self.bound}
        costs = {unit: other.cost for unit, other in references.items() if isinstance(other, Reference)}
        if not all(0 < cost < math.inf for cost in [self.cost, *costs.values()]):
            raise SystemExit(f"{self.case}: {[self.cost, *costs.values()]} are not all positive. Time a longer run.")
        figures = {unit: cost / self.cost for unit, cost in costs.items()}
        if self.gpu:
            figures["seconds"] = self.cost
        return figures

    def targets(self) -> dict[str, bool]:
        """Those that this run can judge, and whether each is met."""
        figures, targets = self.figures(), {}
        if self.least_ratio and "ratio_to_peer" in figures:
            targets[f"ratio {digits(self.least_ratio)}"] = figures["ratio_to_peer"] >= self.least_ratio
        if self.least_share and "share_of_bound" in figures:
            targets[f"share {self.least_share:.0%}"] = figures["share_of_bound"] >= self.least_share
        if self.most_cost < math.inf:
            targets[self.text(self.most_cost)] = self.cost <= self.most_cost
        return targets

    def measured(self) -> str:
        parts = [self.text(self.cost)]
        if self.peer:
            parts.append(f"{self.peer.cost / self.cost:.2f}x {self.peer.name} ({self.text(self.peer.cost)})")
        if isinstance(self.bound, Reference):
            parts.append(f"{self.bound.cost / self.cost:.0%} of the bound")
        return ", ".join(parts)

    def markdown(self) -> str:
        peer, bound = ["", ""], [f"None: {self.bound}", ""]
        if self.peer:
            peer = [f"{self.peer.name}: {self.text(self.peer.cost)}", digits(self.peer.cost / self.cost)]
        if isinstance(self.bound, Reference):
            bound = [f"{self.bound.name}: {self.text(self.bound.cost)}", f"{self.bound.cost / self.cost:.0%}"]
        targets = ", ".join(target if met else f"**{target}: missed**" for target, met in self.targets().items())
        case = f"{self.case}, on {self.gpu}" if self.gpu else self.case
        return f"| {' | '.join([case, self.text(self.cost), *peer, targets, *bound])} |"


class Check(NamedTuple):
    """Whether the answers are right. A failure is never excused, and nothing of that run is recorded."""

    what: str
    measured: str
    target: str
    met: bool


def benchmark_parser(description: str | None) -> argparse.ArgumentParser:
    """With the flags that `judge` reads."""
    parser = argument_parser(description)
    parser.add_argument("--best", type=Path, default=ROOT / "benchmarks/best.json", help="the best figures so far")
    parser.add_argument("--record", action="store_true", help="write figures that are new or better to that file")
    parser.add_argument("--ratchet-only", action="store_true", help="do not fail for a missed target")
    parser.add_argument("--markdown", action="store_true", help="print rows of the table; all else goes to stderr")
    return parser


def add_peer(parser: argparse.ArgumentParser, what: str, several: bool = False) -> argparse._MutuallyExclusiveGroup:
    """Requires `peer`, or --no-peer, or another flag that is added to the group."""
    group = parser.add_mutually_exclusive_group(required=True)
    group.add_argument("peer", type=Path, nargs="*" if several else "?", default=[] if several else None, help=what)
    group.add_argument("--no-peer", action="store_true", help="time Ferrel against its bound alone")
    return group


def add_clock(parser: argparse.ArgumentParser) -> None:
    """`clock` becomes the key of the time in a report."""
    parser.add_argument("--cpu-time", dest="clock", action="store_const", const="cpu_seconds", default="seconds",
                        help="compare processor time, on a machine that is not idle")


def judge(arguments: argparse.Namespace, results: Iterable[Row | Check]) -> int:
    """Prints each result as it comes, and returns the exit status."""
    ratchet = Ratchet(arguments.best)
    table = sys.stdout
    entries = []
    right = passed = True
    with contextlib.redirect_stdout(sys.stderr if arguments.markdown else sys.stdout):
        for result in results:
            if isinstance(result, Check):
                right &= show(*result)
                continue
            targets = result.targets()
            met = show(result.case, result.measured(), ", ".join(targets) or "none", all(targets.values()))
            passed &= met or arguments.ratchet_only
            for unit, figure in result.figures().items() if result.ratchets else ():
                entry = result.gpu or "cpu", result.key or result.case, unit, figure
                entries.append(entry)
                if (slowdown := ratchet.slowdown(*entry)) is not None:
                    passed &= show("  against the best so far", f"{slowdown:+.1%} time, by {unit}",
                                   f"< {result.failing_slowdown:+.0%}", ratchet.holds(*entry, result.failing_slowdown))
            if arguments.markdown:
                print(result.markdown(), file=table, flush=True)
    if arguments.record and right:
        for entry in entries:
            ratchet.record(*entry)
    return 0 if right and passed else 1
