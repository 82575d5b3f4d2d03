"""A component in Python:  ferrel run EXPERIMENT, with `plugins: [memory.py]` and `- type: memory` in it."""

import math

import ferrel


class Memory(ferrel.Component):
    """Relaxes the air towards a running mean of its own temperature."""

    def declare(self, d: ferrel.Declarations) -> None:
        self.timescale = d.option("timescale", "s", default="2 d", positive=True, help="Of the mean and the approach")
        self.temperature = d.imports("air_temperature", "K", "centres")
        self.mass = d.imports("dry_air_mass", "kg m-2", "centres")
        self.heating = d.tendency_of("air_temperature", "W m-2", "centres")
        self.mean = d.state("mean", "centres", dtype="float64")
        self.total = d.state("total")
        d.budget_flux("energy", "relaxation", self.total)
        self.heat_capacity = d.planet.heat_capacity

    def cold_start(self, step: ferrel.Step) -> None:
        self.mean[:] = self.temperature

    def run(self, step: ferrel.Step) -> None:
        self.mean += -math.expm1(-step.seconds / self.timescale) * (self.temperature - self.mean)
        self.heating[:] = self.mass * self.heat_capacity * (self.mean - self.temperature) / self.timescale
        self.total[:] = sum(self.heating.values)  # NumPy's own sum picks its order by the count of columns
