"""`ferrel report` in a real browser, against what xarray makes of the same files.

usage: report_test.py FERREL [CLASS]
"""

import copy
import json
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np
import xarray as xr
import yaml
from selenium.webdriver import ActionChains, Keys

import every_stream
from every_stream import EXPERIMENTS
from report_page import Page, Scale, number

FERREL = sys.argv.pop(1)
LEVELS = ("plev", "lev", "ilev", "z")
DIMENSIONS = {"Latitude": "lat", "Longitude": "lon", "Pressure": "plev", "Total": "wavenumber", "Model": "lev",
              "Hours": "time", "Days": "time", "Time": "time"}
FACTORS = {"hPa": 100, "km": 1000, "Hours": 1 / 24}
GREY = "rgb(176 176 176)"


def setUpModule():
    global folder, page, runs
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    runs = {name: run(name, experiment) for name, experiment in EXPERIMENTS.items()}
    page = Page()
    unittest.addModuleCleanup(page.driver.quit)


def run(name, experiment, *flags, status=0):
    return every_stream.run(FERREL, folder / name, experiment, *flags, status=status)


def report(*arguments, status=0):
    result = subprocess.run([FERREL, "report", *arguments], capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return Path(result.stdout.removesuffix("\n")) if status == 0 else result.stderr


def with_streams(name, /, *streams, **settings):
    return copy.deepcopy(EXPERIMENTS[name]) | {"output": list(streams)} | settings


def summary_of(run_folder):
    return json.loads((run_folder / "summary.json").read_text())


def stream_of(run_folder, name):
    files = [*run_folder.glob(f"{name}.nc"), *sorted(run_folder.glob(f"{name}_2*.nc")),
             *sorted(run_folder.glob(f"segments/{name}/*.nc"))]
    return xr.concat([xr.load_dataset(file, decode_times=False) for file in files], "time", data_vars="minimal")


class Field:
    """What the page should show of one field of one run. Its levels are named `lev`."""

    def __init__(self, data, name, coarsening=1):
        self.data, self.coarsening = data, coarsening
        self.values = data[name].astype(float)
        self.vertical = next((dimension for dimension in self.values.dims if dimension in LEVELS), None)
        self.across = [dimension for dimension in self.values.dims if dimension not in (*LEVELS, "time")]
        self.lengths = data.time_bnds.diff("bnds").squeeze("bnds") if "time_bnds" in data else xr.ones_like(data.time)

    def mean(self, records):
        return self.values.isel(time=records).weighted(self.lengths.isel(time=records)).mean("time")

    def total(self, values):
        if self.across == ["wavenumber"]:
            return values.sum("wavenumber")
        if "cell_area" in self.data:
            return values.weighted(self.data.cell_area).mean(self.across)
        for dimension in self.across:
            values = values.weighted(self.data[dimension + "_weight"]).mean(dimension)
        return values

    def map(self, values):
        if "cell" in self.across:
            return on_two_degrees(values)
        return values if self.coarsening == 1 else self.means_of_blocks(values, self.coarsening)

    def means_of_blocks(self, values, longitudes):
        def sums(array):
            return array.coarsen(lat=self.coarsening, lon=longitudes).sum()
        return sums(values * self.data.cell_area) / sums(values.notnull() * self.data.cell_area)

    def section(self, values):
        if "y" in self.across:
            return values.weighted(self.data.y_weight).mean("y")
        if "cell" in self.across:
            return on_two_degrees(values).mean("lon")
        if "lon" in self.across:
            return self.means_of_blocks(values, values.lon.size).squeeze("lon", drop=True)
        return values

    def shown(self, kind, records):
        if kind in ("series", "history"):
            return self.total(self.values)
        return {"map": self.map, "section": self.section, "profile": self.total}[kind](self.mean(records))


def on_two_degrees(values):
    """Each cell takes the nearest of columns that are much larger than it, by brute force."""
    def directions(lat, lon):
        lat, lon = np.broadcast_arrays(np.radians(lat), np.radians(lon))
        return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1)
    lat, lon = np.arange(-89, 90, 2), np.arange(1, 360, 2)
    cosines = directions(lat[:, None], lon) @ directions(values.lat.values, values.lon.values).T
    is_nearest = (cosines > cosines.max(-1, keepdims=True) - 1e-12).astype(float)
    weights = xr.DataArray(is_nearest, {"lat": lat, "lon": lon}, ("lat", "lon", "cell"))
    values = values.drop_vars(["lat", "lon"])
    return xr.dot(weights, values.fillna(0), dims="cell") / xr.dot(weights, values.notnull(), dims="cell")


class ReportTest(unittest.TestCase):
    noise = 0

    def tearDown(self):
        self.assertEqual(page.driver.get_log("browser"), [])

    def open(self, *arguments):
        path = report(*arguments)
        page.driver.get(path.as_uri())
        return path

    def assert_close(self, shown, expected, span=0, digits=6):
        """Packing and the rounding that hides it cost up to 5.5 parts in 65534 of a slice's span."""
        rounding = 1e-4 * span if span > 0 else 5 * 10.0 ** -digits * abs(expected)
        np.testing.assert_allclose(shown, expected, rtol=0, atol=np.nan_to_num(rounding) + self.noise)

    def check_field(self, fields, frame, records, level=-1):
        """Holds every total, axis, tip, curve and colour of the chosen field to `fields`, one for each run."""
        first = fields[0]
        self.noise = 1e-13 * float(abs(first.values).max())  # of sums in double precision
        page.pick("frame", frame)
        at = {}
        if first.vertical:
            text = page.pick("level", level)
            height = number(re.sub("level |z = ", "", text)) * FACTORS.get(text.split()[-1], 1)
            at = {first.vertical: float(first.values[first.vertical].sel({first.vertical: height}, method="nearest"))}

        def sides(kind):
            own = [field.shown(kind, which) for field, which in zip(fields, records)]
            return {"": own[0]} if len(own) == 1 else {"A": own[0], "B": own[1], "B − A": own[1] - own[0]}

        for text, expected in zip(page.texts(".totals b"), sides("profile").values(), strict=True):
            self.assert_close(number(text), float(expected.sel(at)))

        figures, checks, places = page.figures(), [], []
        generator = np.random.default_rng(8)
        for figure in figures:
            names = figure["title"].split(": ")[0].split(" and ") if len(fields) == 2 else [""]
            axes = [Scale(**axis) for axis in figure["axes"]]
            shown = sides(figure["kind"])
            along = {i: self.dimension(axis, first) for i, axis in enumerate(axes)
                     if not figure["curves"] or i == (figure["kind"] == "profile")}
            arrays = [shown[name].sel({key: value for key, value in at.items() if key not in dict(along.values())})
                      for name in names]
            for axis in [axis for i, axis in enumerate(axes) if i not in along]:
                self.assertEqual(axis.unit or "1", first.data[first.values.name].units)
            points = []
            for _ in range(6):
                point, pixels = {}, [1, 1]
                for i, (name, factor) in along.items():
                    point[name] = generator.choice(arrays[0][name].values[name == "wavenumber":])
                    pixels[i] = float(np.clip(axes[i].pixel(point[name] / factor), 0, figure["size"][i] - 0.01))
                points.append((point, pixels))
            checks.append((axes, along, arrays, [point for point, _ in points]))
            places.append([pixels for _, pixels in points])

        for figure, (axes, along, arrays, points), answers in zip(figures, checks, page.point_at(places)):
            for point, (tip, colour) in zip(points, answers):
                for line, (name, factor) in zip(tip, along.values()):
                    self.assert_close(number(line.split(": ")[-1]) * factor, point[name], digits=5)
                there = [array for array in arrays if all(value in array[name] for name, value in point.items())]
                for line, array in zip(tip[len(along):], there, strict=True):
                    is_packed = figure["kind"] != "profile" and "wavenumber" not in point
                    span = float(array.max() - array.min()) * is_packed
                    self.assert_close(number(line.split(": ")[-1]), float(array.sel(point)), span)
                if figure["bar"]:
                    self.check_colour(figure, colour, arrays[0], point, axes, along)
            for path, array in zip(figure["curves"], arrays):
                self.check_curve(path, array, axes, along)
        return [figure["kind"] for figure in figures]

    def dimension(self, axis, field):
        """Its name in the file, and the factor from the page's unit to the file's."""
        word = axis.name.split()[0]
        return field.vertical if word == "Model" else DIMENSIONS.get(word, word), FACTORS.get(axis.unit or word, 1)

    def check_colour(self, figure, colour, array, point, axes, along):
        value = float(array.sel(point))
        if np.isnan(value):
            return self.assertEqual(colour, GREY)
        bar, bands = Scale(**figure["bar"]), figure["bands"]
        if figure["title"].startswith("B − A"):
            self.assertAlmostEqual(bar.pixel(0), (bands[0][1] + bands[-1][1] + bands[-1][2]) / 2, places=2)
        # The pixel's centre lies up to half a pixel from the point, on the way to its neighbours.
        near, way = array, 0
        for i, (name, factor) in along.items():
            indices = array.indexes[name].get_loc(point[name]) + np.arange(-1, 2)
            size = array[name].size
            near = near.isel({name: indices % size if name == "lon" else indices.clip(0, size - 1)})
            way += 0.51 / np.abs(np.diff(axes[i].pixel(array[name].values / factor))).min()
        slack = way * float(near.max() - near.min()) + 1e-4 * float(array.max() - array.min())
        low, high = bar.pixel(value - slack), bar.pixel(value + slack)
        if bands[0][1] < low and high < bands[-1][1] + bands[-1][2] and not (low <= bar.pixel(0) <= high):
            self.assertIn(colour, [fill for fill, left, width in bands if left <= high and low <= left + width])

    def check_curve(self, path, array, axes, along):
        (i, (name, factor)), = along.items()
        array = array.dropna(name)
        if name == "wavenumber":
            array = array[1:]
        pixels = np.array(re.findall(r"[ML](\S+) ([^ML]+)", path), float).reshape(-1, 2)
        np.testing.assert_allclose(pixels[:, i], axes[i].pixel(array[name].values / factor), atol=0.2)
        if array.size > 0 and float(array.max() - array.min()) > 1e3 * self.noise:
            np.testing.assert_allclose(pixels[:, 1 - i], axes[1 - i].pixel(array.values), atol=0.2)

    def notes(self):
        return " ".join(page.texts("#fields .note"))


ALL, LAST = slice(None), slice(-1, None)


class OneRun(ReportTest):
    def test_every_kind_of_stream_shows_xarrays_numbers(self):
        everything, flat = ["map", "section", "profile", "series"], ["map", "section", "series"]
        cases = {
            "planet": [("means", "ta", everything), ("means", "pr", flat), ("layers", "phalf", everything),
                       ("native", "ua", everything), ("native_pressures", "zg", everything),
                       ("zonal", "ua", everything[1:]), ("zonal", "ts", flat[1:]), ("peaks", "tas", flat),
                       ("spectra", "spectra_kinetic_energy", everything[1:])],
            "column": [("daily", "ta", ["history", "profile", "series"]), ("daily", "ts", ["series"])],
            "layer": [("hourly", "fluid_depth", flat)],
            "convection": [("series", "nusselt_number", ["series"]), ("fields", "temperature", everything[1:])],
            "ridge": [("fields", "x_wind", everything)],
        }
        for name, fields in cases.items():
            self.assertEqual(self.open(runs[name]), runs[name].resolve() / "report.html")
            for stream, variable, kinds in fields:
                with self.subTest(run=name, stream=stream, field=variable):
                    page.choose(stream, variable)
                    field = Field(stream_of(runs[name], stream), variable)
                    self.assertEqual(self.check_field([field], 0, [ALL]), kinds)

    def test_controls_choose_the_time_and_the_level_and_missing_values_are_left_out(self):
        self.open(runs["planet"])
        page.choose("means", "ua")
        field = Field(stream_of(runs["planet"], "means"), "ua")
        self.assertTrue(0 < field.values.sel(plev=1e5).isnull().mean() < 1)
        self.check_field([field], 1, [slice(3, None)], level=1)
        self.assertEqual(page.pick("frame", 1), "Mean of the second half, 2000-02-01 00:00 to 2000-02-01 05:00")
        page.find("input[name=log]").click()
        self.assertTrue(Scale(**page.figures()[1]["axes"][1]).is_log)
        self.check_field([field], 3, [slice(1, 2)], level=2)

        page.find("input[name=frame]").send_keys(Keys.END)
        self.assertEqual(page.texts("figcaption span")[1], "2000-02-01 04:00 to 2000-02-01 05:00")
        ActionChains(page.driver, duration=0).move_to_element_with_offset(page.find(".map .probe"), 3, -3).perform()
        longitude, latitude, value = page.find("#tip").text.split("\n")
        self.assertEqual((latitude, longitude), ("Latitude: 5°N", "Longitude: 185°E"))
        last = field.values.isel(time=-1).sel(plev=85000)
        self.assert_close(number(value.removeprefix("ua: ")), float(last.sel(lat=5, lon=185)),
                          float(last.max() - last.min()))

        page.pick("level", 0)
        self.assertEqual(page.texts(".totals b"), ["missing"])
        self.assertIn("Everywhere missing", page.texts(".map")[0])
        page.driver.set_window_size(500, 900)
        self.addCleanup(page.driver.set_window_size, 1400, 1000)
        self.assertTrue(page.driver.execute_async_script(
            "requestAnimationFrame(() => arguments[0](document.querySelector('figure svg').clientWidth < 500))"))

    def test_tables_and_wiring_are_the_runs_own(self):
        self.open(runs["planet"])
        summary = summary_of(runs["planet"])
        rain = Field(stream_of(runs["planet"], "means"), "pr")
        for period, records in enumerate([ALL, slice(3, None), LAST]):
            page.pick("period", period)
            row, = [row for row in page.table("#means") if row[0] == "pr [kg m⁻² s⁻¹]"]
            self.assert_close(number(row[1]), float(rain.total(rain.mean(records))))

        lines = summary["budgets"]["energy"]["components"]
        expected = []
        for name, line in lines.items():
            expected.append((name, line["change"]))
            if line["fluxes"]:
                expected += [*line["fluxes"].items(), ("residual", line["residual"])]
        expected += [(name, sum(line[key] for line in lines.values()))
                     for name, key in (("All components", "change"), ("residual", "residual"))]
        for row, (name, value) in zip(page.table("[data-budget=energy]"), expected, strict=True):
            self.assertEqual(row[0], name)
            self.assert_close(number(row[1]), value, digits=4)

        timers = {row[0]: number(row[1]) for row in page.table("#timers")}
        for name, seconds in (summary["timers"] | {"Whole step": summary["seconds"]}).items():
            self.assert_close(timers.pop(name), 1000 * seconds / 22, digits=3)
        self.assertEqual(timers, {})

        graph = subprocess.check_output([FERREL, "check", folder / "planet.yaml", "--graph"], text=True)
        self.assertEqual(page.texts(".node text:first-of-type"), re.findall(r'label="\d+\. (\w+)', graph))
        page.find(".node:nth-child(2 of .node)").click()
        self.assertEqual(len(page.texts(".link.chosen")), len(re.findall(r"c1 -> |-> c1 ", graph)))
        self.assertEqual(page.texts(".wiring h3"), ["radiation"])
        self.assertIn("surface_temperature [K]", page.texts(".wiring td"))

    def test_a_long_run_makes_a_small_page_whose_means_use_every_record(self):
        fine = {"name": "fine", "fields": ["fluid_depth", "ua", "va"], "every": "1 h", "grid": "1 deg"}
        long = run("fine", with_streams("layer", fine, duration="2 d"))
        self.assertGreater((long / "fine.nc").stat().st_size, 35e6)
        self.assertLess(self.open(long).stat().st_size, 9e6)
        page.choose("fine", "ua")
        self.assertRegex(self.notes(), r"keeps \d+ of 48 records")
        self.check_field([Field(stream_of(long, "fine"), "ua")], 0, [ALL])

        long = run("many", with_streams("column", {"name": "many", "fields": ["ts"], "every": "1 h"}, duration="90 d"))
        self.open(long)
        field = Field(stream_of(long, "many").coarsen(time=3).mean(), "ts")
        self.assertEqual(page.texts("figcaption span"), ["means of 3 records"])
        self.check_field([field], 0, [ALL])

    def test_a_wide_box_is_drawn_in_groups_of_points(self):
        wide = run("wide", EXPERIMENTS["convection"], "--set", "flow.x_modes=1024", "--set", "dt=0.001s",
                   "--set", "fields.every=0.001s", "--duration", "0.001s")
        self.open(wide)
        self.assertIn("means over neighbouring points", self.notes())
        self.check_field([Field(stream_of(wide, "fields").coarsen(x=2).mean(), "temperature")], 0, [ALL], level=5)

    def test_a_run_in_progress_killed_or_resumed_shows_what_it_has_saved(self):
        experiment = with_streams("column", {"name": "out", "fields": ["ts"], "every": "6 h", "statistic": "mean"},
                                  duration="100 years", checkpoint={"every": "1 d"})
        path = folder / "killed"
        with subprocess.Popen(every_stream.command_for(FERREL, path, experiment), stdout=subprocess.DEVNULL) as job:
            try:
                while len(list(path.glob("segments/out/*.nc"))) < 2 and job.poll() is None:
                    time.sleep(0.002)
                job.send_signal(signal.SIGSTOP)
                in_progress = report(path).read_text()
            finally:
                job.kill()
        self.assertEqual(self.open(path).read_text(), in_progress)
        self.assertIn("unfinished", page.texts(".warning")[0])
        self.assertIn("up to the last checkpoint", self.notes())
        saved = stream_of(path, "out")
        self.check_field([Field(saved, "ts")], 0, [ALL])

        run("killed", experiment, "--resume", "--duration", f"{saved.time.size // 4 + 2} d")
        self.open(path)
        self.assertEqual(page.texts(".warning") + page.texts("#fields .note"), [])
        self.check_field([Field(stream_of(path, "out"), "ts")], -1, [LAST])

    def test_a_run_that_failed_or_lacks_files_says_so(self):
        experiment = with_streams("column")
        experiment["components"][0] |= {"sunlight": "global_mean"}
        experiment["components"][2] |= {"depth": "0.1 mm"}
        self.open(run("failed", experiment, status=1))
        self.assertRegex(page.texts(".warning")[0], r"unfinished: \w+_temperature is")
        self.assertEqual(self.notes(), "There is no output stream.")

        damaged = shutil.copytree(runs["convection"], folder / "damaged")
        (damaged / "fields.nc").write_bytes((damaged / "fields.nc").read_bytes()[:2000])
        (damaged / "wiring.json").unlink()
        self.open(damaged)
        self.assertIn("fields.nc is left out", self.notes())
        self.assertEqual(page.texts(".streams button"), ["kinetic_energy", "nusselt_number"])
        self.open(damaged, runs["convection"])
        self.assertIn("no wiring.json", page.texts("#wiring")[0])
        (damaged / "summary.json").write_text("{")
        self.assertIn("summary.json is damaged", report(damaged, status=2))

    def test_names_stay_text(self):
        name = """</script><!--<script>"'&amp; ../../{{data}}<img src=x onerror="document.title=1">"""
        stream, component = """<b onclick="x">'ü&lt;""", "constructor"
        experiment = with_streams("column", {"name": stream, "fields": ["ts"], "every": "1 d"})
        experiment["components"][0]["name"] = component
        odd = run("<i>a \"b\" 'c' #?%41", experiment)
        # `ferrel run` refuses a '/' in a name, but a folder may come from anywhere.
        pinned = yaml.safe_load((odd / "experiment.yaml").read_text()) | {"name": name}
        pinned["output"].append({"name": "../layer/hourly"})
        (odd / "experiment.yaml").write_text(yaml.safe_dump(pinned))
        self.assertEqual(self.open(odd, runs["column"]), odd.resolve() / "comparison.html")
        self.assertEqual(page.driver.title, f"{odd.name} and column · Ferrel")
        self.assertIn(name, page.texts("header p")[0])
        self.assertEqual(page.texts(".streams h3"), [stream, "daily"])
        self.assertIn(stream, page.texts(".node text"))
        self.assertEqual([row[2] for row in page.table("#timers") if row[0] == component], [""])
        self.assertEqual(page.texts("pre")[0], (odd / "experiment.yaml").read_text())
        self.assertEqual(len(page.texts("script")), 2)
        self.assertEqual(page.texts("img, [onclick], h1 *"), [])
        self.assertEqual(page.driver.execute_script("return performance.getEntriesByType('resource').length"), 0)

    def test_bad_arguments_are_refused_and_overwrite_removes_a_stale_page(self):
        self.assertIn("there is no folder", report(runs["column"], folder / "absent", status=2))
        self.assertIn("Name one inside it", report(folder, status=2))
        self.assertIn("ends in .html", report(runs["column"], "--output", runs["column"] / "daily.nc", status=2))
        self.assertIn("does not exist", report(runs["column"], "--output", folder / "absent/a.html", status=2))
        self.assertEqual(report(runs["column"], "--output", folder / "a.html"), folder.resolve() / "a.html")
        path = report(runs["layer"])
        run("layer", EXPERIMENTS["layer"], "--overwrite")
        self.assertFalse(path.exists())


class TwoRuns(ReportTest):
    def test_differences_cover_the_records_levels_and_cells_that_both_have(self):
        mean = {"every": "2 h", "statistic": "mean"}
        other = run("other", with_streams(
            "planet", mean | {"name": "means", "fields": ["ta", "ts", "prw"], "grid": "30 deg", "levels": "plev19"},
            {"name": "native", "fields": ["ua", "ps"], "every": "3 h"}, mean | {"name": "extra", "fields": ["ts"]},
            duration="8 h", resolution="2500 km", levels=6), "--set", "surface.depth=2m")
        self.open(runs["planet"], other)
        self.assertIn("surface.depth: 1 -> 2", " ".join(page.texts("#changes li")).replace(" m", ""))
        for name in ("ts", "ta"):
            page.choose("means", name)
            a, b = (stream_of(path, "means").sel(plev=[1e5, 85000, 50000]) for path in (runs["planet"], other))
            kinds = self.check_field([Field(a, name, coarsening=3), Field(b, name)], 0, [slice(4), ALL])
            self.assertEqual(kinds.count("map"), 3)
        for text in ("4 of A's 6 and B's 4", "Only the pressure levels that both", "The grids differ"):
            self.assertIn(text, self.notes())
        page.choose("native", "ps")
        self.check_field([Field(stream_of(path, "native"), "ps") for path in (runs["planet"], other)], -1,
                         [slice(1, 2), LAST])
        for stream, button, note in [("means", "prw (B)", "Only B has"), ("extra", "ts (B)", "Only B has"),
                                     ("means", "pr (A)", "Only A has"), ("native", "ua (B)", "different levels")]:
            page.choose(stream, button)
            self.assertIn(note, self.notes())

    def test_budgets_are_subtracted_only_over_the_same_time(self):
        for duration in ("8h", "11h"):
            other = run(duration, EXPERIMENTS["planet"], "--set", "surface.depth=2m", "--duration", duration)
            self.open(runs["planet"], other)
            a, b = (summary_of(path)["budgets"]["energy"]["components"]["surface"]["change"]
                    for path in (runs["planet"], other))
            row, = page.table("[data-budget=energy]")[-5:-4]
            self.assert_close(number(row[1]), a, digits=4)
            self.assert_close(number(row[2]), b, digits=4)
            if duration == "11h":
                self.assert_close(number(row[3]), b - a, digits=4)
            else:
                self.assertEqual(row[3], "")
                self.assertIn("05:00 in A, and from 2000-01-31 18:00 to 2000-02-01 02:00 in B",
                              page.texts("#budgets .note")[0])

    def test_fine_columns_are_averaged_into_the_other_runs_cells(self):
        fine = run("columns", EXPERIMENTS["layer"], "--set", "hourly.grid=native", "--set", "resolution=200km",
                   "--duration", "1h")
        self.open(runs["layer"], fine)
        data = stream_of(fine, "hourly").isel(time=0)
        lat, lon = (np.minimum(angle.values * 12 / 180, last).astype(int)
                    for angle, last in ((data.lat + 90, 11), (data.lon, 23)))
        sums, areas = (np.bincount(24 * lat + lon, weights).reshape(12, 24)
                       for weights in (data.cell_area * data.fluid_depth, data.cell_area))
        coarse = stream_of(runs["layer"], "hourly").fluid_depth[0]
        difference = sums / areas - coarse.values
        figures = page.figures()
        width, height = figures[2]["size"]
        cells = [(row, column) for row in range(12) for column in range(0, 24, 5)]
        pixels = [[width * (column + 0.5) / 24, height * (11.5 - row) / 12] for row, column in cells]
        tips = page.point_at([pixels if figure is figures[2] else [] for figure in figures])[2]
        for cell, (tip, _) in zip(cells, tips, strict=True):
            self.assert_close(number(tip[2].split(": ")[1]), difference[cell], np.ptp(difference))

    def test_records_are_paired_by_date_or_else_each_run_has_its_own_times(self):
        a = Field(stream_of(runs["column"], "daily"), "ta")
        later = run("later", EXPERIMENTS["column"] | {"start": "2000-01-03"})
        self.open(runs["column"], later)
        data = stream_of(later, "daily")
        self.check_field([a, Field(data.assign_coords(time=data.time + 2), "ta")], 0, [slice(2, 4), slice(2)])

        slower = run("slower", EXPERIMENTS["column"], "--set", "daily.every=2d", "--set", "surface.depth=3m")
        self.open(runs["column"], slower)
        self.assertIn("No record of A covers the same time", self.notes())
        self.check_field([a, Field(stream_of(slower, "daily"), "ta")], -1, [LAST, LAST])

    def test_a_run_does_not_differ_from_itself_and_unlike_boxes_are_not_subtracted(self):
        self.open(runs["layer"], runs["layer"])
        self.assertEqual(page.texts(".totals b")[2], "0 m")
        self.assertIn("Everywhere 0 m", page.texts(".map")[2])
        self.assertIn("The two experiments are the same.", page.texts("header")[0])

        wider = run("wider", EXPERIMENTS["convection"], "--set", "flow.x_modes=24")
        self.open(runs["convection"], wider)
        page.choose("fields", "temperature")
        self.assertIn("only totals over them are subtracted", self.notes())
        fields = [Field(stream_of(path, "fields"), "temperature") for path in (runs["convection"], wider)]
        self.assertEqual(self.check_field(fields, 0, [ALL, ALL], level=5).count("section"), 2)


if __name__ == "__main__":
    unittest.main()
