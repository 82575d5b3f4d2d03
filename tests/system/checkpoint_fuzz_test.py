"""Restarts from checkpoints that are cut, overwritten or rebuilt wrongly. The argument is the program.

FERREL_FUZZ_SEED gives other cases, and FERREL_FUZZ_ROUNDS multiplies their number.
"""

import json
import os
import random
import resource
import subprocess
import sys
import unittest
from pathlib import Path

import h5py
import numpy as np

from folder_case import FolderCase

PROGRAM = Path(sys.argv[1]).resolve()
ROUNDS = int(os.environ.get("FERREL_FUZZ_ROUNDS", "1"))
EXPERIMENT = """duration: 6 h
dt: 1 h
levels: 4
components: [{type: gray, every: 2 h}, {type: boundary_layer}, {type: slab_ocean}]
output: [{name: mean, fields: [ts], every: 6 h, statistic: mean}]
"""
ODD_VALUES = [np.int64(-1), np.int64(0), np.int64(3), np.int64(7200_000_000), np.int64(2**63 - 1), np.uint64(2**64 - 1),
              1.5, np.nan, np.arange(3), "of variable length", np.bytes_(""), np.bytes_("../../up"),
              np.bytes_("2000-01-01 04:00"), h5py.Empty("i8")]


def checksum(data):
    """As docs/checkpoint-format.md has it."""
    words = np.frombuffer(data, "<u4").astype(np.uint64)
    x = words + np.arange(1, words.size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return (x ^ (x >> np.uint64(32))).sum()


def rebuild(file, name, **how):
    attributes = dict(file[name].attrs)
    del file[name]
    file.create_dataset(name, **how).attrs.update(attributes)


class FuzzCheckpoint(FolderCase):
    def setUp(self):
        super().setUp()
        self.random = random.Random(int(os.environ.get("FERREL_FUZZ_SEED", "1")))
        self.file = self.folder / "spoilt.h5"
        (self.folder / "a.yaml").write_text(EXPERIMENT)
        self.assertEqual(self.ferrel("--duration", "3h").returncode, 0)
        self.clean = next((self.folder / "out/checkpoints").iterdir()).read_bytes()
        self.assertEqual(self.ferrel().returncode, 0)
        self.expected = self.state_hash()

    def ferrel(self, *words):
        return subprocess.run([PROGRAM, "run", "a.yaml", "--device", "cpu", "--threads", "1", "--output", "out",
                               "--overwrite", *words], capture_output=True, errors="replace", timeout=60)

    def state_hash(self):
        return json.loads((self.folder / "out/summary.json").read_text())["state_hash"]

    def restart(self, change):
        """It must name the file and stop, or reach the right state, or tell what differs."""
        result = self.ferrel("--restart", self.file.name)
        said = f"{change}\n{result.stdout}{result.stderr}"
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 2**20, said)  # kB
        if result.returncode != 0:
            self.assertEqual(result.returncode, 2, said)
            self.assertIn(self.file.name, result.stderr, said)
        elif self.state_hash() != self.expected:
            before_the_steps = result.stdout.split(" steps in ")[0]
            self.assertRegex(before_the_steps, r"\n  (?!duration: |the budgets)", said)
        return result

    def edited(self):
        self.file.write_bytes(self.clean)
        return h5py.File(self.file, "r+")

    def any_member(self, file):
        names = []
        file.visit(names.append)
        return self.random.choice(names)

    def test_wrong_bytes(self):
        for _ in range(30 * ROUNDS):
            start, length = self.random.randrange(len(self.clean)), self.random.choice([1, 8, 512])
            patch = self.random.choice([bytes(length), b"\xff" * length, self.random.randbytes(length), b""])
            rest = self.random.choice([self.clean[start + length:]] * 4 + [b""])
            self.file.write_bytes(self.clean[:start] + patch + rest)
            self.restart(f"{patch[:8]} x {length} at {start}")

    def test_wrong_attributes(self):
        for _ in range(50 * ROUNDS):
            with self.edited() as file:
                owner = self.random.choice([file, file[self.any_member(file)]])
                key = self.random.choice(list(owner.attrs) or ["name"])
                value = self.random.choice(ODD_VALUES + [None])
                owner.attrs.pop(key, None)
                if value is not None:
                    owner.attrs[key] = value
                change = f"{owner.name}, {key}: {value!r}"
            self.restart(change)

    def test_wrong_members(self):
        os.mkfifo(self.folder / "pipe")  # on which a reader would wait for ever
        links = [None, h5py.SoftLink("/nowhere"), h5py.SoftLink("/model"), h5py.ExternalLink("pipe", "/"), 1]
        arrays = [dict(shape=(2**31, 2**31), dtype="f4", chunks=(1, 1)), dict(shape=(0, 2**62), dtype="f4"),
                  dict(shape=(1, 2**34), dtype="f8"), dict(shape=(), dtype=f"S{2**31 - 4}"), dict(data="some text"),
                  dict(shape=(1, 1), dtype="f8", external=[("pipe", 0, 8)]), dict(data=np.zeros((1, 1), "i4")),
                  dict(data=np.zeros((4, 1), ">f4")), dict(data=np.zeros(4)), dict(data=h5py.Empty("f4"))]
        for _ in range(50 * ROUNDS):
            with self.edited() as file:
                name = self.random.choice([self.any_member(file)] * 5 + ["experiment"])
                change = self.random.choice(links + arrays)
                if isinstance(change, dict):
                    rebuild(file, name, **change)
                else:
                    del file[name]
                    if change is not None:
                        file[name] = change
            self.restart(f"{name}: {change}")

    def test_a_wrong_experiment_with_the_right_checksum(self):
        for _ in range(30 * ROUNDS):
            with self.edited() as file:
                lines = file["experiment"][()].split(b"\n")
                line = self.random.choice([i for i, text in enumerate(lines) if b":" in text])
                value = self.random.choice([b"[]", b"{}", b"x", b"0", b"[[1]]", b"0 s", b"["])
                lines[line] = self.random.choice([b"", lines[line].split(b":")[0] + b": " + value])
                text = b"\n".join(lines)
                text += b"\n" * (-len(text) % 4)
                rebuild(file, "experiment", data=np.bytes_(text))
                file["experiment"].attrs["checksum"] = checksum(text)
            self.restart(text.decode())

    def test_each_record_of_the_coupler_is_missed(self):
        with self.edited() as file:
            records = [name for name in file["coupler"] if not name.startswith("budgets.")]
        self.assertIn("radiation.turn", records)
        for name in records:
            with self.edited() as file:
                del file["coupler"][name]
            self.assertIn(f"What starts afresh:\n  {name}\n", self.restart(name).stdout)

    def test_a_lost_account_is_missed(self):
        for name in ("budgets.opened", "budgets.present_energy"):
            with self.edited() as file:
                del file["coupler"][name]
            self.assertIn(f"{self.file.name} lacks {name}, so the budgets count from here", self.restart(name).stdout)

    def test_another_time_is_refused(self):
        times = {"elapsed_microseconds": 7200_000_000, "steps": 2, "date": np.bytes_("2000-01-02 03:00")}
        for key, value in times.items():
            with self.edited() as file:
                file.attrs[key] = value
            self.assertIn("disagree", self.restart(key).stderr)

    def test_a_compressed_copy_is_still_good(self):
        with self.edited() as file:
            rebuild(file, "model/air_temperature", data=file["model/air_temperature"][...], compression="gzip")
        self.assertEqual(self.restart("compressed").returncode, 0)
        self.assertEqual(self.state_hash(), self.expected)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[2:])
