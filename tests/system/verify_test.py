"""`ferrel verify` fails each planted defect in the right check, and passes the built-in types.

usage: verify_test.py FERREL PLANTED [CLASS]
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ALONE = "runs,statics,scratch,imports,restart,threads,allocations,copies,heap,precisions,checked,budgets,mass"
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}  # as tests in a container are
ABSENT = {"heap"} if "FERREL_SANITIZED" in os.environ else set()  # such a malloc cannot be counted
CONTRACTS = {"dynamics": "budgets,grid,hydrostatics,forcing", "radiation": "heating,signs,night", "surface": "response"}

# A defect, the checks that must fail, and what the first of them must say. Every other check must pass.
GENERAL = [
    ("member", ["restart"], "mean_signal differs after mean in step 3"),
    ("late_constant", ["restart"], "mean_signal differs after mean in step 3"),
    ("lasting_scratch", ["scratch", "restart", "checked"], "mean_signal is NaN after mean"),
    ("writes_import", ["imports"], "signal is imported, but changes in step 1"),
    ("threads", ["threads"], "on 3 threads, mean_signal differs after mean in step 1"),
    ("allocates", ["allocations", "heap"], "1 of device memory in step 1"),
    ("copies", ["copies"], "1 between host and device in step 1"),
    ("heap", ["heap"], "1 allocation in step 3"),
    ("cancels", ["precisions"], r"mean_signal is off by \S+ \(rms\)"),
    ("stalls", ["precisions"], "mean.* changes in f64, but never in f32"),
    ("other_schedule", ["checked"], "in f32, mean_signal is off by"),
    ("host_access", ["checked"], r"crashed \(Segmentation fault\).*cannot touch"),
    ("heats", ["budgets"], "energy changes by .* budget_flux"),
    ("adds_air", ["budgets", "mass"], "dry_mass changes by"),
]
ROLES = [
    ("dynamics", "large_cell=true", ["grid", "budgets"], "the areas add up to 1.0000"),
    ("dynamics", "defect=leaks", ["budgets"], "water changes by -"),
    ("dynamics", "defect=drops_forcing", ["forcing", "budgets"], "of a change to northward_wind is left"),
    ("dynamics", "defect=tall", ["hydrostatics"], "geopotential_height_at_faces must follow.* in step 1"),
    ("dynamics", "defect=dry_ground", ["hydrostatics"], "surface_air_pressure must be"),
    ("radiation", "defect=doubled_heating", ["heating"], "the air gains .* in step 1"),
    ("radiation", "defect=upward_share", ["heating"], "its share of surface_downward_heat_flux"),
    ("radiation", "defect=negative_flux", ["signs", "heating"], "toa_outgoing_longwave_flux is -"),
    ("radiation", "defect=glows", ["night", "heating", "signs"], "there is 1 W m-2 of sunlight"),
    ("radiation", "defect=bright_sun", ["night", "heating"], "the planet catches 70. W m-2"),
    ("surface", "defect=wrong_sign", ["response"], "cool it, by up to 0.0044 K"),  # 100 x 3600 / (1026 x 3992 x 20)
    ("surface", "defect=deaf", ["response"], "warm it nowhere"),
]
BUILT_IN = [
    ["land"],
    ["data", "--set=data.field=sea_surface_temperature", "--set=data.file=sstdata_netcdf.nc"],
    ["sea_ice"],
    ["prescribed_sst"],
    ["rayleigh_drag"],
    ["spectral_transform"],
    ["nonhydrostatic"],
    ["nonhydrostatic_box"],
    ["shallow_water"],
    ["gray", "--set=gray.resolution=3400km", "--set=gray.between_calls=follow"],
    ["taylor_green", "--device=checked", "--only=restart,cpu"],
    ["boundary_layer", "--in=aquaplanet", "--set=radiation.type=gray", "--only=restart,budgets"],
]


class Outcome:
    def __init__(self, *command, **variables):
        with tempfile.TemporaryDirectory() as folder:
            variables = os.environ | AS_ROOT | {"TMPDIR": folder} | variables
            done = subprocess.run(command, capture_output=True, text=True, timeout=600, cwd=folder,
                                  env={name: value for name, value in variables.items() if value is not None})
            self.left = os.listdir(folder)
        self.status, self.text = done.returncode, done.stdout + done.stderr
        lines = re.findall(r"^(pass|FAIL|NOT RUN|not run) +(\w+) +(.*)$", done.stdout, re.MULTILINE)
        self.verdicts = {check: verdict for verdict, check, _ in lines}
        self.findings = {check: finding for _, check, finding in lines}

    def checks(self, verdict):
        return sorted(check for check in self.verdicts if self.verdicts[check] == verdict)


def planted(defect, *flags, **variables):
    return Outcome(PLANTED, "mean", f"--set=mean.defect={defect}", *flags, **variables)


def two_at_a_time(function, cases):
    with ThreadPoolExecutor(2) as pool:
        return list(zip(cases, pool.map(function, cases)))


class Case(unittest.TestCase):
    def expect(self, outcome, failed=(), text="", not_run=()):
        self.assertEqual((outcome.checks("FAIL"), outcome.checks("NOT RUN")), (sorted(failed), sorted(not_run)),
                         outcome.text)
        self.assertEqual(outcome.status, 1 if failed or not_run else 0, outcome.text)
        self.assertEqual(outcome.left, [])
        if failed or not_run:
            self.assertRegex(outcome.findings[[*failed, *not_run][0]], text)


class Planted(Case):
    def test_a_sound_component_passes_whatever_it_prints(self):
        outcome = planted("none")
        self.expect(outcome)
        self.assertEqual(set(outcome.checks("pass")) - {"cuda"}, {*ALONE.split(","), "ranks"} - ABSENT)

    def test_each_defect_fails_its_own_check(self):
        for (defect, failed, text), outcome in two_at_a_time(lambda case: planted(case[0], "--only", ALONE), GENERAL):
            with self.subTest(defect):
                self.expect(outcome, [check for check in failed if check not in ABSENT], text)
                self.assertEqual(list(outcome.verdicts), ALONE.split(","))

    def test_each_breach_of_a_role_fails_its_own_check(self):
        def verify(case):
            return Outcome(PLANTED, f"spoilt_{case[0]}", f"--set={case[0]}.{case[1]}", "--only", CONTRACTS[case[0]])
        for (_, setting, failed, text), outcome in two_at_a_time(verify, ROLES):
            with self.subTest(setting):
                self.expect(outcome, failed, text)

    def test_a_lag_hides_no_defect(self):
        for defect, failed in (("none", []), ("cancels", ["precisions"]), ("other_schedule", ["checked"])):
            self.expect(planted(defect, "--set=mean.lag=1h", "--only=precisions,checked"), failed, "mean_signal is off")

    def test_statics_are_found_and_blamed_for_what_follows(self):
        self.expect(planted("static_counter", "--only=statics,threads"), ["statics"], "in a second run", ["threads"])
        self.expect(planted("static_constant", "--only=statics,restart"), ["statics"], "beside another model")

    def test_nothing_passes_of_a_component_that_does_not_run(self):
        self.expect(planted("out_of_range", "--only=runs,imports,ranks"), ["runs"], "mean_signal is -2 after",
                    ["imports", "ranks"])

    def test_made_up_fields_vary_inside_any_range(self):
        for seed in range(3):
            self.expect(Outcome(PLANTED, "picky", f"--set=seed={seed}", "--only=runs"))


class Ranks(Case):
    def test_defects_that_only_ranks_show(self):
        cases = [("local_index", "on 3 ranks, mean.memory differs after mean has started"),
                 ("needs_a_column", "no first column")]
        for (_, text), outcome in two_at_a_time(lambda case: planted(case[0], "--only=ranks"), cases):
            self.expect(outcome, ["ranks"], text)

    def test_a_hang_is_ended_and_reported(self):
        outcome = planted("hangs", "--only=ranks", "--time-limit=2")
        self.assertEqual(outcome.status, 1)
        self.assertIn("gave no answer in 2 s", outcome.findings["ranks"])

    def test_no_launcher_is_no_pass(self):
        outcome = planted("none", "--only=runs,ranks", MPIEXEC="/no such/mpiexec")
        self.expect(outcome, [], "could not be started.*MPIEXEC", ["ranks"])

    def test_root_is_for_the_user_to_allow_and_a_refusal_is_passed_on(self):
        with tempfile.TemporaryDirectory() as folder:
            (launcher := Path(folder) / "mpiexec").write_text(
                '#!/bin/sh\necho "refused, with root ${OMPI_ALLOW_RUN_AS_ROOT-unset}"; exit 1\n')
            launcher.chmod(0o755)
            outcome = planted("none", "--only=ranks", MPIEXEC=str(launcher), **dict.fromkeys(AS_ROOT))
        self.expect(outcome, [], "ended with status 1. refused, with root unset", ["ranks"])

    def test_under_a_launcher_it_uses_the_ranks_of_the_job(self):
        outcome = Outcome(ROOT / "scripts/launch-ranks", "2", FERREL, "verify", "condensation", "--only=heap,ranks")
        expected = sorted({"heap", "ranks"} - ABSENT)
        self.assertEqual((outcome.status, outcome.checks("pass")), (0, expected), outcome.text)
        self.assertIn("on 1 rank and on 2,", outcome.findings["ranks"])


class BuiltIn(Case):
    def test_they_pass(self):
        for words, outcome in two_at_a_time(lambda words: Outcome(FERREL, "verify", *words), BUILT_IN):
            with self.subTest(words):
                self.expect(outcome)

    def test_bad_input_is_refused(self):
        for words, text in [
                (["grey"], "Did you mean 'gray'"),
                (["output"], "streams cannot be verified"),
                (["gray", "--set=gray.albeo=1"], "Did you mean 'albedo'"),
                (["gray", "--set=threads=2"], "verify takes no 'threads'"),
                (["gray", "--set=duration=30min"], "at least 1 h"),
                (["gray", "--only=restrat"], "Did you mean 'restart'"),
                (["gray", "--in=held-suarez"], "the names are dynamics, held_suarez"),
                (["gray", "--device=gpu"], "no device 'gpu'"),
                (["rrtmgp"], "rrtmgp-gas")]:
            with self.subTest(words):
                outcome = Outcome(FERREL, "verify", *words, FERREL_DATA="/no/tables")
                self.assertEqual((outcome.status, outcome.verdicts), (2, {}), outcome.text)
                self.assertIn(text, outcome.text)

    @unittest.skipIf(ABSENT, "there is no heap check under a sanitizer")
    def test_the_heap_is_not_passed_where_it_cannot_be_counted(self):
        self.expect(Outcome(FERREL, "verify", "gases", FERREL_VERIFY_HERE="runs,heap"), [], "LD_PRELOAD", ["heap"])


if __name__ == "__main__":
    FERREL, PLANTED = (str(Path(sys.argv.pop(1)).resolve()) for _ in range(2))
    unittest.main()
