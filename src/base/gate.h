/* Lets threads through while the memory that they need together stays within a budget. */
#pragma once

#include <glib.h>

typedef struct DvGate DvGate;

DvGate *dv_gate_new(gsize bytes);
void dv_gate_free(DvGate *gate);

/* A thread's share of the budget, which g_auto() gives back. */
typedef struct {
    DvGate *gate;
    gsize bytes;
} DvGatePass;

/* Waits until `bytes` fit. A thread that needs more than the whole budget goes through alone. With a NULL
 * gate nobody waits. */
DvGatePass dv_gate_enter(DvGate *gate, gsize bytes);
void dv_gate_leave(DvGatePass *pass);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvGatePass, dv_gate_leave)
