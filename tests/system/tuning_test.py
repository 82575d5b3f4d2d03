"""The settings of docs/gpu.md, as a user meets them. Arguments: the program, and a listener if it has NVTX."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = Path(sys.argv[1]).resolve()
LISTENER = str(Path(sys.argv[2]).resolve()) if len(sys.argv) > 2 else ""
SWEEP = Path(__file__).resolve().parents[2] / "scripts" / "sweep"
TINY = ("--set", "resolution=1700km", "--set", "levels=8", "--set", "dt=30min", "--duration", "2h")
TUNED = {"FERREL_CUDA_MAX_WAVES": "1", "FERREL_COLUMN_MAX_THREADS": "32", "FERREL_DSS_MAX_THREADS": "256",
         "FERREL_KERNEL_STATS": "1"}


class Tuning(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *words: str | Path, status: int = 0, **variables: str) -> subprocess.CompletedProcess[str]:
        environment = {name: value for name, value in os.environ.items() if name not in TUNED} | variables
        result = subprocess.run(words, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=120)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def run_model(self, device: str, status: int = 0, **variables: str) -> subprocess.CompletedProcess[str]:
        return self.call(PROGRAM, "run", "held-suarez", *TINY, "--device", device, "--threads", "1", "--output", "out",
                         "--overwrite", status=status, **variables)

    def state_hash(self) -> str:
        return str(json.loads((self.folder / "out/summary.json").read_text())["state_hash"])

    def devices(self) -> list[str]:
        return re.findall(r"^  (cpu|checked|cuda:0) ", self.call(PROGRAM, "info").stdout, re.MULTILINE)

    def test_no_setting_changes_the_state_and_the_log_has_them_all(self) -> None:
        self.assertIn("checked", self.devices())
        for device in self.devices():
            self.assertNotIn("Kernels on", self.run_model(device).stderr)
            plain = self.state_hash()
            report = self.run_model(device, **TUNED).stderr
            self.assertEqual(self.state_hash(), plain)
            self.assertIn(f"Kernels on {device} ", report)
            self.assertIn("Each of the 4 steps", report)
            self.assertRegex(report, r"\nheld_suarez\w* +4 ")
            log = next((self.folder / "out").glob("*log*")).read_text()
            for name, value in TUNED.items():
                self.assertIn(f"{name}={value}", log)

    def test_statistics_leave_a_benchmarks_json_alone(self) -> None:
        result = self.call(PROGRAM, "bench", "dynamics", *TINY, "--device", "cpu", "--json", FERREL_KERNEL_STATS="1")
        self.assertEqual(json.loads(result.stdout)["allocations"], 0)
        self.assertRegex(result.stderr, r"A copy of \d+ MB reads and writes [\d.]+ GB/s")

    def test_info_shows_the_settings(self) -> None:
        self.assertIn("FERREL_COLUMN_MAX_THREADS=128 FERREL_DSS_MAX_THREADS=64",
                      self.call(PROGRAM, "info", FERREL_DSS_MAX_THREADS="64").stdout)

    def test_a_bad_value_is_refused_on_every_device(self) -> None:
        for device in ("cpu", "checked", "cuda"):
            for name in TUNED:
                self.assertIn(f"{name} is 'lots'. Set it to", self.run_model(device, 2, **{name: "lots"}).stderr)
        self.assertFalse((self.folder / "out").exists())

    def test_the_sweep_runs_the_program_and_finds_nothing_to_tune_on_a_cpu(self) -> None:
        result = self.call(SWEEP, "held-suarez", "--program", PROGRAM, *TINY, "--device", "cpu", status=2)
        self.assertIn("ran on cpu", result.stderr)

    @unittest.skipUnless(LISTENER, "the build has no NVTX")
    def test_a_profiler_sees_steps_components_and_kernels(self) -> None:
        heard = self.run_model("cpu", NVTX_INJECTION64_PATH=LISTENER, FERREL_KERNEL_STATS="1").stderr
        ranges = re.findall(r"^range (\S+)$", heard, re.MULTILINE)
        for path, count in {"/start": 1, "/step": 4, "/step/dynamics": 4, "/step/held_suarez": 4, "/finish": 1}.items():
            self.assertEqual(ranges.count(path), count, path)
        self.assertLessEqual({"/step/imports", "/step/exports", "/step/checks"}, set(ranges))
        self.assertTrue(any(path.startswith("/step/dynamics/") for path in ranges))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
