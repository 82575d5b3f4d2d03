"""--sweep, through the real program and launcher.

usage: sweeps_test.py FERREL
"""

import json
import random
import re
import signal
import sys
import unittest
from pathlib import Path

import yaml

from folder_case import FolderCase

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

import trials  # noqa: E402

COLUMN = """
duration: 4 h
dt: 1 h
levels: 8
components: [{type: gray}, {type: boundary_layer}, {type: slab_ocean}]
output: [{name: hourly, fields: [ts], every: 1 h}]
"""
GLOBE = """
duration: 2 h
dt: 30 min
resolution: 2500 km
levels: 8
components: [{type: spectral_element}, {type: held_suarez}]
output: [{name: hourly, fields: [ps], every: 1 h}]
checkpoint: {every: 2 h}
"""
HOW = ("--device=cpu", "--threads=1")
SEEDS = ("--sweep", "seed=1,2,3")


class Sweeps(FolderCase):
    def setUp(self):
        super().setUp()
        Path("one.yaml").write_text(COLUMN)
        Path("globe.yaml").write_text(GLOBE)

    def start(self, *words, ranks=1):
        return PROGRAM.start("run", *words, *HOW, ranks=ranks, scratch=Path.cwd())

    def run_it(self, *words, status=0, ranks=1):
        found, text = trials.finish(self.start(*words, ranks=ranks))
        self.assertEqual(found, status, text)
        return text

    def members(self, folder="runs/one"):
        return sorted(path.name for path in Path(folder).iterdir())

    def files(self):
        return {path: hash(path.read_bytes()) for path in Path("runs").rglob("*")
                if path.is_file() and path.name != "ferrel.log"}

    def assert_same(self, member, alone):
        self.assertEqual(trials.disagreements(trials.results(Path(member)), trials.results(Path(alone))), [])

    def assert_as_unbroken(self, *flags):
        self.run_it("globe.yaml", *SEEDS, *flags, "--output=unbroken")
        self.assertEqual(self.members("runs/globe"), ["seed=1", "seed=2", "seed=3"])
        for member in self.members("unbroken"):
            self.assert_same(f"runs/globe/{member}", f"unbroken/{member}")

    def test_it_warns_if_the_seed_does_not_change_the_first_state(self):
        warning = "all members start from the same state"
        self.assertNotIn(warning, self.run_it("globe.yaml", *SEEDS))
        origin, = Path("runs/globe/seed=1/checkpoints").iterdir()
        for count, flag in [(1, f"--restart={origin}"), (1, f"--set=initial={origin}"),
                            (0, f"--set=initial={{file: {origin}, perturbation: 0.5 K}}"),
                            (1, "--set=initial=baroclinic_wave"),
                            (0, "--set=initial={type: baroclinic_wave, noise: 0.1 K}")]:
            text = self.run_it("globe.yaml", *SEEDS, flag, "--duration=3h", "--output=other", "--overwrite")
            self.assertEqual(text.count(warning), count, flag)
            self.assertEqual(len(set(re.findall(r"state hash (\w+)", text))), 1 if count else 3, flag)

    def test_each_member_is_the_run_that_set_gives(self):
        self.run_it("one.yaml", "--sweep", "surface.depth=2 m, 5m", "--sweep=radiation.every=1h,2h")
        self.assertEqual(len(self.members()), 4)
        hashes = set()
        for depth, every in (("2m", "1h"), ("2m", "2h"), ("5m", "1h"), ("5m", "2h")):
            self.run_it("one.yaml", f"--set=surface.depth={depth}", f"--set=radiation.every={every}", "--output=alone",
                        "--overwrite")
            self.assert_same(f"runs/one/surface.depth={depth},radiation.every={every}", "alone")
            hashes.add(trials.results(Path("alone"))["state_hash"])
        self.assertEqual(len(hashes), 4)

    def test_lists_and_maps_keep_their_commas(self):
        self.run_it("one.yaml", "--sweep", "planet={gravity: 9, obliquity: 0},{gravity: 10}")
        planets = [yaml.safe_load(path.read_text())["planet"] for path in Path("runs/one").glob("*/experiment.yaml")]
        self.assertEqual(sorted(str(planet["gravity"]).split()[0] for planet in planets), ["10", "9"])

    def test_a_bad_sweep_is_refused_before_anything_is_written(self):
        many = ",".join(map(str, range(1, 41)))
        for flags, phrases in (
                (["surface.depth=2m,-1m,5kg"], ["in surface.depth=-1m", "positive", "in surface.depth=5kg"]),
                (["surface.dept=2m,5m"], ["Did you mean 'depth'"]),
                (["seed=1,2,1"], ["'1' is given twice"]),
                (["surface.depth=2m,2 m"], ["given twice"]),
                (["seed=1,,2"], ["empty"]),
                (["seed"], ["KEY=a,b,c"]),
                (["surface.depth=2,5m"], ["one number or two"]),
                (["surface.depth=0,05"], ["one number or two"]),
                (["seed=1,2", "--set=seed=3"], ["also gives 'seed'"]),
                (["duration=1h,2h", "--duration=3h"], ["are the same run"]),
                (["name=a,../b"], ["fit to name a folder"]),
                ([f"seed={many}", f"--sweep=levels={many}"], ["limit of 1000"])):
            with self.subTest(flags):
                text = self.run_it("one.yaml", "--sweep", *flags, status=2)
                for phrase in phrases:
                    self.assertIn(phrase, text)
                self.assertFalse(Path("runs").exists())

    def test_messages_quote_only_what_was_typed(self):
        text = self.run_it("one.yaml", "--sweep=surface.dept=2m,5m", "--set=seed=x", status=2)
        self.assertEqual(text.count("Did you mean 'depth'"), 1, text)
        self.assertEqual(re.findall(r"--set \S*", text), ["--set seed=x:"])
        Path("two.yaml").write_text("extend: one.yaml\ncomponents: [{type: rrtmgp, tables: reduced}]")
        text = self.run_it("two.yaml", "--sweep=radiation.type=gray")
        self.assertIn("--sweep radiation.type=gray: dropped 'tables", text)
        self.assertNotIn("--set", text)

    def test_a_forgotten_sweep_is_named(self):
        self.run_it("one.yaml", "--sweep=seed=1")
        before = self.files()
        for flag in ("--resume", "--overwrite"):
            self.assertIn("Repeat its --sweep", self.run_it("one.yaml", flag, status=2))
        self.assertEqual(self.files(), before)

    def test_any_values_get_plain_and_distinct_folders(self):
        chance = random.Random(1)
        pieces = [" ", "_", "._", "a", "A", "é", "*", "$", "<", "=", "-", "x" * 30]
        names = {"a" + "".join(chance.choices(pieces, k=chance.randrange(6))).rstrip() for _ in range(16)}
        names = sorted(names | {"a b", "a*b", "a_b", "x" * 60 + "1", "x" * 60 + "2"})
        self.run_it("one.yaml", "--sweep", "hourly.name=" + ",".join(names), "--duration=1h", "--output=out")
        self.assertEqual(len(self.members("out")), len(names))
        for member in self.members("out"):
            self.assertRegex(member, r"^hourly\.name=[A-Za-z0-9._+=-]{1,60}$")
        self.assertCountEqual([path.stem for path in Path("out").glob("*/*.nc")], names)

    def test_paths_as_values_stay_inside_the_run_folder(self):
        self.run_it("globe.yaml", "--output=first run")
        (state,) = Path("first run/checkpoints").glob("*.h5")
        Path("a.h5").write_bytes(state.read_bytes())
        paths = f"../{Path.cwd().name}/{state},{Path.cwd()}/a.h5"
        self.run_it("globe.yaml", "--sweep", f"initial={paths}", "--output=deep/out")
        self.assertEqual(self.members("deep"), ["out"])
        self.assertEqual(len(list(Path("deep/out").glob("*/summary.json"))), 2)

    def test_check_shows_the_folders_and_writes_nothing(self):
        status, text = trials.finish(PROGRAM.start("check", "one.yaml", "--sweep", "seed=1,2"))
        self.assertEqual(status, 0, text)
        self.assertEqual(re.findall(r"(?m)^runs/.*", text), ["runs/one/seed=1", "runs/one/seed=2"])
        self.assertFalse(Path("runs").exists())

    def test_a_failed_member_is_named_and_the_others_run(self):
        for ranks in (1, 2):
            text = self.run_it("globe.yaml", "--set=components=[{type: spectral_element}, {type: gray}, "
                               "{type: slab_ocean}]", "--sweep=surface.depth=2m,1e-9m,5m", "--overwrite", status=1,
                               ranks=ranks)
            self.assertIn("2 of 3 runs are done", text)
            self.assertIn("runs/globe/surface.depth=1e-9m/ferrel.log", text)
            self.assertIn("error: surface_temperature", Path("runs/globe/surface.depth=1e-9m/ferrel.log").read_text())
            self.assertEqual(sorted(path.parent.name for path in Path("runs/globe").glob("*/summary.json")),
                             ["surface.depth=2m", "surface.depth=5m"])

    def test_earlier_members_stay_unless_overwritten(self):
        for flags in ([], ["--set=checkpoint=none"]):
            self.run_it("one.yaml", "--sweep=seed=1,2", "--overwrite", *flags)
            before = self.files()
            self.assertIn("holds another run", self.run_it("one.yaml", "--sweep=seed=3,2", *flags, status=2))
            self.assertEqual(self.files(), before)
            text = self.run_it("one.yaml", "--sweep=seed=1,2", "--resume", *flags)
            self.assertEqual(text.count("already reached its end"), 2)
            self.assertEqual(self.files(), before)
        self.run_it("one.yaml", *SEEDS, "--resume", *flags)
        self.assertEqual(len(list(Path("runs/one").glob("*/summary.json"))), 3)

    def test_a_killed_sweep_resumes_on_other_ranks(self):
        flags = ("--duration=12h", "--precision=f64")
        job = self.start("globe.yaml", *SEEDS, *flags, ranks=2)
        trials.wait_for(Path("runs/globe/seed=2/checkpoints"), job)
        trials.kill(job)
        trials.wait_for_locks(Path("runs"))
        self.assertFalse(Path("runs/globe/seed=3/summary.json").exists())
        self.run_it("globe.yaml", *SEEDS, "--duration=12h", "--resume")
        self.assert_as_unbroken(*flags)

    def test_a_signal_stops_the_whole_sweep(self):
        job = self.start("globe.yaml", *SEEDS, "--duration=100d")
        trials.wait_for(Path("runs/globe/seed=1/checkpoints"), job)
        job.send_signal(signal.SIGTERM)
        status, text = trials.finish(job)
        self.assertEqual(status, 1, text)
        self.assertIn("0 of 3 runs are done", text)
        self.assertFalse(Path("runs/globe/seed=2/checkpoints").exists())

    def test_the_wall_limit_is_the_whole_sweep_s(self):
        self.assertIn("stopped for wall_limit", self.run_it("globe.yaml", *SEEDS, "--set=wall_limit=1ms"))
        self.assertEqual(len(list(Path("runs/globe").glob("*/summary.json"))), 1)
        self.run_it("globe.yaml", *SEEDS, "--resume", ranks=2)
        self.assert_as_unbroken()

    def test_members_that_never_started_still_branch_from_their_checkpoint(self):
        self.run_it("one.yaml", "--output=spun", "--precision=f64")
        (origin,) = Path("spun/checkpoints").glob("*.h5")
        sweep = ("one.yaml", "--duration=8h", "--sweep=surface.depth=2m,5m")
        self.run_it(*sweep, "--restart", origin, "--set=wall_limit=1ms")
        self.assertIn("is a branch", self.run_it(*sweep[:2], "--sweep=surface.depth=2m,7m", "--resume", status=2))
        self.run_it(*sweep, "--resume")
        self.run_it(*sweep[:2], "--set=surface.depth=5m", "--restart", origin, "--output=alone")
        self.assert_same("runs/one/surface.depth=5m", "alone")
        self.assertEqual(json.loads(Path("runs/one/surface.depth=5m/summary.json").read_text())["first_step"], 4)

    def test_overwrite_spares_the_checkpoint_from_which_the_sweep_starts(self):
        self.run_it("one.yaml", *SEEDS)
        before = self.files()
        (origin,) = Path("runs/one/seed=2/checkpoints").glob("*.h5")
        self.assertIn("would remove", self.run_it("one.yaml", *SEEDS, "--restart", origin, "--overwrite", status=2))
        self.assertEqual(self.files(), before)

    def test_components_may_have_ranks_of_their_own(self):
        self.run_it("globe.yaml", *SEEDS, "--set=held_suarez.ranks=1", ranks=2)
        self.assert_as_unbroken("--set=held_suarez.ranks=0")


if __name__ == "__main__":
    PROGRAM = trials.Program(Path(sys.argv.pop(1)).resolve())
    unittest.main()
