"""`ferrel data`, and where a run seeks its tables. Every fetch names a folder or a server on this machine.

usage: data_test.py PROGRAM DATA_FOLDER
"""

import hashlib
import os
import random
import resource
import shutil
import signal
import sys
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from folder_case import FolderCase

CATALOGUE = Path(__file__).resolve().parents[2] / "experiments/data/catalogue.txt"
LINES = [line.split() for line in CATALOGUE.read_text().splitlines() if line[:1].isalpha()]
SUMS = {Path(address).name: sha256 for group, _, sha256, address in LINES if group == "radiation"}
SMALL = "rrtmgp-clouds-lw-bnd.nc"


class Mirror(BaseHTTPRequestHandler):
    """The first part of a path says how to behave."""

    def do_GET(self):
        self.server.asked.append(self.path)
        _, way, name = self.path.split("/")
        whole = (TABLES / name).read_bytes()
        body = {"wrong": whole[::-1], "long": whole + b"\n", "cut": whole[:1000]}.get(way, whole)
        self.send_response({"absent": 404, "moved": 302, "circle": 302}.get(way, 200))
        self.send_header("Location", self.path if way == "circle" else f"/good/{name}")
        self.send_header("Content-Length", len(whole if way == "cut" else body))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Case(FolderCase):
    def setUp(self):
        super().setUp()
        self.data = self.folder / "my data"

    def ferrel(self, *words, status=0, program=None, before=None, **variables):
        environment = {"FERREL_DATA": self.data, "HOME": self.folder} | variables
        environment |= {name: value for name, value in os.environ.items() if name.endswith(("PATH", "SAN_OPTIONS"))}
        return self.call(program or PROGRAM, *words, status=status, env=environment, preexec_fn=before)


class Files(Case):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(HTTPServer(("127.0.0.1", 0), Mirror))
        self.server.asked = []
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()
        self.addCleanup(self.server.shutdown)
        self.address = f"http://127.0.0.1:{self.server.server_port}"

    def fetch(self, place, *others, **how):
        return self.ferrel("data", "fetch", "radiation", *(f"--from={each}" for each in (place, *others)), **how)

    def have_all_but_small(self, small):
        self.data.mkdir()
        for name in SUMS.keys() - {SMALL}:
            (self.data / name).symlink_to(TABLES / name)
        (self.data / SMALL).write_bytes(small)

    def sums(self):
        return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in self.data.iterdir()}

    def assert_untouched(self, small):
        self.assertEqual({file.name for file in self.data.iterdir()}, SUMS.keys())
        self.assertEqual((self.data / SMALL).read_bytes(), small)

    def test_show_and_verify_list_what_is_missing_and_write_nothing(self):
        for words, status in (([], 0), (["show"], 0), (["verify"], 1)):
            text = self.ferrel("data", *words, status=status)
            self.assertEqual(text.count("it is missing"), len(LINES))
            self.assertIn("Run `ferrel data fetch`", text)
        self.assertFalse(self.data.exists())

    def test_a_run_without_tables_says_how_to_get_them_and_then_works(self):
        text = self.ferrel("run", "column", status=2)
        self.assertIn(str(self.data), text)
        self.assertIn("Run `ferrel data fetch`", text)
        for words in (["earth"], ["column"], ["column", "--sweep=seed=1,2"]):
            self.assertIn("`ferrel data fetch`", self.ferrel("check", *words, status=2))
        self.ferrel("check", "column", "--set=radiation.type=gray")
        self.fetch(TABLES)
        self.assertEqual(self.sums(), SUMS)
        self.ferrel("run", "column", "--duration=1d", "--device=cpu", "--threads=1")

    def test_check_opens_the_cloud_tables_if_there_are_clouds(self):
        self.have_all_but_small(b"no NetCDF")
        self.ferrel("check", "column")
        (self.folder / "cloudy.yaml").write_text("extend: column\ncomponents: [{type: clouds, before: radiation}]")
        self.assertRegex(self.ferrel("check", "cloudy.yaml", status=2), f"{SMALL}.*Run `ferrel data fetch`")

    def test_a_table_that_was_cut_short_is_told_how_to_mend(self):
        self.have_all_but_small((TABLES / SMALL).read_bytes())
        table = self.data / "rrtmgp-gas-sw-g112.nc"
        start = table.read_bytes()[:5000]
        table.unlink()
        table.write_bytes(start)
        self.ferrel("check", "column")
        reduced = ("column", "--set=radiation.tables=reduced", "--duration=1h", "--device=cpu", "--threads=1")
        for command in ("check", "run"):
            self.assertRegex(self.ferrel(command, *reduced, status=2), "sw-g112.nc.*Run `ferrel data fetch`")
        self.fetch(TABLES)
        self.ferrel("run", *reduced)

    def test_a_mirror_is_asked_once_for_each_file(self):
        for _ in range(2):
            self.fetch(f"{self.address}/good/")
        self.assertEqual(self.sums(), SUMS)
        self.assertCountEqual(self.server.asked, [f"/good/{name}" for name in SUMS])
        self.assertEqual(self.ferrel("data", "verify", "radiation").count(" ok\n"), len(SUMS))

    def test_a_bad_download_changes_nothing(self):
        self.have_all_but_small(b"old")
        reasons = {"absent": "404", "wrong": "SHA-256", "long": "longer than", "cut": "closed", "circle": "redirects"}
        text = self.fetch(*(f"{self.address}/{way}" for way in reasons), status=1)
        for way, reason in reasons.items():
            self.assertRegex(text, f"/{way}/{SMALL}: .*{reason}")
        self.assert_untouched(b"old")

    def test_places_are_tried_in_turn(self):
        self.have_all_but_small(b"old")
        self.fetch(self.folder, *(f"{self.address}/{way}" for way in ("wrong", "moved", "absent")))
        self.assertEqual(self.server.asked, [f"/{way}/{SMALL}" for way in ("wrong", "moved", "good")])
        self.assertEqual(self.sums(), SUMS)

    def test_a_failed_write_changes_nothing(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.have_all_but_small(b"old")
        self.assertIn("Set FERREL_DATA", self.fetch(TABLES, status=1, before=limit_files))
        self.assert_untouched(b"old")

    def test_any_damage_is_found(self):
        self.have_all_but_small(whole := (TABLES / SMALL).read_bytes())
        chance = random.Random(1)
        for at in chance.sample(range(len(whole)), 2):
            flipped = whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1:]
            for damaged in (flipped, whole[:at], whole + whole[at:]):
                (self.data / SMALL).write_bytes(damaged)
                text = self.ferrel("data", "verify", "radiation", status=1)
                self.assertRegex(text, f"{SMALL} .*(SHA-256 is wrong|should have {len(whole)})")
                self.assertIn(f"1 of {len(SUMS)} ", text)

    def test_mistakes_are_refused(self):
        self.assertIn("show, verify or fetch", self.ferrel("data", "get", status=2))
        self.assertIn("earth or radiation", self.ferrel("data", "show", "mars", status=2))
        self.assertIn("`ferrel data fetch`", self.ferrel("data", "verify", "--from=.", status=2))
        self.assertIn("neither a folder nor", self.fetch("nowhere", status=2))


class Search(Case):
    def test_the_variable_comes_first_then_the_tree_then_the_user(self):
        tree = self.folder / "tree"
        for part in ("bin/ferrel", "lib/libferrel.so"):
            (tree / part).parent.mkdir(parents=True)
            shutil.copy(PROGRAM.parents[1] / part, tree / part)
        (link := self.folder / "link").symlink_to(tree / "bin/ferrel")

        def found(**variables):
            return Path(self.ferrel("data", program=link, **variables).splitlines()[0])

        self.assertEqual(found(FERREL_DATA=""), self.folder / ".local/share/ferrel")
        self.assertEqual(found(FERREL_DATA="", XDG_DATA_HOME=self.data), self.data / "ferrel")
        (own := tree / "share/ferrel/data").mkdir(parents=True)
        self.assertEqual(found(FERREL_DATA="", XDG_DATA_HOME=self.data), own)
        self.assertEqual(found(), self.data)


if __name__ == "__main__":
    PROGRAM = Path(sys.argv[1]).resolve()
    TABLES = Path(os.environ.get("FERREL_DATA") or sys.argv[2]).resolve()
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
