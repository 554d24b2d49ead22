/* Lets threads through while the memory that they need together stays within a budget. */
#pragma once

#include <glib.h>

typedef struct DvMemoryGate DvMemoryGate;

DvMemoryGate *dv_memory_gate_new(gsize bytes);
void dv_memory_gate_free(DvMemoryGate *gate);

/* A thread's share of the budget, which g_auto() gives back. */
typedef struct {
    DvMemoryGate *gate;
    gsize bytes;
} DvMemoryPass;

/* Waits until `bytes` fit. A thread that needs more than the whole budget goes through alone. With a NULL
 * gate nobody waits. */
DvMemoryPass dv_memory_gate_enter(DvMemoryGate *gate, gsize bytes);
void dv_memory_gate_leave(DvMemoryPass *pass);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvMemoryPass, dv_memory_gate_leave)
