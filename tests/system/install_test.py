"""Each way to install Ferrel gives a program that runs the aquaplanet, away from the source and the build.

usage: install_test.py BUILD_FOLDER INSTALLED_TREE [CLASS], in the Python that the build is for
"""

import json
import os
import re
import shlex
import shutil
import sys
import unittest
from pathlib import Path

from folder_case import FolderCase

ROOT = Path(__file__).resolve().parents[2]
TINY = ["run", "aquaplanet", "--set=resolution=2500km", "--set=levels=8", "--set=dt=30min", "--duration=2h",
        "--device=cpu", "--threads=1"]
# The entries of CMakeCache.txt that decide how a file is compiled.
CHOICES = re.compile(r"CMAKE_(BUILD_TYPE|(C|CXX|CUDA)_(COMPILER|FLAGS)|CUDA_ARCHITECTURES)|pybind11_DIR"
                     r"|FERREL_(CCACHE|CPU|CUDA|REPRODUCIBLE|WERROR)")


class Case(FolderCase):
    def setUp(self):
        super().setUp()
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith(("FERREL_", "PYTHON"))} | {"XDG_DATA_HOME": self.folder / "own"}

    def tool(self, *command, status=0, **variables):
        return self.call(*command, status=status, env=self.environment | variables)

    def last_hash(self, program, output, **variables):
        self.tool(program, *TINY, "--output", output, **variables)
        return json.loads((self.folder / output / "summary.json").read_text())["state_hash"]

    def assert_runs(self, prefix, brings_data=True):
        """With its own library and data, to the bits that the build's program gives."""
        program = prefix / "bin/ferrel"
        library = re.search(r"calling init: (.*/libferrel.so)", self.tool(program, "--version", LD_DEBUG="files"))[1]
        self.assertEqual(Path(library).resolve(), prefix / "lib/libferrel.so")
        if not brings_data or "missing" in self.tool(BUILD / "bin/ferrel", "data"):
            self.assertIn("Run `ferrel data fetch`", self.tool(program, *TINY, status=2))
            self.tool(program, "data", "fetch", "radiation", "--from", TABLES)
        else:
            self.assertIn(f"{prefix}/share/ferrel/data\n", self.tool(program, "data", "verify"))
        self.assertEqual(self.last_hash(program, "installed"),
                         self.last_hash(BUILD / "bin/ferrel", "built", FERREL_DATA=TABLES))

    def assert_imports(self, python, **variables):
        where = self.tool(python, "-B", "-c", "import ferrel._core; print(open('/proc/self/maps').read())", **variables)
        self.assertRegex(where, f"{self.folder}/.*/libferrel.so")


class Tree(Case):
    def test_it_runs_wherever_it_is_put(self):
        self.assert_runs(shutil.copytree(TREE, self.folder / "elsewhere"))

    def test_no_file_leads_back_to_the_source_or_the_build(self):
        binaries = [TREE / "bin/ferrel", *TREE.glob("lib/**/*.so")]
        texts = [file.read_text() for file in TREE.glob("lib/cmake/Ferrel/*")]
        for text in texts + [line for file in binaries for line in self.tool("readelf", "-d", file).splitlines()]:
            self.assertNotIn(str(ROOT), text)
            self.assertNotIn(str(BUILD), text)
        self.assertEqual([file for file in TREE.rglob("*") if file.is_symlink()], [])

    def test_each_data_file_has_its_licence(self):
        documents = TREE / "share/doc/ferrel"
        notice = (documents / "copyright").read_text()
        patterns = " ".join(re.findall(r"(?m)^Files: (share/.*)", notice)).split()
        names = re.findall(r"(?m)^[a-z].*/(.*)", (documents / "experiments/data/catalogue.txt").read_text())
        self.assertIn("rrtmgp-gas-lw-g256.nc", names)
        self.assertEqual([name for name in names if not any(map(Path("share/ferrel/data", name).match, patterns))], [])
        for text in filter(Path.exists, map(Path, re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice))):
            self.assertEqual((documents / "licenses" / text.name).read_text(), text.read_text())

    def test_a_program_finds_it_through_the_path(self):
        for part in ("bin", "lib"):  # as /bin and /lib lead into /usr
            (self.folder / part).symlink_to(TREE / part)
        self.tool("cmake", "-G", "Ninja", "-S", TREE / "share/doc/ferrel/examples/program", "-B", "build",
                  PATH=f"{self.folder}/bin:{os.environ['PATH']}")
        self.tool("cmake", "--build", "build")
        (self.folder / "rest.yaml").write_text("duration: 1 h\nresolution: 5000 km\nlevels: 4\n"
                                               "components: [{type: spectral_element}]\n"
                                               "initial: {type: rest, perturbation: 0 K}\n"
                                               "planet: {surface_pressure: 700 hPa}\n")
        self.assertEqual(self.tool("build/extremes", "rest.yaml", "surface_air_pressure"), "70000 70000\n")

    def test_the_build_folder_serves_in_its_place(self):
        (self.folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.25)\nproject(Mine C)\nfind_package(Ferrel REQUIRED)\n"
            f"ferrel_plugin(relax [[{ROOT}/examples/plugins/relax.c]])\ntarget_link_libraries(relax PRIVATE m)\n")
        self.tool("cmake", "-G", "Ninja", "-S", ".", "-B", "build", f"-DFerrel_DIR={BUILD}")
        self.tool("cmake", "--build", "build")
        self.assertIn("timescale", self.tool(BUILD / "bin/ferrel", "components", "relax", FERREL_PLUGIN_PATH="build"))


@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this is not Debian")
class Deb(Case):
    def test_it_names_what_it_needs_and_runs(self):
        self.tool("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        [package] = self.folder.glob("ferrel_*.deb")
        self.tool("dpkg-deb", "--extract", package, "root")
        needed = self.tool("dpkg-deb", "--field", package, "Depends")
        for name in ("libhdf5-openmpi", "libnetcdf", "libopenblas0-openmp", "libopenmpi", "libudunits2"):
            self.assertIn(name, needed)
        self.assertNotRegex(needed, "-dev|cuda")
        self.assert_runs(self.folder / "root/usr")
        self.assert_imports(sys.executable, PYTHONPATH="root/usr/lib/python3/dist-packages")


class PipCase(Case):
    """In a virtual environment that sees the system's build tools. Nothing is downloaded."""

    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "venv"
        self.tool(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", self.prefix)

    def pip(self, *words, **variables):
        return self.tool(self.prefix / "bin/python", "-m", "pip", "--isolated", "--no-cache-dir", *words, **variables)


class Wheel(PipCase):
    def test_it_holds_the_whole_tree_and_leaves_nothing_behind(self):
        self.pip("wheel", "--no-index", "--no-build-isolation", "--no-deps", ROOT, FERREL_BUILD=BUILD)
        [wheel] = self.folder.glob("ferrel-*-cp3*-linux_*.whl")
        before = self.files()
        self.pip("install", "--no-index", wheel)
        self.assert_runs(self.prefix)
        self.assert_imports(self.prefix / "bin/python")
        for part in ("include", "lib/cmake"):
            self.tool("diff", "--recursive", "--exclude=python3*", TREE / part, self.prefix / part)
        self.pip("uninstall", "--yes", "ferrel")
        self.assertEqual(self.files(), before)

    def files(self):
        return {file for file in self.prefix.rglob("*") if file.is_file()}


class GitUrl(PipCase):
    def test_pip_builds_it(self):
        """Every object must come from ccache, which is given `false` to compile with."""
        if not Path(CACHE["FERREL_CCACHE"]).is_file():
            self.skipTest("without ccache this would compile all of Ferrel again")
        git = ["git", "--git-dir", repository := self.folder / "ferrel.git", "--work-tree", ROOT]
        self.tool("git", "init", "--bare", repository)
        self.tool(*git, "add", "--all")
        self.tool(*git, "-c", "user.name=test", "-c", "user.email=test", "commit", "--no-gpg-sign", "--message=All")
        choices = [f"-D{name}={value}" for name, value in CACHE.items() if CHOICES.fullmatch(name)]
        try:
            self.pip("install", "--no-index", "--no-build-isolation", f"git+{repository.as_uri()}",
                     CMAKE_ARGS=shlex.join(choices), CCACHE_PREFIX="false")
        except AssertionError as failure:
            if os.environ.get("CI") or not re.search(r"FAILED: .*\.o\b", str(failure)):
                raise
            self.skipTest("ccache lacks some objects; it has them all after a build in build/PRESET")
        self.assert_runs(self.prefix, brings_data=False)
        self.assert_imports(self.prefix / "bin/python")


if __name__ == "__main__":
    BUILD, TREE = (Path(word).resolve() for word in sys.argv[1:3])
    CACHE = dict(re.findall(r"(?m)^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text()))
    TABLES = Path(os.environ.get("FERREL_DATA") or CACHE["FERREL_DATA_FOLDER"]).resolve()
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
