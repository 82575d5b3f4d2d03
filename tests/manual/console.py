"""Interpreters that take a page's blocks one after another, and keep their variables in between."""

import json
import os
import re
import shlex
import subprocess
import sys

from pages import Fault

DONE = "--- the block is done in "


class Console:
    def __init__(self, command, folder, environment):
        self.process = subprocess.Popen(command, cwd=folder, env=environment, text=True, errors="replace",
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.folder = folder

    def ask(self, request):
        """What the request printed."""
        print(request, file=self.process.stdin, flush=True)
        printed = ""
        for line in self.process.stdout:
            text, done, folder = line.partition(DONE)
            printed += text
            if done:
                self.folder = folder.rstrip("\n")
                return printed
        raise Fault(f"it ended with status {self.process.wait()}, after printing:\n{printed[-4000:]}")

    def close(self):
        self.process.stdin.close()
        self.process.wait()
        self.process.stdout.close()


class Shell(Console):
    def __init__(self, folder, environment):
        super().__init__(["bash", "-e", "-o", "pipefail"], folder, environment)

    def run(self, text, status=0):
        """Every command must succeed, but the last must end with `status`."""
        if "<<" not in text:  # bash -e passes over a failure that stands before an &&
            text = re.sub(r"(?m)^([^#\n]* && [^#\n]*?)( +#.*)?$", r"\1 || exit", text.replace("\\\n", ""))
        if status:
            first, _, last = text.replace("\\\n", "").strip().rpartition("\n")
            text = f"{first}\nstatus=0\n{{ {last}\n}} || status=$?\necho status $status\n[[ $status == {status} ]]"
        return self.ask(f'eval {shlex.quote(text)} </dev/null; echo "{DONE}$PWD"')


class Python(Console):
    def __init__(self, folder, environment):
        super().__init__([sys.executable, "-u", __file__], folder, environment)

    def run(self, text, name, folder):
        return self.ask(json.dumps([text, name, str(folder)]))


def serve_python():
    sys.path[0] = ""  # as at a prompt
    names = {"__name__": "__main__"}
    for request in sys.stdin:
        text, name, folder = json.loads(request)
        os.chdir(folder)
        exec(compile(text, name, "exec"), names)
        print(DONE + os.getcwd())


if __name__ == "__main__":
    serve_python()
