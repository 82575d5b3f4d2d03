#pragma once

#include "experiments/command_line.hpp"

namespace ferrel::detail {

/// The whole program, given the arguments after its name. Returns the exit status: 0 done, 2 bad input, 1 failed.
/// All ranks of a job call it; it closes the standard output of all but rank 0.
int run_program(const Arguments& arguments);

// Each command takes the arguments after its own name, and throws InputError or RunError.

void run_command(const Arguments& arguments);
void check_command(const Arguments& arguments);
void components_command(const Arguments& arguments);
void info_command(const Arguments& arguments);
void radiate_command(const Arguments& arguments);
void report_command(const Arguments& arguments);
void compare_command(const Arguments& arguments);
void data_command(const Arguments& arguments);
void new_command(const Arguments& arguments);
void qflux_command(const Arguments& arguments);
void bench_machine_command(const Arguments& arguments);
void bench_expressions_command(const Arguments& arguments);
void bench_dynamics_command(const Arguments& arguments);
void bench_aquaplanet_cloudy_command(const Arguments& arguments);
void bench_held_suarez_command(const Arguments& arguments);
void bench_spectral_dynamics_command(const Arguments& arguments);
void bench_aquaplanet_command(const Arguments& arguments);
void bench_remap_command(const Arguments& arguments);
void bench_rayleigh_benard_command(const Arguments& arguments);
void bench_rrtmgp_command(const Arguments& arguments);
void bench_scaling_command(const Arguments& arguments);
void bench_checkpoint_command(const Arguments& arguments);
void bench_coupler_command(const Arguments& arguments);
void bench_transforms_command(const Arguments& arguments);

}  // namespace ferrel::detail
