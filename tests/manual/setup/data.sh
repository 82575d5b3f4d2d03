# shellcheck shell=bash
cp "$FERREL_TEST_DATA/observed/era5_tl31_19590102T00.nc" era5.nc
cp "$FERREL_TEST_DATA/observed/ozone_1990.nc" ozone.nc
python3 - <<'PYTHON'
import netCDF4

with netCDF4.Dataset("heating.nc", "w") as heating, netCDF4.Dataset("co2_by_year.nc", "w") as co2:
    for file, name, units, values in [(heating, "lat", "degrees_north", [-60, 0, 60]), (heating, "q", "K/day", [0, 1, 0]),
                                      (co2, "year", "year", [1999, 2000, 2001]), (co2, "co2", "ppm", [368, 369, 371])]:
        if not file.dimensions:
            file.createDimension(name, 3)
        file.createVariable(name, "f8", tuple(file.dimensions)).units = units
        file[name][:] = values
PYTHON
