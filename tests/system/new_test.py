"""ferrel new. The components that it writes are built, verified and held to theory by the test of docs/new.md.

usage: new_test.py FERREL
"""

import contextlib
import json
import re
import sys
import unittest
from pathlib import Path

import jsonschema
import yaml

from folder_case import FolderCase

SMALL = ("--set=resolution=2500km", "--set=levels=8", "--duration=2h", "--threads=1")


class New(FolderCase):
    def setUp(self):
        super().setUp()
        (self.folder / "my work").mkdir()
        self.enterContext(contextlib.chdir(self.folder / "my work"))

    def ferrel(self, *words, status=0):
        return self.call(FERREL, *words, status=status)

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*") if path.name != "my work"}

    def assert_fits_its_schema(self, path):
        text = path.read_text()
        schema = path.parent / re.match(r"# yaml-language-server: \$schema=(.*)\n", text)[1]
        jsonschema.validate(yaml.load(text, yaml.BaseLoader), json.loads(schema.read_text()))

    def test_an_experiment_runs_under_its_own_name_as_the_shipped_one_does(self):
        for name, shipped, flags in (("warm-sea", "aquaplanet", []), ("2", "held-suarez", ["--from=held-suarez"])):
            self.ferrel("new", "experiment", name, *flags)
            self.assert_fits_its_schema(Path(f"{name}.yaml"))
            self.ferrel("run", f"{name}.yaml", *SMALL)
            self.ferrel("run", shipped, *SMALL)
            self.ferrel("compare", f"runs/{name}", f"runs/{shipped}")

    def test_a_name_may_come_with_its_suffix(self):
        for name in ("a.yaml", "b.yml", "c.1"):
            self.ferrel("new", "experiment", name)
        self.assertEqual(sorted(map(str, Path().iterdir())), ["a.yaml", "b.yml", "c.1.yaml", "ferrel.schema.json"])

    def test_a_wrong_name_for_the_experiment_leads_to_the_right_one(self):
        self.ferrel("new", "experiment", "mine")
        self.ferrel("new", "experiment", "held-suarez", "--from=held-suarez")
        self.ferrel("new", "component", "drag", "--language=python")
        self.assertIn("shipped experiment, and not held-suarez.yaml", self.ferrel("run", "held-suarez", *SMALL))
        self.assertNotIn("warning", self.ferrel("check", "held-suarez.yaml") + self.ferrel("check", "shallow-water"))
        checkpoint = str(next(Path("runs").rglob("*.h5")))
        for name, advice in (("mine", "'mine.yaml'?"), ("drag", "'drag/drag.yaml'?"), ("drag/", "'drag/drag.yaml'?"),
                             ("drag/drag", "'drag/drag.yaml'?"), ("runs", "Give a YAML file."),
                             ("runs/held-suarez", "'runs/held-suarez/experiment.yaml'?"),
                             ("drag/drag.py", "under 'plugins'"), (checkpoint, "with --restart")):
            self.assertIn(advice, self.ferrel("run", name, status=2))

    def test_a_misspelt_extension_is_named(self):
        for text, advice in (("extends: column", "1: the experiment has no option 'extends'. Did you mean 'extend'?"),
                             ("extend: column\nremoves: gases", "Did you mean 'remove'?"),
                             ("duration: 1 d\nremove: gases", "2: 'remove' works only beside 'extend'")):
            Path("mine.yaml").write_text(text)
            self.assertIn(advice, self.ferrel("check", "mine.yaml", status=2))

    def test_a_component_s_experiment_fits_its_schema(self):
        for language in ("cpp", "python"):
            self.ferrel("new", "component", language, "--language", language)
            self.assert_fits_its_schema(Path(language, f"{language}.yaml"))
            self.assertEqual([path for path in Path(language).iterdir() if re.search("@[A-Z]+@", path.read_text())], [])

    def test_nothing_is_replaced(self):
        for name in ("mine.yaml", "ferrel.schema.json", "file"):
            Path(name).write_text("mine")
        Path("link.yaml").symlink_to("../elsewhere")
        Path("folder").mkdir()
        before = self.files()
        for words in (("experiment", "mine"), ("experiment", "link"), ("component", "file"), ("component", "folder")):
            self.assertIn("already exists", self.ferrel("new", *words, status=2))
        self.assertEqual(self.files(), before)
        self.assertIn("kept ferrel.schema.json", self.ferrel("new", "experiment", "other"))
        self.assertEqual(Path("ferrel.schema.json").read_text(), "mine")

    def test_odd_names_and_flags_are_refused(self):
        odd = ["", ".", "..", "../a", str(self.folder / "a"), "a b", "a\nb", 'a"', "$a", "é", ".yaml", "a" * 65]
        cases = [([kind, name], "cannot be the name") for kind in ("experiment", "component") for name in odd]
        cases += [(["component", name], "cannot be the name") for name in ("my-drag", "2d", "Drag")]
        cases += [(["component", name], "my_" + name) for name in ("gray", "dynamics", "output", "coupler", "null")]
        cases += [(["componnet", "a"], "Did you mean 'component'"), (["component"], "NAME is missing"),
                  (["experiment", "a", "--from=eart"], "Did you mean 'earth'"),
                  (["component", "a", "--language=c"], "cpp, python"), (["component", "a", "--from=earth"], "Remove")]
        for words, phrase in cases:
            with self.subTest(words):
                self.assertIn(phrase, self.ferrel("new", *words, status=2))
        self.assertEqual(self.files(), {})


if __name__ == "__main__":
    FERREL = str(Path(sys.argv.pop(1)).resolve())
    unittest.main()
