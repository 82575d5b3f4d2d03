"""The base of tests that start programs in a folder of their own."""

import contextlib
import subprocess
import tempfile
import unittest
from pathlib import Path


class FolderCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.enterContext(contextlib.chdir(self.folder))

    def call(self, *command, status=0, **options):
        """All that it printed. The options are those of subprocess.run."""
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout
