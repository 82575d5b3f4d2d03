"""What is made from the declarations: the schema, judged by jsonschema and by Ferrel's own reader, and the reference.

usage: schema_test.py FERREL
"""

import json
import re
import subprocess
import sys
import unittest
from pathlib import Path

import yaml
from jsonschema import Draft7Validator

from folder_case import FolderCase

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/manual"))

from pages import Page, all_paths  # noqa: E402
from reader import whole_experiment  # noqa: E402

SHIPPED = sorted((ROOT / "experiments/yaml").glob("*.yaml"))
PLUGIN = """
#include "ferrel_plugin.h"
static int declare(const FerrelCall* call) {
  call->ferrel->number(call, "drag", "Of the hills", "1e-6", "s-1", 0, 1);
  return 0;
}
static int run(const FerrelCall* call) { return 0; }
FERREL_PLUGIN(call) {
  FerrelType type = {.size = sizeof type, .type = "hills", .memory = FERREL_HOST_MEMORY, .declare = declare,
                     .run = run};
  call->ferrel->add_type(call, &type);
  return 0;
}
"""


class EditorsLoader(yaml.SafeLoader):
    """Editors read YAML 1.2, in which a date is text and 1e-3 a number."""


EditorsLoader.add_constructor("tag:yaml.org,2002:timestamp", yaml.SafeLoader.construct_scalar)
EditorsLoader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+]?[0-9.]+[eE][-+]?[0-9]+$"), None)


def validator_for(*flags):
    return Draft7Validator(json.loads(subprocess.check_output([FERREL, "schema", *flags])))


def parts_of(value):
    """Every map within a value."""
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else []:
        yield from parts_of(inner)


class Schema(FolderCase):
    @classmethod
    def setUpClass(cls):
        cls.validator = validator_for()

    def errors(self, text, validator=None):
        return [error.message for error in (validator or self.validator).iter_errors(yaml.load(text, EditorsLoader))]

    def assert_verdicts(self, is_good, fragments):
        for fragment in fragments:
            with self.subTest(fragment):
                text = fragment + "\n" + "".join(
                    f"{key}: {value}\n" for key, value in (("duration", "1 d"), ("components", "[]"))
                    if not re.search(f"(?m)^({key}|extend):", fragment))
                Path("a.yaml").write_text(text)
                self.call(FERREL, "check", "a.yaml", status=0 if is_good else 2)
                self.assertEqual(not self.errors(text), is_good, self.errors(text))

    def test_it_is_a_valid_schema(self):
        Draft7Validator.check_schema(self.validator.schema)

    def test_shipped_experiments_and_the_manual_s_pass(self):
        texts = {path: path.read_text() for path in (*SHIPPED, *ROOT.glob("examples/**/*.yaml"))}
        texts |= {f"{path}:{block.line}": whole_experiment(block.text) for path in all_paths()
                  for block in Page(path).blocks if block.language == "yaml" and "excerpt" not in block.marks}
        self.assertGreater(len(texts), len(SHIPPED))
        self.assertEqual({place: errors for place, text in texts.items() if (errors := self.errors(text))}, {})

    def test_a_run_s_own_record_passes_with_its_every_default(self):
        for name in ("earth", "taylor-green"):
            small = ["--set=resolution=2500km", "--set=levels=8"] if name == "earth" else ["--set=flow.modes=4"]
            self.call(FERREL, "run", name, *small, "--duration=0s", "--threads=1")
            self.assertEqual(self.errors(Path(f"runs/{name}/experiment.yaml").read_text()), [])

    def test_any_misspelt_key_of_a_shipped_experiment_fails(self):
        seen = set()
        for path in SHIPPED:
            experiment = yaml.load(path.read_text(), EditorsLoader)
            for part in parts_of(experiment):
                for key in [key for key in part if (part.get("type"), key) not in seen]:
                    seen.add((part.get("type"), key))
                    part[key + "x"] = part[key]
                    self.assertFalse(self.validator.is_valid(experiment), f"{path.name}: {key}x")
                    del part[key + "x"]
        self.assertGreater(len(seen), 50)

    def test_it_takes_the_spellings_that_ferrel_takes(self):
        self.assert_verdicts(True, [
            "duration: 10d\ndt: 1 h 30 min\nstart: 2000-03-01 06:30\ncalendar: 365_day\nname: 2024",
            "duration: 2 Years\ndt: .5h\nstart: 2000-03-01\nlevels: '8'\nseed: 1e3\ntrace_hashes: True",
            "duration: '+1.5e1 days'\nlevels: 8.0\ntrace_hashes: 'false'\ncheckpoint: none\nthreads: 1",
            "planet: {radius: 3.39e6, gravity: 3.7 m/s^2, rotation_period: 24 h 37 min, eccentricity: 1e-3}",
            "planet: {radius: '3390km', obliquity: +25°, surface_pressure: 6.1 mbar, eccentricity: 9 %}",
            "levels: {a: [100 Pa, 10000, 0], b: [0, 0.3, 1]}\ninitial: rest\ntracers: [dust, {name: smoke}]",
            "initial: {type: baroclinic_wave, perturbation: -2, noise: 0.1 K}\ncheckpoint: {every: 1 month}",
            "output: [{name: a, fields: ta, every: 1d, levels: [850 hPa]}, {name: b, fields: [ua*ta], every: 1 d}]",
            "resolution: 2500 km\ncomponents: [{type: spectral_element}, "
            "{type: held_suarez, name: a, every: 2h, lag: 0s, resolution: 30 deg, ranks: 0}]",
            "extend: column",
            "extend: column\nremove: betts_miller\noutput: [{name: monthly, statistic: instant}]\n"
            "components: [{name: radiation, every: 3 h}, {type: rayleigh_drag, before: surface}]"])

    def test_it_refuses_slips_that_ferrel_refuses(self):
        self.assert_verdicts(False, [
            "duration: 30", "dt: 1,5 h", "planet: {radius: -1}", "planet: {radius: large}", "planet: mars", "seed: 1.5",
            "levels: 1000", "levels: {c: [1]}", "precision: f16", "trace_hashes: maybe", "initial: {typ: rest}",
            "components: [{type: grey}]", "components: [gray]", "components: [{name: gray}]",
            "components: [{type: gray, depth: 2 m}]", "output: [{name: a, fields: [ta]}]", "tracers: [{nam: a}]",
            "extend: column\ncomponents: [{type: slab_ocean, dept: 2 m}]"])

    def test_every_key_has_help(self):
        helps = [(key, rules["description"]) for part in parts_of(self.validator.schema)
                 if "additionalProperties" in part for key, rules in part["properties"].items() if rules is not True]
        self.assertGreater(len(helps), 100)
        self.assertEqual([key for key, text in helps if not text.partition("\n")[0]], [])

    def test_it_learns_a_plugin_s_types(self):
        subprocess.run(["cc", "-shared", "-fPIC", "-I", ROOT / "plugins/include", "-o", "hills.so", "-xc", "-"],
                       input=PLUGIN, text=True, check=True)
        informed = validator_for("--set", "plugins=hills.so")
        text = "plugins: [hills.so]\nduration: 1 d\ncomponents: [{type: hills, %s: 1e-5}]"
        self.assertEqual(self.errors(text % "drag", informed), [])
        self.assertIn("'dreg'", self.errors(text % "dreg", informed)[0])
        self.assertIn("Of the hills", json.dumps(informed.schema))
        self.assertEqual(self.errors(text % "drag"), [])


class Reference(unittest.TestCase):
    def test_the_page_is_current(self):
        page = subprocess.check_output(["env", "-u", "FERREL_PLUGIN_PATH", FERREL, "components", "--markdown"])
        self.assertTrue(page == (ROOT / "docs/reference.md").read_bytes(),
                        "docs/reference.md is stale. Renew it: ferrel components --markdown > docs/reference.md")

    def test_its_ranges_are_the_schema_s(self):
        page = (ROOT / "docs/reference.md").read_text()
        rows = re.findall(r"(?m)^\| `(\w+)` \| (?!time)[^|]*from (\S*) to (\S*)", page)
        ranges = {(key, rules["minimum"], rules["maximum"]) for part in parts_of(validator_for().schema)
                  for key, either in part.get("properties", {}).items() if either is not True
                  for rules in either.get("anyOf", [either]) if "maximum" in rules}
        self.assertIn(("albedo", 0, 1), ranges)
        self.assertEqual({(key, float(low), float(high)) for key, low, high in rows}, ranges)


if __name__ == "__main__":
    FERREL = str(Path(sys.argv.pop(1)).resolve())
    unittest.main()
