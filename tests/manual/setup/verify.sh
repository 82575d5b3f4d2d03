# shellcheck shell=bash
cc -shared -fPIC -I "$CMAKE_PREFIX_PATH/include" examples/plugins/relax.c -o relax.so -lm
