"""Makes a wheel of the tree that `cmake --install` gives, for pyproject.toml.

The Python package goes to site-packages. All else keeps its place below the environment's root, so CMake finds
Ferrel through the PATH. The program starts in the environment's own Python, which its components then share.
"""

import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

import pybind11
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import sys_tags


def cmake(*arguments: str | Path) -> None:
    subprocess.run(["cmake", *arguments], check=True)


def build(source: Path) -> Path:
    folder = source / "build/wheel"
    cmake("--fresh", "-G", "Ninja", "-S", source, "-B", folder, "-DFERREL_TESTS=OFF", "-DFERREL_PYTHON_HOST=OFF",
          f"-DPython_EXECUTABLE={sys.executable}", f"-Dpybind11_DIR={pybind11.get_cmake_dir()}",
          *shlex.split(os.environ.get("CMAKE_ARGS", "")))
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    cmake("--build", folder, "--target", "product", "--parallel", jobs)
    return folder


class InstalledTree(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("Ferrel has no editable install. Run scripts/setup, and put build/release/python on PYTHONPATH.")
        source = Path(self.root)
        folder = source / os.environ["FERREL_BUILD"] if os.environ.get("FERREL_BUILD") else build(source)

        self.scratch = tempfile.TemporaryDirectory()
        tree, package = Path(self.scratch.name, "tree"), Path(self.scratch.name, "package")
        cmake("--install", folder, "--prefix", tree, "--strip")
        installed = tree / "lib/python3/dist-packages/ferrel"
        if not (installed / f"_core{sysconfig.get_config_var('EXT_SUFFIX')}").exists():
            sys.exit(f"{folder} has no package for {sys.executable}. It needs that Python's headers, and DLPack's.")
        installed.rename(package)
        for replaced in ("bin/ferrel", "lib/libferrel_python.so"):
            (tree / replaced).unlink(missing_ok=True)

        build_data["force_include"] |= {str(package): "ferrel", str(tree): f"ferrel-{self.metadata.version}.data/data"}
        # Not manylinux, which hatchling may infer: the wheel needs this system's libraries.
        tag = next(tag for tag in sys_tags() if tag.platform.startswith("linux"))
        build_data |= {"pure_python": False, "tag": str(tag)}
