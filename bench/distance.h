/* SPDX-License-Identifier: MIT */
#ifndef BENCH_DISTANCE_H
#define BENCH_DISTANCE_H

#include <stdint.h>

/*
 * Collective. The nanoseconds in which a cache line goes to the other PE and back, by plain loads
 * and stores; 0 unless there are two PEs that share memory. @line is symmetric and otherwise unused.
 *
 * A virtual machine's CPUs may share a cache one second and not the next, which changes this time
 * several-fold. The report compares only times that were taken at like distances.
 */
double measure_distance(int64_t *line);

#endif
