# shellcheck shell=bash
ferrel run aquaplanet --set radiation.type=gray --set resolution=3000km --set levels=8 --duration 2h --output run
