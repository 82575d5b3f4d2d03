"""Plugins, built as a user builds them and run through the real program.

usage: plugins_test.py BUILD_FOLDER INSTALLED_TREE [CLASS]
"""

import contextlib
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import h5py
import numpy as np
import yaml

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
INCLUDE = ROOT / "plugins/include"
sys.path.insert(0, str(ROOT / "scripts"))

import trials  # noqa: E402

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
GLOBE = {"resolution": "1700 km", "initial": "baroclinic_wave", "dt": "30 min"}
CORE = {"type": "spectral_element"}
EPSILON = {"f32": 2.0**-24, "f64": 2.0**-53}  # of one rounding
RUNS = "static int nothing(const FerrelCall* call) { return 0; }\n"


def tool(*command, folder=None):
    result = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        raise RuntimeError(f"{command} failed:\n{result.stdout}")


def setUpModule():
    """The examples' own project knows only the installed tree. The probes need only a compiler."""
    if not (EXAMPLES / "build.ninja").exists():
        tool("cmake", "-G", "Ninja", "-S", ROOT / "examples/plugins", "-B", EXAMPLES, f"-DFerrel_ROOT={TREE}",
             *(f"-DCMAKE_{language}_FLAGS=-Wall -Wextra -Werror" for language in ("C", "CXX", "Fortran")))
    tool("cmake", "--build", EXAMPLES, "--parallel", "2")
    PROBES.mkdir(exist_ok=True)
    tool("mpicc", "-std=c99", *STRICT, "-fPIC", "-I", INCLUDE, "-c", HERE / "probes.c", folder=PROBES)
    tool("mpicc", "-shared", "-ffast-math", "probes.o", "-o", "probes.so", folder=PROBES)  # for its start-up code
    tool("gfortran", "-std=f2008", *STRICT, "-fcheck=all", "-shared", "-fPIC", INCLUDE / "ferrel.f90",
         HERE / "probes.f90", "-o", "fortran_probes.so", folder=PROBES)
    os.environ.pop("FERREL_PLUGIN_PATH", None)
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")  # for verify, in a container


def example(name):
    return str(EXAMPLES / f"{name}.so")


def one_type(name, members=".memory = FERREL_HOST_MEMORY, .declare = nothing, .run = nothing"):
    return (f'{RUNS}FERREL_PLUGIN(call) {{ FerrelType type = {{.size = sizeof type, .type = "{name}", {members}}}; '
            "call->ferrel->add_type(call, &type); return 0; }")


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.count = itertools.count()
        self.path = self.folder / "test.yaml"

    def write(self, components, plugins=None, **keys):
        if plugins is None:
            plugins = [str(path) for folder in (EXAMPLES, PROBES) for path in sorted(folder.glob("*.so"))]
        experiment = {"plugins": plugins} if plugins else {}
        experiment |= {"duration": "1 h", "levels": 8, "components": components}
        self.path.write_text(yaml.safe_dump(experiment | keys, sort_keys=False))

    def compile(self, name, source, compiler="cc", suffix=".c"):
        (file := self.folder / (name + suffix)).write_text('#include "ferrel_plugin.h"\n' + source)
        tool(compiler, "-shared", "-fPIC", "-I", INCLUDE, file, "-o", library := self.folder / f"{name}.so")
        return str(library)

    def attempt(self, *flags, ranks=1, experiment=None, output=None, device="cpu"):
        self.output = output or self.folder / f"run{next(self.count)}"
        return trials.finish(PROGRAM.start("run", experiment or self.path, "--output", self.output, "--threads=1",
                                           f"--device={device}", *flags, ranks=ranks))

    def run_it(self, *flags, **how):
        """The last checkpoint's arrays."""
        status, self.text = self.attempt(*flags, **how)
        self.assertEqual(status, 0, self.text)
        self.summary = json.loads((self.output / "summary.json").read_text())
        self.checkpoint = max((self.output / "checkpoints").glob("*.h5"))
        with h5py.File(self.checkpoint) as file:
            return {name: array[...] for group in ("model", "grid") for name, array in file[group].items()}

    def assert_fails(self, status, *phrases, flags=(), **how):
        found, text = self.attempt(*flags, **how)
        self.assertEqual(found, status, text)
        for phrase in phrases:
            self.assertIn(phrase, text)

    def show(self, *arguments):
        status, text = trials.finish(PROGRAM.start(*arguments))
        self.assertEqual(status, 0, text)
        return text

    def has_gpu(self):
        return "cuda:0" in self.show("info")


class Examples(Case):
    def test_they_pass_verify(self):
        names = ["relax", "mixed_layer", "cpp_mean", "expression_mean", "basin", "openacc_mean", "openmp_mean"]
        for name in names + ["cuda_mean"] * self.has_gpu():
            device = "cuda" if name == "cuda_mean" else "cpu"
            text = self.show("verify", name, f"--set=plugins=[{example(name)}]", f"--device={device}")
            self.assertIn(" 0 failed", text)
            self.assertIn(f"It is from the plugin {example(name)}.", text)

    def test_relaxation_is_exponential_for_any_options_precision_and_device(self):
        self.write([], [], duration="6 h", dt="30 min")
        first = self.run_it("--precision=f64")["air_temperature"]
        chance = random.Random(1)
        for precision, device in itertools.product(EPSILON, ["cpu", "checked"] + ["cuda"] * self.has_gpu()):
            warming, hours, steps = chance.uniform(-20, 20), chance.uniform(1, 30), chance.choice((1, 2, 3))
            relax = {"type": "relax", "warming": warming, "timescale": f"{hours} h", "every": f"{30 * steps} min"}
            self.write([relax], [example("relax")], duration="6 h", dt="30 min")
            found = self.run_it(f"--precision={precision}", device=device)["air_temperature"]
            expected = first + warming * (1 - np.exp(-6 / hours))
            np.testing.assert_allclose(found, expected, rtol=16 * EPSILON[precision])
            # In each run five fields go to the host, and three come back.
            self.assertEqual(self.summary["copies"], 0 if device == "cpu" else 8 * 12 // steps)
            self.assertEqual(self.summary["allocations"], 0)

    def test_the_fortran_sea_warms_by_its_flux_and_closes_its_budget(self):
        self.write([CORE, {"type": "mixed_layer", "depth": "50 cm", "heat_from_below": 300}], **GLOBE)
        state = self.run_it()
        expected = 288 + 300 * np.cos(state["latitude"]) * 3600 / (4e6 * 0.5)
        np.testing.assert_allclose(state["surface_temperature"], expected, rtol=4 * EPSILON["f64"])
        budget = self.summary["budgets"]["energy"]["components"]["surface"]
        mean = np.average(300 * np.cos(state["latitude"]), weights=state["area"])
        self.assertAlmostEqual(budget["fluxes"]["below"], mean, 8)
        self.assertAlmostEqual(budget["residual"], 0, 8)

    def test_the_basins_seiche_turns_over_in_half_of_merians_period(self):
        """2 L / sqrt(g H), where 1 / L^2 = 1 / (4 km)^2 + 1 / (3 km)^2, is 480 s."""
        self.path.write_text(f"{{plugins: [{example('basin')}], dt: 5 s, components: [{{type: basin, elements: 8}}]}}")
        first = self.run_it("--duration=480s")["surface_elevation"]
        self.assertAlmostEqual(first.max(), 1, 4)
        np.testing.assert_allclose(self.run_it("--duration=120s")["surface_elevation"], 0, atol=1e-4)
        np.testing.assert_allclose(self.run_it("--duration=240s", ranks=2)["surface_elevation"], -first, atol=1e-4)

    def test_the_program_offers_all_that_a_cpp_plugin_may_call(self):
        def functions(*arguments):
            lines = subprocess.check_output(["nm", "--defined-only", *arguments], text=True).splitlines()
            return {line.split()[-1] for line in lines if " T _ZN" in line and "6ferrel" in line}

        offered = functions("--dynamic", BUILD / "lib/libferrel.so")
        for library in ("framework", "common", "spectral_element"):
            own = functions(next(BUILD.glob(f"*/libferrel_{library}.a")))
            self.assertTrue(own)
            self.assertEqual(own - offered, set())

    def check_mean(self, names, devices):
        """A running mean starts at zero, so one step makes it (1 - exp(-dt / timescale)) times the wind."""
        hours = dict(zip(names, (1, 2, 4, 8)))
        self.write([CORE] + [{"type": name, "timescale": f"{hours[name]} h"} for name in names], **GLOBE)
        for precision, device in itertools.product(EPSILON, devices):
            state = self.run_it(f"--precision={precision}", "--duration=30min", device=device)
            wind = state["eastward_wind"].astype(float)
            self.assertGreater(wind.max(), 20)
            for name in names:
                expected = -np.expm1(-0.5 / hours[name]) * wind
                np.testing.assert_allclose(state[name], expected, rtol=4 * EPSILON[precision], err_msg=name)
            self.assertEqual((self.summary["copies"], self.summary["allocations"]), (0, 0))

    def test_cpp_and_the_directives_follow_the_wind_on_the_host(self):
        self.check_mean(["cpp_mean", "expression_mean", "openacc_mean", "openmp_mean"], ["cpu", "checked"])

    def test_cpp_and_cuda_follow_the_wind_on_a_gpu(self):
        if not self.has_gpu():
            self.skipTest("there is no GPU: the CUDA code was compiled, if there is an nvcc, and not run")
        self.check_mean(["cpp_mean", "expression_mean", "cuda_mean"], ["cuda"])

    def test_the_directives_follow_the_wind_on_a_gpu(self):
        version = subprocess.check_output(["cc", "-dumpversion"], text=True).strip()
        if not shutil.which(f"x86_64-linux-gnu-accel-nvptx-none-gcc-{version}"):
            self.skipTest("GCC's nvptx compiler is not installed: the directives ran on the host alone")
        for name in ("openacc_mean", "openmp_mean"):
            self.assertTrue(b".entry run$_omp_fn" in Path(example(name)).read_bytes(), f"{name} has no PTX")
        if not self.has_gpu():
            self.skipTest("there is no GPU: the directives were compiled to PTX, and ran on the host alone")
        self.check_mean(["openacc_mean", "openmp_mean"], ["cuda"])

    def test_the_cuda_example_is_refused_off_a_gpu(self):
        if "CUDA " not in self.show("info").split("build:")[1].splitlines()[0]:
            self.skipTest("there is no nvcc")
        self.write([{"type": "cuda_mean"}])
        for device in ("cpu", "checked"):
            self.assert_fails(2, "test.yaml:", "works only on a GPU's memory", "--device cuda", device=device)

    def test_ranks_and_a_restart_from_the_pinned_experiment_change_nothing(self):
        names = ["mixed_layer", "cpp_mean", "openacc_mean", "openmp_mean", "witness", "fortran_witness"]
        apart = {"type": "relax", "lag": "15 min", "ranks": 1}
        self.write([CORE, {"type": "gray"}, apart] + [{"type": name} for name in names], **GLOBE | {"dt": "15 min"})
        self.run_it("--duration=2h")
        expected = self.summary["state_hash"]
        self.run_it("--duration=45min", ranks=3)
        pinned = self.output / "experiment.yaml"
        self.run_it("--duration=2h", "--resume", experiment=pinned, output=self.output, ranks=2)
        self.assertEqual((self.summary["first_step"], self.summary["state_hash"]), (3, expected))


class Interface(Case):
    WORLD = {"start": "2001-02-28 23:45", "seed": 11, "planet": {"gravity": 9, "solar_constant": 1000}}

    def test_a_plugin_is_told_the_grid_the_time_the_planet_and_its_options(self):
        for name, device in itertools.product(("witness", "host_witness", "fortran_witness"), ("cpu", "checked")):
            self.write([CORE, {"type": name, "count": 5, "word": "three"}], resolution="1700 km", **self.WORLD)
            state = self.run_it(device=device)
            seen, columns = state[f"{name}.seen"], state["area"].size
            for row, key in enumerate(("longitude", "latitude", "area")):
                np.testing.assert_array_equal(seen[row], state[key][0])
            np.testing.assert_array_equal(seen[3], np.arange(columns))
            # Its last run began at 00:15 on 1 March, the 60th day.
            expected = [columns, 8, 11, 9, 1000, 1800, 1800, 2, 2001, 3, 1, 900, (59 + 900 / 86400) / 365, 5, 5, 1,
                        1 if device == "cpu" else 3, 1]
            np.testing.assert_allclose(seen[5:, -1], expected, rtol=1e-15)
            self.assertEqual(state[f"{name}.calls"][:, -1].tolist(), [2, 2] + [0] * 7)
            self.assertEqual(self.summary["copies"] > 0, device == "checked" and name != "witness")

    def test_every_verb_acts_and_a_float_plugin_rounds_only_what_it_changes(self):
        column = {"type": "single_column", "latitude": 40}
        self.write([column], [], initial="baroclinic_wave", precision="f64")
        before = self.run_it()
        for name in ("witness", "float_witness"):
            self.write([column, {"type": name}], initial="baroclinic_wave", precision="f64", duration="30 min")
            state = self.run_it(ranks=2 if name == "witness" else 1)  # one rank has no column
            self.assertEqual(state["eastward_wind"][0], 5)
            np.testing.assert_array_equal(state["eastward_wind"][1:], before["eastward_wind"][1:])
            np.testing.assert_allclose(state["northward_wind"], 0.25, rtol=1e-15)
            np.testing.assert_allclose(state["air_temperature"] - before["air_temperature"],
                                       2 * 1800 / (1004.64 * before["dry_air_mass"]), rtol=1e-9)
            np.testing.assert_allclose(state[f"{name}.seen"][4], before["air_temperature"][1] - 273.15, rtol=1e-14)
            self.assertEqual((state["precipitation_flux"], state["columns_in_all"]), (0.25, 1))

    def test_it_logs_and_is_ended_in_order_and_its_fast_math_stays_its_own(self):
        self.write([{"type": "witness", "loud": True}, {"type": "fortran_witness", "name": "f", "loud": True}])
        self.run_it()
        self.assertRegex(self.text, r"(?s)witness: 100% \{here}.*f: here, as f\n.*witness: settles.*witness: ends.*"
                                    "destroyed, with denormals kept")

    def test_bad_options_are_reported_together(self):
        self.write([{"type": "witness", "count": 7, "word": "thre"}, {"type": "fortran_witness", "count": 7},
                    {"type": "relax", "timescale": "0 s", "warming": "2 m", "warmin": 1}])
        self.assert_fails(2, ": witness, count: must not be seven", "fortran_witness, count: must not be seven",
                          "Did you mean 'three'?", "timescale: must be positive", "relax, warming:",
                          "Did you mean 'warming'?")

    def test_a_plugins_error_names_it_the_method_and_the_cause(self):
        for fault, status, phrase in (
                ("message", 1, "failed in run at 2000-01-01 00:00: the table ends at 350 K."),
                ("status", 1, "it returned 7"),
                ("late", 1, "flag(): it may be called only in declare."),
                ("import", 1, "it wrote to surface_air_pressure, which it only imports."),
                ("verb", 2, "failed in declare: field(): there is no verb 0."),
                ("rows", 2, "x cannot have 5 rows"),
                ("name", 2, "'' cannot name a field"),
                ("handle", 2, "time_mean(): that is not a field"),
                ("key", 2, "'every' cannot name an option"),
                ("default", 2, "number(): the default, depth:"),
                ("budget", 2, "x must be one row")):
            with self.subTest(fault):
                self.write([{"type": "faulty", "fault": fault}], [str(PROBES / "probes.so")])
                self.assert_fails(status, f"faulty, of the plugin {PROBES}/probes.so, ", phrase, device="checked")
        self.assert_fails(1, "amount is 2 m after faulty", flags=["--set=faulty.fault=range"])
        self.write([{"type": "fortran_witness", "count": 9}])
        self.assert_fails(1, "a field of f64 was viewed as f32")

    def test_a_positive_field_refuses_zero_in_both_precisions_and_a_plain_number_has_no_unit(self):
        self.write([{"type": "faulty", "fault": "zero"}], [str(PROBES / "probes.so")])
        for precision in EPSILON:
            self.assert_fails(1, "amount is 0 after faulty", "at least 1.17549e-38.",
                              flags=[f"--precision={precision}"])

    def test_stop_is_a_failure_and_loses_no_output(self):
        self.write([{"type": "fortran_witness", "count": 8}], [str(PROBES / "fortran_probes.so")])
        with (log := self.folder / "log").open("w") as file:  # which Fortran buffers, unlike a pipe
            status = subprocess.call([PROGRAM.path, "run", self.path, "--output", self.folder / "run", "--threads=1"],
                                     stdout=file, stderr=file)
        self.assertEqual(status, 1)
        self.assertIn("the plugin of fortran_witness ended the program", log.read_text())
        self.assertIn("last words", log.read_text())

    def test_an_exception_stops_at_the_interface(self):
        source = "static int throws(const FerrelCall*) { throw 1; }\n" + one_type(
            "thrower", ".memory = FERREL_HOST_MEMORY, .declare = nothing, .run = throws")
        self.write([{"type": "thrower"}], [self.compile("thrower", source, "c++", ".cpp")])
        self.assert_fails(1, "thrower, of the plugin", "it threw an exception.")
        source = "static void throws(void*) { throw 1; }\n" + one_type(
            "late", ".memory = FERREL_HOST_MEMORY, .declare = nothing, .run = nothing, .destroy = throws")
        self.write([{"type": "late"}], [self.compile("late", source, "c++", ".cpp")])
        self.run_it()
        self.assertIn("failed in destroy: it threw an exception.", self.text)

    def test_an_error_on_one_rank_ends_all(self):
        self.write([CORE, {"type": "faulty", "fault": "rank"}], **GLOBE)
        self.assert_fails(1, "error on rank 1: faulty, of the plugin", "only here.", ranks=2)
        self.assert_fails(1, "the plugin of faulty ended the program", flags=["--set=faulty.fault=exit"], ranks=2)


class Loading(Case):
    def test_a_library_that_cannot_serve_is_refused_with_the_cause(self):
        version = "int32_t ferrel_plugin_version(void) {{ return {}; }}"
        sources = {
            "newer": (version.format(2), "was built for version 2 of the plugin interface, and this Ferrel's is 1."),
            "no_plugin": ("int x;", "lacks the symbol ferrel_plugin_version."),
            "half": (version.format(1), "lacks the symbol ferrel_plugin_register."),
            "unlinked": ("int absent(void); FERREL_PLUGIN(call) { return absent(); }",
                         "cannot be loaded: undefined symbol: absent. Link it"),
            "unwilling": ('FERREL_PLUGIN(call) { return call->ferrel->fail(call, "no licence."); }',
                          "failed to register: no licence."),
            "empty": ("FERREL_PLUGIN(call) { return 0; }", "adds no type"),
            "nowhere": (one_type("x", ".declare = nothing, .run = nothing"),
                        "failed to register: add_type(): set the memory of 'x'"),
            "misnamed": (one_type("output"), "cannot name a type 'output'"),
        }
        files = [self.compile(name, source) for name, (source, _) in sources.items()]
        (self.folder / "text.so").write_text("not a library")
        older = Path(example("cpp_mean")).read_bytes().replace(b"Ferrel 0.", b"Ferrel 9.")
        (self.folder / "other_build.so").write_bytes(older)
        shutil.copy(example("relax"), self.folder / "twin.so")
        self.write([], files + ["text.so", "other_build.so", "absent.so", example("relax"), "twin.so"])
        self.assert_fails(2, *(f"{name}.so {phrase}" for name, (_, phrase) in sources.items()),
                          "test.yaml:2: the plugin", "text.so cannot be loaded", "there is no file 'absent.so'",
                          "other_build.so was built for 'Ferrel 9.", "with this `ferrel` first on the PATH",
                          "twin.so both add the type 'relax'")
        self.assertFalse(self.output.exists())

    def test_a_library_that_fails_on_one_rank_ends_all(self):
        source = "#include <stdlib.h>\n" + one_type("x").replace(
            "&type); return 0;", '&type); return atoi(getenv("OMPI_COMM_WORLD_RANK"));')
        self.write([], [self.compile("moody", source)])
        self.assert_fails(2, "on rank 1, the plugin", "moody.so failed to register", ranks=2)

    def test_the_key_the_flag_and_the_variable_all_load_and_are_pinned(self):
        library = shutil.copy(example("relax"), self.folder)
        hashes = set()
        for plugins, flags, path in ((["relax.so"], [], ""), ([], [f"--set=plugins=[{library}]"], ""),
                                     (["absent.so"], [f"--set=plugins={library}"], ""),
                                     ([], [], f":{self.folder}:{PROBES}"), ([], [], library),
                                     (["relax.so"], [], example("relax"))):
            self.write([{"type": "relax"}], plugins)
            with mock.patch.dict(os.environ, FERREL_PLUGIN_PATH=path):
                self.run_it(*flags)
                self.assertIn("relax", self.show("check", self.path, *flags))
            hashes.add(self.summary["state_hash"])
            pinned = self.output / "experiment.yaml"
            self.assertEqual(yaml.safe_load(pinned.read_text())["plugins"], [library])
        self.run_it(experiment=pinned)
        self.assertEqual(hashes, {self.summary["state_hash"]})

    def test_a_library_loads_once_from_a_relative_path_with_spaces(self):
        (folder := self.folder / "my plugins").mkdir()
        library = shutil.copy(example("relax"), folder)
        (self.folder / "link.so").symlink_to(library)
        for plugins, path in ((["my plugins/relax.so", library, "link.so"], "my plugins"),
                              ([], "my plugins/::./my plugins/relax.so:")):
            self.write([{"type": "relax"}], plugins)
            with contextlib.chdir(self.folder), mock.patch.dict(os.environ, FERREL_PLUGIN_PATH=path):
                self.run_it()
            self.assertEqual(yaml.safe_load((self.output / "experiment.yaml").read_text())["plugins"], [library])

    def test_components_lists_and_describes_a_plugins_types(self):
        text = self.show("components", "mixed_layer", f"--set=plugins=[{example('mixed_layer')}]")
        for phrase in ("role: surface", "depth (number in m; positive; default 20 m)", "heat_flux_from_below"):
            self.assertIn(phrase, text)
        with mock.patch.dict(os.environ, FERREL_PLUGIN_PATH=str(EXAMPLES)):
            self.assertRegex(self.show("components"), "cpp_mean +A running mean")
        with mock.patch.dict(os.environ, FERREL_PLUGIN_PATH=str(self.folder / "absent")):
            self.write([], [])
            self.assert_fails(2, "FERREL_PLUGIN_PATH: cannot read")

    def test_a_checkpoint_loads_nothing(self):
        greeting = '#include <stdio.h>\n__attribute__((constructor)) static void greet(void) { puts("LOADED"); }\n'
        self.write([{"type": "greeter"}], [self.compile("greeter", greeting + one_type("greeter"))])
        self.run_it()
        self.assertIn("LOADED", self.text)
        checkpoint = self.checkpoint
        self.assertNotIn(b"greeter.so", checkpoint.read_bytes())
        self.assertNotIn("LOADED", self.show("compare", self.output, checkpoint))
        self.write([], [], duration="2 h")
        self.run_it("--restart", checkpoint)
        self.assertNotIn("LOADED", self.text)

    def test_replacing_a_built_in_type_is_said_and_a_resume_cannot_forget_it(self):
        self.write([{"type": "condensation"}], [])
        self.run_it(f"--set=plugins={self.compile('dry', one_type('condensation'))}")
        self.assertIn("dry.so replaces the built-in type condensation", self.text)
        self.assert_fails(2, "--set that is now left out", "plugins: ", flags=["--resume", "--duration=2h"],
                          output=self.output)

    def test_a_component_may_be_named_plugins(self):
        for plugins in ([], [example("relax")]):
            self.write([{"type": "slab_ocean", "name": "plugins"}, {"type": "gray"}], plugins)
            self.run_it("--set=plugins.depth=3m")
            pinned = yaml.safe_load((self.output / "experiment.yaml").read_text())
            self.assertEqual((pinned["components"][1]["depth"], pinned.get("plugins", [])), ("3m", plugins))


if __name__ == "__main__":
    BUILD, TREE = (Path(word).resolve() for word in sys.argv[1:3])
    PROGRAM = trials.Program(TREE / "bin/ferrel")
    EXAMPLES, PROBES = BUILD / "plugin-examples", BUILD / "plugin-probes"
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
