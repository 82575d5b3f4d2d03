# shellcheck shell=bash
cp "$FERREL_TEST_DATA/observed/era5_tl31_19590102T00.nc" era5.nc
ncrename -v temperature,TMP -v level,lev era5.nc analysis.nc
ncap2 -O -s 'TMP -= 273.15f' analysis.nc analysis.nc
