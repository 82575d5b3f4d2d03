# shellcheck shell=bash
cp "$FERREL_TEST_DATA/observed/era5_tl31_19590102T00.nc" era5.nc
