"""Building, stepping and looking at a model."""

import ast
import ctypes
import datetime
import gc
import math
import os
import signal
from pathlib import Path

import numpy as np
import pytest
import xarray

import ferrel
from support import PROGRAM, column, component, hash_of, planet, saved, start


@pytest.mark.parametrize("core", ["spectral_element", "spectral_transform"])
def test_a_dict_a_file_and_a_run_give_the_bits_of_the_program(core):
    experiment = planet()
    experiment["components"][0]["type"] = core
    start(PROGRAM, "run", saved(experiment), "--output", "program")
    for source in (experiment, Path("experiment.yaml")):
        model = ferrel.Model(source)
        while not model.finished:
            model.step()
        assert model.state_hash() == hash_of("program")
    assert hash_of(ferrel.run(experiment, set={"name": "mine"})) == hash_of("program")
    assert {"experiment.yaml", "checkpoints", "ferrel.log"} <= set(os.listdir("runs/mine"))


def test_a_shipped_experiment_takes_settings_and_writes_nothing():
    model = ferrel.Model("held-suarez", set={"resolution": "2500 km", "levels": np.int64(5), "planet": {"radius": 6e6}},
                         duration=datetime.timedelta(hours=6), precision="f64")
    model.step("6 h")
    assert model.finished and model.date == "2000-01-01 06:00" and model.steps * model.dt == 6 * 3600
    assert model["ta"].shape == (5, model.grid.columns) and model["ta"].dtype == np.float64
    assert model.grid.area.sum() == pytest.approx(4 * math.pi * 6e6**2, rel=1e-9)
    assert os.listdir() == []


def test_a_dict_can_extend_and_its_resolved_form_runs_again():
    first = ferrel.Model({"extend": "held-suarez", "resolution": "2500 km", "levels": 5})
    again = ferrel.Model(first.experiment)
    for model in (first, again):
        model.step(2)
    assert first.state_hash() == again.state_hash()


@pytest.mark.parametrize("experiment, keywords, message", [
    (planet({"type": "slab_ocean", "dept": 5}), {}, r"experiment\['components'\]\[2\]\['dept'\].*Did you mean 'depth'"),
    (planet(seed=None), {}, "'seed' has no value"),
    (planet(seed={1}), {}, "cannot hold {1}"),
    ("held-suares", {}, "Did you mean 'held-suarez'"),
    (planet(), {"precision": "f16"}, "f32"),
    (planet(), {"restart": "absent.h5"}, "absent.h5"),
    (planet(), {"types": [dict]}, "no subclass of ferrel.Component"),
])
def test_bad_input_is_named(experiment, keywords, message):
    with pytest.raises(ferrel.InputError, match=message):
        ferrel.Model(experiment, **keywords)


def test_messages_name_keywords_and_not_flags():
    ferrel.run(column({"type": "slab_ocean"}, {"type": "gray"}, {"type": "boundary_layer"}), output="my--output")
    for keywords, words in [({"set": {"levles": 3}}, "set['levles']: the experiment has no option"),
                            ({"duration": "10"}, "`duration`: "), ({"threads": 0}, "`threads`: "),
                            ({"resume": True, "restart": "a.h5"}, "`resume=True` goes on"),
                            ({"output": "my--output"}, "my--output holds another run. Choose a new folder with "
                                                       "`output`, go on with `resume=True`, or add `overwrite=True`.")]:
        with pytest.raises(ferrel.InputError) as caught:
            ferrel.run(planet(), **keywords)
        assert words in str(caught.value) and " --" not in f" {caught.value}"
    with pytest.warns(UserWarning, match=r"set\['radiation.type'\]: dropped"):
        ferrel.Model({"extend": "column", "components": [{"type": "rrtmgp", "tables": "reduced"}]},
                     set={"radiation.type": "gray"})
    with pytest.raises(ferrel.RunError, match="my tool lacks --output"):
        ferrel.run(column({"type": component(run=lambda self, step: int("my tool lacks --output"))}))


def test_a_bad_request_leaves_the_model_as_it_was():
    model = ferrel.Model(planet())
    for length, message in [(25, "leaves 24"), (-1, "-1 steps"), ("90 min", "whole number of steps of 1 h")]:
        with pytest.raises(ferrel.InputError, match=message):
            model.step(length)
    with pytest.raises(ferrel.InputError, match="Did you mean 'air_temperature'"):
        model["air_temperatur"]
    assert "ta" in model and "hus" not in model
    with pytest.raises(ferrel.InputError, match="Only output streams derive"):
        model["hus"]
    with pytest.raises(ferrel.RunError, match="absent"):
        model.checkpoint("absent/state.h5")
    model.step(24)
    assert model.finished


def test_views_follow_the_model_and_outlive_it():
    model = ferrel.Model(planet())
    views = [model["ua"].values, np.asarray(model["ua"]), np.from_dlpack(model["ua"])]
    model.step(3)
    expected = model["ua"].to_host()
    assert expected.shape == (6, 218) and expected.any()
    assert len({view.ctypes.data for view in views}) == 1
    del model
    while views:
        gc.collect()
        ferrel.Model(planet())  # which would take any memory that was given back
        np.testing.assert_array_equal(views.pop(), expected)


def test_a_field_computes_as_its_values_do():
    field = ferrel.Model(planet(initial="baroclinic_wave"))["ta"]
    for compute in (np.mean, np.sqrt, len, lambda x: x.min(0), lambda x: x.max(), lambda x: x.sum(axis=1),
                    lambda x: 2 * x - x[0], lambda x: np.ones(6) @ x, lambda x: np.asarray(x, float)):
        np.testing.assert_array_equal(compute(field), compute(field.values), strict=True)


def test_a_models_fields_are_read_only():
    field = ferrel.Model(planet())["ta"]
    for change in (lambda: field.__setitem__(0, 1), lambda: field.__iadd__(1), lambda: field.values.fill(1),
                   lambda: field.values.setflags(write=True)):
        with pytest.raises(ValueError):
            change()
    assert field.to_host().flags.writeable and np.array(field).flags.writeable


def test_dlpack_follows_the_array_api():
    field = ferrel.Model(planet())["ta"]
    assert field.__dlpack_device__() == (1, 0)
    padded = np.from_dlpack(field.padded)
    assert padded.shape == (6, 224) and padded.flags.c_contiguous and padded.ctypes.data == field.values.ctypes.data

    # DLManagedTensorVersioned: two 32-bit version numbers, two pointers, the flags, and then the tensor's data.
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi))
    capsule = field.__dlpack__(max_version=(1, 2), stream=None, dl_device=(1, 0), copy=False)
    words = (ctypes.c_uint64 * 5).from_address(pointer_of(capsule, b"dltensor_versioned"))
    assert (words[0], words[3], words[4]) == (1, 1, field.values.ctypes.data)
    copy = field.__dlpack__(copy=True)
    assert ctypes.c_uint64.from_address(pointer_of(copy, b"dltensor")).value != field.values.ctypes.data
    with pytest.raises(ValueError):
        field.__dlpack__(stream=1)
    with pytest.raises(BufferError):
        field.__dlpack__(dl_device=(2, 0))


def test_memory_that_the_host_cannot_read_is_refused_and_can_be_copied():
    checked, cpu = (ferrel.Model(planet(), device=device)["ta"] for device in ("checked", "cpu"))
    for look in (np.asarray, np.from_dlpack):
        with pytest.raises(BufferError, match="is on checked"):
            look(checked)
    np.testing.assert_allclose(checked.to_host(), cpu, rtol=1e-6)


def test_a_checkpoint_resumes_exactly_in_its_own_precision():
    whole = ferrel.Model(planet(), precision="f64")
    whole.step(3)
    whole.checkpoint(Path("a b.h5"))
    whole.step(4)
    resumed = ferrel.Model(planet(), restart="a b.h5")
    assert resumed.date == "2000-01-01 03:00"
    resumed.step(4)
    assert resumed.state_hash() == whole.state_hash()


def test_a_with_completes_the_streams_even_if_the_script_fails():
    stream = {"name": "hourly", "fields": ["ta"], "every": "1 h"}
    with pytest.raises(KeyboardInterrupt), ferrel.Model(column(output=[stream]), output="out") as model:
        model.step(2)
        model.checkpoint("state.h5")
        model.step(3)
        raise KeyboardInterrupt
    assert os.listdir("out") == ["hourly.nc"] and xarray.load_dataset("out/hourly.nc").time.size == 5


def pressing_ctrl_c(at_step):
    def run(self, step):
        if step.steps == at_step:
            signal.raise_signal(signal.SIGINT)
    return {"type": component(run=run)}


def test_ctrl_c_stops_a_model_between_two_steps():
    model, unbroken = ferrel.Model(planet(pressing_ctrl_c(2))), ferrel.Model(planet(pressing_ctrl_c(None)))
    with pytest.raises(KeyboardInterrupt):
        model.step(10)
    assert model.steps == 3
    model.step(7)
    unbroken.step(10)
    assert model.state_hash() == unbroken.state_hash()


def test_ctrl_c_stops_a_run_with_a_checkpoint():
    with pytest.raises(KeyboardInterrupt):
        ferrel.run(planet(pressing_ctrl_c(2)), output="broken")
    assert len(os.listdir("broken/checkpoints")) == 1
    with pytest.raises(KeyboardInterrupt):  # Python has its handler back
        signal.raise_signal(signal.SIGINT)
    ferrel.run(planet(pressing_ctrl_c(2)), output="broken", resume=True)
    assert hash_of("broken") == hash_of(ferrel.run(planet(pressing_ctrl_c(None))))


def test_the_experiments_warnings_are_pythons():
    with pytest.warns(UserWarning, match="dropped 'long_steps"):
        ferrel.Model(column({"type": "held_suarez", "long_steps": True}), set={"held_suarez.type": component()})


def test_the_stubs_name_all_of_the_module():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    stubs = ast.parse(Path(ferrel.__file__).with_name("_core.pyi").read_text()).body
    assert {node.name for node in stubs if hasattr(node, "name")} | {"version"} == public(vars(ferrel._core))
    for node in stubs:
        if isinstance(node, ast.ClassDef):
            assert public(getattr(member, "name", "_") for member in node.body) == public(
                vars(getattr(ferrel._core, node.name)))
    assert all(getattr(ferrel, name) for name in ferrel.__all__)
