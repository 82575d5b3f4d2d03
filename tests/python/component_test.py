"""Components that are Python classes."""

import gc
import json
import random
import traceback
from pathlib import Path

import numpy as np
import pytest

import ferrel
from support import MEMORY, column, component, planet, saved


class SteadyHeating(ferrel.Component):
    def declare(self, d):
        self.rate = d.option("rate", "K s-1", default="1 K d-1", within=(0, 1))
        self.heating = d.tendency_of("air_temperature", "K s-1", "centres")
        self.calls = d.state("calls", "global", dtype=np.int64)

    def run(self, step):
        self.heating[:] = self.rate
        self.calls += 1


@pytest.mark.parametrize("device", ["cpu", "checked"])
def test_a_held_tendency_warms_by_rate_times_time(device):
    model = ferrel.Model(column({"type": SteadyHeating, "rate": "0.5 K h-1", "every": "3 h"}), precision="f64",
                         device=device)
    before = model["ta"].to_host()
    model.step("12 h")
    np.testing.assert_allclose(model["ta"].to_host() - before, 6, rtol=1e-12)
    assert model["steady_heating.calls"].to_host() == [4]


def test_a_file_can_name_a_class_that_the_script_gives():
    file = saved(column({"type": "steady_heating"}))
    assert "steady_heating.calls" in ferrel.Model(file, types=[SteadyHeating]).fields
    with pytest.raises(ferrel.InputError, match="steady_heating"):
        ferrel.Model(file)


def test_an_update_forces_the_core_as_a_tendency_does():
    def declare(self, d):
        self.temperature = d.updates("air_temperature", "K", "centres")

    def run(self, step):
        self.temperature += step.seconds / 86400

    models = [ferrel.Model(planet(*extra), precision="f64")
              for extra in ([{"type": component(declare, run)}], [{"type": SteadyHeating}], [])]
    for model in models:
        model.step(6)
    np.testing.assert_allclose(models[0]["ta"], models[1]["ta"], rtol=1e-12)
    assert np.mean(models[0]["ta"] - models[2]["ta"]) == pytest.approx(0.25, rel=0.05)


def test_state_restarts_exactly_from_any_step():
    chance = random.Random(1)
    for case in range(6):
        entry = {"type": "memory", "timescale": "5 h", "every": f"{chance.choice([1, 2, 3])} h"}
        entry |= [{}, {"lag": entry["every"]}, {"resolution": "5000 km"}][case % 3]
        experiment, stop = planet(entry, plugins=[MEMORY]), chance.randrange(1, 9)
        whole = ferrel.Model(experiment, precision=chance.choice(["f32", "f64"]))
        whole.step(stop)
        whole.checkpoint("state.h5")
        resumed = ferrel.Model(experiment, restart="state.h5")
        for model in (whole, resumed):
            model.step(10 - stop)
        assert np.any(whole["memory.held_tendency_of_air_temperature"].values)
        assert resumed.state_hash() == whole.state_hash(), entry


def test_options_surroundings_and_steps_arrive():
    seen = []

    def declare(self, d):
        seen.append((d.name, d.seed, d.planet.gravity, d.planet.surface_pressure, d.grid.columns, d.grid.levels,
                     d.integer("count", default=3), d.flag("on", default=False), d.text("mode", choices=["a", "b"]),
                     d.option("depth", "m"), d.file("weights")))
        d.default_period(7200)

    methods = {name: lambda self, step, name=name: seen.append((name, step.begin, step.seconds, step.day, step.ranks))
               for name in ("initialize", "cold_start", "run", "run_between", "settle", "finalize")}
    Path("beside").mkdir()
    Path("beside/net.npz").touch()
    entry = {"type": "probe", "name": "mine", "on": True, "mode": "b", "depth": "2 km", "weights": "net.npz"}
    experiment = column(entry, seed=7, start="2000-01-01 23:00", planet={"gravity": 3.7, "surface_pressure": 590})
    with ferrel.Model(saved(experiment, "beside/it.yaml"), types=[component(declare, **methods)]) as model:
        model.step(2)
        model.checkpoint("state.h5")
    weights = Path("beside/net.npz").resolve()
    assert seen == [("mine", 7, 3.7, 590, 1, 4, 3, True, "b", 2000, weights), ("initialize", 0, 7200, 1, 1),
                    ("cold_start", 0, 7200, 1, 1), ("run", 0, 7200, 1, 1), ("run_between", 3600, 3600, 2, 1),
                    ("settle", 7200, 7200, 2, 1), ("finalize", 7200, 7200, 2, 1)]
    assert model.experiment["components"][-1]["weights"] == str(weights)


def test_imports_are_converted_averaged_or_defaulted():
    def declare_clock(self, d):
        self.hours = d.owns("hours", "h")

    def declare(self, d):
        self.inputs = d.imports("hours", "min", time_mean=True), d.imports("absent", "1", default=7)
        self.sum = d.owns("sum", "1")
        d.runs_at_end_of_period()

    clock = component(declare_clock, lambda self, step: self.hours.values.fill(step.steps), type_name="clock")
    adder = component(declare, lambda self, step: np.add(*self.inputs, out=self.sum))
    model = ferrel.Model(column({"type": clock}, {"type": adder, "every": "4 h"}))
    model.step(4)
    assert model["sum"][0] == (0 + 1 + 2 + 3) / 4 * 60 + 7


def test_a_field_of_one_value_is_a_number_and_a_truth():
    seen = []

    def declare(self, d):
        self.count, self.profile = d.state("count", "global"), d.state("profile", "centres")

    def run(self, step):
        seen.append((bool(self.count), float(self.count)))
        self.count += 1
        with pytest.raises(ValueError, match="ambiguous"):
            bool(self.profile)

    ferrel.Model(column({"type": component(declare, run)})).step(2)
    assert seen == [(False, 0), (True, 1)]


def test_a_declared_flux_closes_the_budget():
    def declare(self, d):
        self.heating = d.tendency_of("air_temperature", "W m-2", "centres")
        self.flux = d.state("flux")
        d.budget_flux("energy", "lamp", self.flux)

    def run(self, step):
        self.heating[:], self.flux[:] = 5, 20

    folder = ferrel.run(column({"type": component(declare, run)}), precision="f64")
    line = json.loads((folder / "summary.json").read_text())["budgets"]["energy"]["components"]["probe"]
    assert line["change"] == pytest.approx(20) and line["residual"] == pytest.approx(0, abs=1e-6)


def test_an_exception_keeps_its_traceback_and_stops_the_model():
    def run(self, step):
        return 1 / (2 - step.steps)

    model = ferrel.Model(column({"type": component(run=run)}))
    with pytest.raises(ferrel.RunError, match="probe.* in run at 2000-01-01 02:00: ZeroDivisionError[^\n]*$") as caught:
        model.step(5)
    assert traceback.extract_tb(caught.value.__cause__.__traceback__)[-1].line == "return 1 / (2 - step.steps)"
    for call in (model.step, lambda: model.checkpoint("state.h5")):
        with pytest.raises(ferrel.RunError, match="failed in a step"):
            call()


def declare_two(self, d):
    self.d, self.temperature = d, d.imports("air_temperature", "K", "centres")
    self.mine = d.owns("mine", "1", within=(0, 1))


@pytest.mark.parametrize("run, message", [
    (lambda self, step: self.temperature.__iadd__(1), "air_temperature is read-only"),
    (lambda self, step: setattr(self, "mine", self.mine + 1), r"Write self.mine\[:\] ="),
    (lambda self, step: self.d.state("late"), "only in `declare`"),
    (lambda self, step: self.mine.values.fill(np.nan), "mine is NaN after probe"),
    (lambda self, step: self.mine.values.fill(2), "mine is 2"),
])
def test_mistakes_in_a_run_are_named(run, message):
    with pytest.raises(ferrel.RunError, match=message):
        ferrel.Model(column({"type": component(declare_two, run)})).step()


@pytest.mark.parametrize("kind, message", [
    (component(lambda self, d: d.imports("air_temperature", "m", "centres")), "does not convert"),
    (component(lambda self, d: d.imports("air_temperature", "K", "centers")), "one of none, centres, faces, global"),
    (component(lambda self, d: d.state("x", dtype=complex)), "dtype of x"),
    (component(lambda self, d: d.state("x")[:]), "no memory in `declare`"),
    (component(lambda self, d: d.option("every")), "cannot name an option"),
    (component(lambda self, d: d.option("depth", "m")), "depth"),
    (component(role="dynamics"), "neither radiation nor surface"),
    (component(role="surface"), "must write surface_temperature"),
    (component(type_name="a b"), "cannot have the type"),
    (component()(), "not an instance"),
    (type("Idle", (ferrel.Component,), {}), "needs the method declare and the method run"),
])
def test_mistakes_in_a_class_are_named(kind, message):
    with pytest.raises(ferrel.InputError, match=message):
        ferrel.Model(column({"type": kind}))


def test_memory_that_a_restart_would_lose_draws_a_warning():
    model = ferrel.Model(column({"type": component(run=lambda self, step: setattr(self, "count", step.steps))}))
    with pytest.warns(RuntimeWarning, match="self.count .* a restart would lose it"):
        model.step()


@pytest.mark.parametrize("device", ["cpu", "checked"])
def test_a_kept_view_outlives_the_component(device):
    kept, ended = [], []

    def run(self, step):
        self.mine[:] = 0.5
        kept.append(np.from_dlpack(self.mine))

    kind = component(declare_two, run, uses_gpu=True, __del__=lambda self: ended.append(True))
    ferrel.Model(planet({"type": kind}), device=device).step()
    gc.collect()
    ferrel.Model(planet(), device=device)
    assert ended and kept[0].tolist() == [0.5] * 218
