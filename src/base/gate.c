#include "base/gate.h"

struct DvGate {
    GMutex lock;
    GCond freed;
    gsize budget, taken;
};

DvGate *dv_gate_new(gsize bytes)
{
    DvGate *gate = g_new0(DvGate, 1);
    gate->budget = bytes;
    g_mutex_init(&gate->lock);
    g_cond_init(&gate->freed);
    return gate;
}

void dv_gate_free(DvGate *gate)
{
    g_cond_clear(&gate->freed);
    g_mutex_clear(&gate->lock);
    g_free(gate);
}

DvGatePass dv_gate_enter(DvGate *gate, gsize bytes)
{
    if (!gate)
        return (DvGatePass){0};
    g_mutex_lock(&gate->lock);
    while (gate->taken > 0 && gate->taken + bytes > gate->budget)
        g_cond_wait(&gate->freed, &gate->lock);
    gate->taken += bytes;
    g_mutex_unlock(&gate->lock);
    return (DvGatePass){gate, bytes};
}

void dv_gate_leave(DvGatePass *pass)
{
    if (!pass->gate)
        return;
    g_mutex_lock(&pass->gate->lock);
    pass->gate->taken -= pass->bytes;
    g_cond_broadcast(&pass->gate->freed);
    g_mutex_unlock(&pass->gate->lock);
}
