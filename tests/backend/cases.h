/* The cases of each operator. A list ends with one that has no name. */
#pragma once

#include "graph/graph.h"

typedef struct {
    const char *name;
    DvShape input;
    DvNode spec;
} Case;

extern const Case dv_small_cases[];

/* These are too large for finite differences in float32. */
extern const Case dv_large_cases[];

/* These take a way of their own only on the CPU, and would be slow in the emulation of CUDA. */
extern const Case dv_cpu_cases[];
