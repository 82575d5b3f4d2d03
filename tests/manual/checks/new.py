"""Alone in a dry column, each new component takes the air to its temperature as exp(-t / timescale)."""

import subprocess
from pathlib import Path

import numpy as np
import xarray

for name, plugin in (("my_scheme", "my_scheme/build/my_scheme.so"), ("learned", "learned/learned.py")):
    Path(f"lone-{name}.yaml").write_text(f"""
plugins: [{plugin}]
duration: 3 d
levels: 8
components: [{{type: {name}, temperature: 350 K, timescale: 2 d}}]
output: [{{name: daily, fields: [ta], every: 1 d}}]
""")
    subprocess.run(["ferrel", "run", f"lone-{name}.yaml", "--precision=f64"], check=True, capture_output=True)
    gap = 350 - xarray.load_dataset(f"runs/lone-{name}/daily.nc").ta.values
    assert len(gap) == 3, gap.shape
    np.testing.assert_allclose(gap[1:] / gap[:-1], np.exp(-1 / 2), rtol=1e-5)  # the file holds floats

assert "To which the air relaxes" in Path("my_scheme/ferrel.schema.json").read_text()
