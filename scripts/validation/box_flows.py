"""Steady convection rolls, and the Taylor-Green vortex at a Reynolds number of 1600."""

from collections.abc import Iterator

import numpy
from common import Check, Session

# From an independent solver.
NUSSELT = {2000: 1.212037, 4500: 2.025985, 10_000: 2.648664, 100_000: 4.994322}  # Pr 1, no slip, period 2
PEAK, PEAK_TIME, LATE_ENERGY = 0.01286, 8.97, 0.08640  # on 512^3 points; the energy is that at t = 9
MODES = (48, 64, 96, 128)


def series_only(*fields: str, every: str) -> dict[str, object]:
    return {"dt": every, "output": f"[{{name: series, fields: [{', '.join(fields)}], every: {every}}}]"}


def rolls(session: Session) -> Iterator[Check]:
    layer = {"flow.aspect": 2, "flow.x_modes": 96, "flow.z_modes": 48, "flow.noise": 0, "flow.rolls": 0.1}
    for rayleigh, expected in NUSSELT.items():
        settings = layer | {"flow.rayleigh": rayleigh} | series_only("nusselt_number", every="25 s")
        run = session.run(f"rolls-{rayleigh}", "rayleigh-benard", settings, precision="f64", duration="500s")
        error = abs(float(run.stream("series").nusselt_number[-1]) - expected)
        yield Check(f"Nusselt number at Ra {rayleigh}, less {expected}", error, high=1e-6, source="steady rolls")


def vortex(session: Session) -> Iterator[Check]:
    """The flow is not resolved by these modes, so only the finest is held to the reference, and loosely."""
    with session.figure("taylor-green") as (axes,):
        for modes in MODES:
            settings = {"flow.reynolds": 1600, "flow.modes": modes, "flow.scheme": "sbdf3", "flow.courant": 0.25}
            settings |= series_only("kinetic_energy", "dissipation", every="0.1 s")
            series = session.run(f"taylor-green-{modes}", "taylor-green", settings, duration="10s").stream("series")
            time, energy, dissipation = series.time.values, series.kinetic_energy.values, series.dissipation.values
            axes.plot(time, dissipation, label=f"{modes} modes")

            lost = float(series.dissipation.integrate("time"))
            yield Check(f"energy lost over dissipated, less 1, {modes} modes", (energy[0] - energy[-1]) / lost - 1,
                        low=-0.01, high=0.01, source="energy balance")
            for name, measured, expected in (("peak dissipation", dissipation.max(), PEAK),
                                             ("time of the peak", time[dissipation.argmax()], PEAK_TIME),
                                             ("energy at t = 9", numpy.interp(9, time, energy), LATE_ENERGY)):
                slack = 0.1 * expected if modes == MODES[-1] else numpy.inf
                yield Check(f"{name}, {modes} modes", float(measured), low=expected - slack, high=expected + slack,
                            source=f"{expected} on 512^3")
        axes.plot(PEAK_TIME, PEAK, "k+", label="peak on 512³ points")
        axes.set(xlabel="Time", ylabel="Dissipation")
        axes.legend()


def validate(session: Session) -> Iterator[Check]:
    yield from rolls(session)
    yield from vortex(session)
