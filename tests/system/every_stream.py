"""Tiny experiments that between them write every kind of output stream."""

import subprocess

import yaml

# Its mountains reach through the lower pressure levels, and it ends inside the last interval of its means.
PLANET = """
start: 2000-01-31 18:00
duration: 11 h
dt: 30 min
resolution: 1700 km
levels: 8
planet: {topography: {file: etopo60.cdf, variable: ROSE}}
initial: {type: rest, relative_humidity: 0.7}
components:
  - type: spectral_element
  - {type: gray, every: 1 h}
  - type: betts_miller
  - type: condensation
  - type: boundary_layer
  - {type: slab_ocean, depth: 1 m}
  - {type: spectra, kinetic_energy: true, power: [ps]}
output:
  - name: means
    fields: [ta, ua, va*ta, radiation.tendency_of_ta, ts, pr, hfls, rsdt]
    every: 2 h
    statistic: mean
    grid: 10 deg
    levels: [1200 hPa, 1000 hPa, 850 hPa, 500 hPa]
  - {name: layers, fields: [ta, phalf, hus], every: 5 h, grid: 20 deg, remap: conservative}
  - {name: native, fields: [ua, phalf, ps], every: 3 h}
  - {name: native_pressures, fields: [zg], every: 6 h, statistic: minimum, levels: plev19}
  - {name: zonal, fields: [ua, ts], every: 3 h, statistic: mean, grid: zonal 10 deg}
  - {name: zonal_pressures, fields: [ta], every: 4 h, grid: zonal 15 deg, levels: [900 hPa, 300 hPa]}
  - {name: peaks, fields: [tas], every: 2 h, statistic: maximum, grid: 30 deg, split: 6 h}
  - {name: spectra, fields: [spectra.kinetic_energy, spectra.power_of_ps], every: 4 h, statistic: mean}
  - {name: mixed, fields: [spectra.kinetic_energy, ta], every: 5 h, grid: 30 deg}
  - {name: never, fields: [ps], every: 1 d, grid: 30 deg}
"""

COLUMN = """
calendar: 360_day
duration: 4 d
dt: 1 h
levels: 12
components: [{type: gray}, {type: boundary_layer}, {type: slab_ocean, depth: 1 m}]
output:
  - {name: daily, fields: [ta, ts], every: 1 d, statistic: mean}
"""

LAYER = """
calendar: standard
duration: 4 h
resolution: 1700 km
components: [{type: shallow_water, case: mountain}]
output:
  - {name: hourly, fields: [fluid_depth, ua], every: 1 h, grid: 15 deg}
"""

CONVECTION = """
duration: 2 s
dt: 0.25 s
components: [{type: rayleigh_benard, x_modes: 16, z_modes: 12, rayleigh: 1.0e+4, noise: 0.5}]
output:
  - {name: series, fields: [nusselt_number, kinetic_energy], every: 0.25 s}
  - {name: fields, fields: [temperature], every: 0.5 s, statistic: mean}
"""

RIDGE = """
duration: 40 s
dt: 20 s
components:
  - {type: nonhydrostatic_box, length: 24 km, x_elements: 4, y_elements: 3, height: 8 km, layers: 6, x_start: -12 km,
     wind: 20 m s-1, mountain_height: 300 m, mountain_width: 3 km}
output:
  - {name: fields, fields: [x_wind, atmosphere_mass_of_air_per_unit_area], every: 20 s}
"""

EXPERIMENTS = {name: yaml.safe_load(text) for name, text in
               {"planet": PLANET, "column": COLUMN, "layer": LAYER, "convection": CONVECTION, "ridge": RIDGE}.items()}


def command_for(ferrel, folder, experiment):
    file = folder.with_name(folder.name + ".yaml")
    file.write_text(yaml.safe_dump(experiment))
    return [ferrel, "run", file, "--output", folder, "--device", "cpu", "--threads", "1"]


def run(ferrel, folder, experiment, *flags, status=0):
    result = subprocess.run([*command_for(ferrel, folder, experiment), *flags], capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return folder
