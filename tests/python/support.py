"""Small experiments, and ways to start other processes."""

import json
import os
import subprocess
from pathlib import Path

import ferrel

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ["FERREL_PROGRAM"]
MEMORY = ROOT / "examples/plugins/memory.py"


def planet(*components, **keys):
    """A dry atmosphere of 218 columns and 6 levels."""
    return {"duration": "1 d", "dt": "1 h", "resolution": "2500 km", "levels": 6,
            "components": [{"type": "spectral_element"}, {"type": "held_suarez"}, *components]} | keys


def column(*components, **keys):
    """One column, in which nothing else happens."""
    return {"duration": "1 d", "dt": "1 h", "levels": 4, "components": list(components)} | keys


def component(declare=lambda self, d: None, run=lambda self, step: None, **members):
    return type("Probe", (ferrel.Component,), {"declare": declare, "run": run, **members})


def saved(experiment, name="experiment.yaml"):
    Path(name).write_text(json.dumps(experiment))
    return name


def start(*command, ranks=1, status=0):
    """All that it printed."""
    launcher = [ROOT / "scripts/launch-ranks", str(ranks)] if ranks > 1 else []
    result = subprocess.run([*launcher, *command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                            timeout=300)
    assert result.returncode == status, result.stdout
    return result.stdout


def hash_of(folder):
    return json.loads(Path(folder, "summary.json").read_text())["state_hash"]
