"""What the scripts of benchmarks/ make of the round times of mock_benchmarks.py. Nothing here is timed.

usage: benchmarks_test.py TABLES_FOLDER [arguments for unittest]
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILT_IN_TABLES = sys.argv.pop(1)
TABLES = os.environ.get("FERREL_DATA") or BUILT_IN_TABLES
RFMIP = Path(os.environ.get("FERREL_TEST_DATA", ROOT.parent / "shared/data")) / "rfmip/input.nc"
T85 = ["transforms", "python", "--truncations=85", "--turns=1"]
T85_CASE = "transforms, 64 fields at T85, f64"
RRTMGP = ["rrtmgp", "--skies=clear", "--resolutions=full", "--repeats=1"]


class BenchmarksTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "best.json").write_text("{}")
        for role in "ferrel", "python", "mpiexec", "cdo", "gfortran", "driver":
            mock = shlex.join([sys.executable, str(Path(__file__).resolve().with_name("mock_benchmarks.py")), role])
            (self.folder / role).write_text(f'#!/bin/sh\nexec {mock} "$@"\n')
            (self.folder / role).chmod(0o755)

    def script(self, name: str, *arguments: str, status: int = 0,
               **environment: str) -> subprocess.CompletedProcess[str]:
        environment |= {"PATH": f"{self.folder}{os.pathsep}{os.defpath}", "FERREL_DATA": TABLES, "FC": "gfortran",
                        "FERREL_TEST_DATA": str(RFMIP.parents[1]), "OPENBLAS_NUM_THREADS": "1"}
        result = subprocess.run([sys.executable, "-B", ROOT / f"benchmarks/{name}.py", *arguments, "--best=best.json",
                                 f"--ferrel={self.folder}/ferrel"],
                                cwd=self.folder, env=os.environ | environment, capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def best(self) -> dict[str, dict[str, dict[str, float]]]:
        return json.loads((self.folder / "best.json").read_text())

    def test_prints_a_row_with_peer_target_and_bound(self) -> None:
        # 128 x (3,741 coefficients x 64 pairs of rings x 4 x 2 / pi + 128 rings x 2.5 x 256 x 8), at 50 Gflop/s
        self.assertEqual(self.script(*T85, "--markdown").stdout,
                         f"| {T85_CASE} | 4 ms | ducc0 0: 12 ms | 3 | ratio 2 | 0.162 Gflop: 3.24 ms | 81% |\n")
        self.assertIn("| 2 ms | ducc0 0: 6 ms |", self.script(*T85, "--markdown", "--cpu-time").stdout)
        self.assertEqual(self.best(), {})

    def test_a_missed_target_fails_unless_only_the_ratchet_counts(self) -> None:
        self.assertIn("**ratio 2: missed**", self.script(*T85, "--markdown", status=1, SLOWER="1.6").stdout)
        self.assertIn("MISSED", self.script(*T85, "--ratchet-only", SLOWER="1.6").stdout)

    def test_a_cpu_is_held_to_ratios_and_a_gpu_to_seconds_too(self) -> None:
        self.script(*T85, "--record")
        self.script(*T85, SLOWER_MACHINE="3", SLOWER="1.09")
        self.script(*T85, "--ratchet-only", status=1, SLOWER="1.11")
        self.script("transforms", "--no-peer", "--truncations=85", status=1, SLOWER="1.11")
        self.script("transforms", "--gpu", "--record")
        self.script("transforms", "--gpu", status=1, SLOWER_MACHINE="1.11")
        self.assertEqual(self.best()["Mock"]["transforms, 400 fields at T319, f32"]["seconds"], 0.004)

    def test_a_noisy_case_has_more_room(self) -> None:
        self.script("transposes", "--record")
        self.script("transposes", SLOWER="1.29")
        self.script("transposes", status=1, SLOWER="1.31")

    def test_one_command_runs_and_records_them_all(self) -> None:
        names = ["transforms", "spectral_dynamics", "rayleigh_benard", "transposes", "remap", "coupler", "overlap",
                 "scaling", "checkpoint", "expressions", "element_dynamics"]
        table = self.script("all", "--ducc0=python", "--dinosaur=python", "--dedalus=python", "--record", "--only",
                            *names).stdout.splitlines()
        self.assertEqual({line.count("|") for line in table}, {8})
        best = self.best()["cpu"]
        self.assertEqual({line.split(" | ")[0][2:] for line in table[2:]} - set(best), {"overlap, the whole run"})
        self.assertEqual({unit for case in best.values() for unit in case}, {"ratio_to_peer", "share_of_bound"})
        for case, ratio, share in [
                # 24 hours x (2 x 11 + 8) x 24 levels x (946 x 32 x 4 x 2 / pi + 64 x 2.5 x 128 x 7) in 0.1 s
                ("held-suarez, T42 x 24, f32, dt 3600 s", 5, 0.381),
                # 20 steps x 1000 columns x 16 / 9 x 24 levels x 448 in 0.005 s
                ("held-suarez, elements beside T31 x 24, f32", 100, 0.7646),
                # 14 x 2.5 x 384 x (1024 log2 384 + 1536 log2 1536) in 0.05 s
                ("rayleigh-benard, 1024 x 256, f64", 10, 0.135),
                ("expression, update, f64", 0.95, 0.5),
                ("transpose, 8 x 8, f32", 0, 0.8),
                ("remap, 32 levels from 0.25 degrees, f64", 0, 2 / 3),
                ("coupler, aquaplanet on a core", 50, 0),
                ("coarse radiation, earth on a core", 2, 0.8),
                ("overlap, the model's rank", 0, 4 / 4.4),
                ("aquaplanet, two ranks", 1.9, 0.95),
                ("dynamics, two threads", 2, 1),
                ("checkpoint, write and sync, 2 ranks", 0, 0.8)]:
            self.assertAlmostEqual(best[case].get("ratio_to_peer", 0), ratio, 3, case)
            self.assertAlmostEqual(best[case].get("share_of_bound", 0), share, 3, case)

    def test_one_command_goes_on_after_a_failure_and_names_it(self) -> None:
        result = self.script("all", "--only", "transposes", "rayleigh_benard", "coupler", status=1, SLOWER="2")
        self.assertTrue(result.stderr.endswith("failed: transposes, coupler\n"), result.stderr)
        self.assertIn("| rayleigh-benard, 1024 x 256, f64 | 100 ms |  |  |  |", result.stdout)

    def test_one_command_leaves_no_script_out(self) -> None:
        scripts = {path.stem for path in ROOT.glob("benchmarks/*.py") if "return judge(" in path.read_text()}
        choices = self.script("all", "--reproducible=ferrel", "--only=none", status=2).stderr.split("choose from ")[1]
        self.assertEqual(set(choices.strip().split(", ")), scripts)

    def test_the_reproducible_build_takes_turns_with_the_default(self) -> None:
        for name in "ferrel", "python":
            busy = f"exec {sys.executable} -c 'import os\nwhile os.times().user < 0.02: sum(range(9999))'"
            (self.folder / name).write_text(f"#!/bin/sh\necho {name} $2 >> calls\n{busy}\n")
        self.script("reproducible", "python", "--repeats=2", "--record")
        self.assertEqual((self.folder / "calls").read_text(),
                         4 * "python aquaplanet\nferrel aquaplanet\n" + 2 * "python held-suarez\nferrel held-suarez\n")
        self.assertEqual([list(case) for case in self.best()["cpu"].values()], 3 * [["ratio_to_peer"]])

    def test_wrong_answers_are_neither_excused_nor_recorded(self) -> None:
        for command in (T85, ["spectral_dynamics", "python"], ["rayleigh_benard", "python"], ["remap"],
                        ["overlap", "--repeats=1"], ["scaling", "--only=ranks"], ["expressions"]):
            result = self.script(*command, "--ratchet-only", "--record", status=1, WRONG="1")
            self.assertRegex(result.stdout + result.stderr, "not the same|(hashes|differs).*MISSED")
            self.assertEqual(self.best(), {}, command)

    def test_refuses_bad_input(self) -> None:
        for command, status, message in [
                (["transforms"], 2, "--no-peer"),
                (["transforms", "python", "--gpu"], 2, "not allowed"),
                (["coupler", "--repeats=0"], 2, "at least 1"),
                (["spectral_dynamics", "--no-peer", "--gpu", "--cpu-time"], 2, "--cpu-time"),
                (["all", "--dedalus=nowhere"], 2, "nowhere is not a program"),
                (["transforms", "true"], 1, "did not print one JSON object"),
                (["checkpoint", "--ranks=2", "--launcher=sh -c 'shift; exec \"$@\"'"], 1, "one job of 2 ranks")]:
            self.assertIn(message, self.script(*command, status=status).stderr)
        self.assertIn("not all positive", self.script("transposes", "--record", status=1, SLOWER="0").stderr)

    @unittest.skipUnless(RFMIP.is_file(), "needs the RFMIP input; see docs/validation.md")
    def test_radiation_keeps_its_names_in_best_json(self) -> None:
        (self.folder / "include").mkdir()
        (self.folder / "include/mo_rte_kind.mod").touch()
        beside = [RRTMGP[0], ".", *RRTMGP[1:], "--block-sizes", "8", "72"]
        self.assertIn("blocks of 72", self.script(*beside, "--record").stdout)
        # 1,000 x 60 x (256 x 70 + 224 x 128) in 0.01 s
        self.assertEqual(self.best(), {"cpu": {"f32 full clear": {"ratio_to_peer": 8, "share_of_bound": 2.796}}})
        self.assertIn("mean_rsds", self.script(*beside, status=1, WRONG="1").stderr)
        self.script(*RRTMGP, "--no-peer", status=1, SLOWER="1.11")
        self.script(*RRTMGP, "--gpu", "--record", SLOWER="0.02")
        self.assertEqual(self.best()["Mock"]["f32 full clear no_scattering"]["seconds"], 0.01728)


if __name__ == "__main__":
    unittest.main()
