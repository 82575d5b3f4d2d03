"""The runner must fail a page that says what is not so. Argument: an installed tree."""

import sys
import tempfile
import unittest
from pathlib import Path

from pages import ROOT, Fault, Page, all_paths
from reader import Reader

TREE = Path(sys.argv.pop(1)).resolve()


def fenced(info, text):
    return f"```{info}\n{text}\n```\n"


WRONG = {
    "[a](absent.md)": "leads to no file",
    "# Head\n[a](#tail)": "leads to no heading",
    "`scripts/absent`": "there is no scripts/absent",
    "`ferrel run column --absent`": "no flag --absent",
    "`ferrel absent`": "--help fails",
    fenced("", "ferrel info"): "nothing checks this block",
    fenced("cpp", "int i;"): "nothing checks this block",
    fenced("sh quick", "true"): "cannot be marked quick",
    fenced("sh skip", "true"): "give the reason",
    fenced('sh skip="GPU"', "ferrel run column --absent"): "no flag --absent",
    fenced("sh", "echo scripts/setup"): "mark the block with skip",
    fenced("sh", "false\ntrue"): "status 1",
    fenced("sh", "false && true\ntrue"): "status 1",
    fenced("sh", "false | cat"): "status 1",
    fenced("sh status=2", "true"): "status 1",
    fenced("sh", "ferrel run aquaplanet --set resolution=3kg"): "status 2",  # the small grid must not hide it
    fenced("sh", "echo one") + fenced("text printed", "two"): "not in the output",
    fenced("python", "1 / 0"): "ZeroDivisionError",
    fenced("yaml", "- {type: slab_ocean, dept: 2 m}"): "dept",
    fenced("cpp excerpt=examples/plugins/cpp_mean.cpp", "class Absent {"): "not in examples",
    fenced("c file=unused.c", "int i;"): "no later block uses",
}


class RunnerTest(unittest.TestCase):
    def read(self, text):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "page.md")
            path.write_text(text, encoding="utf-8")
            with Reader(Page(path), TREE, Path(folder)) as reader:
                reader.read()

    def test_each_kind_of_fault_fails_with_its_line(self):
        for text, message in WRONG.items():
            with self.subTest(text), self.assertRaisesRegex(Fault, rf"(?s)page\.md:\d+: .*{message}"):
                self.read(text)

    def test_blocks_share_their_folder_and_variables(self):
        self.read(fenced("sh", "mkdir inner\ncd inner\nword=kept") + fenced("sh", "echo $word 7 | tee note")
                  + fenced("text printed", "kept 12") + fenced("text printed", "kept 12.")
                  + fenced("python", "assert open('note').read() == 'kept 7\\n'"))

    def test_the_readme_leads_to_every_page(self):
        readme = Page(ROOT / "README.md")
        linked = {readme.target_of(link) for _, link in readme.links}
        self.assertEqual(set(all_paths()) - linked, {readme.path})


if __name__ == "__main__":
    unittest.main()
