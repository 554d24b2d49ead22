#include "base/memory-gate.h"

struct DvMemoryGate {
    GMutex lock;
    GCond freed;
    gsize budget, taken;
};

DvMemoryGate *dv_memory_gate_new(gsize bytes)
{
    DvMemoryGate *gate = g_new0(DvMemoryGate, 1);
    gate->budget = bytes;
    g_mutex_init(&gate->lock);
    g_cond_init(&gate->freed);
    return gate;
}

void dv_memory_gate_free(DvMemoryGate *gate)
{
    g_cond_clear(&gate->freed);
    g_mutex_clear(&gate->lock);
    g_free(gate);
}

DvMemoryPass dv_memory_gate_enter(DvMemoryGate *gate, gsize bytes)
{
    if (!gate)
        return (DvMemoryPass){0};
    g_mutex_lock(&gate->lock);
    while (gate->taken > 0 && gate->taken + bytes > gate->budget)
        g_cond_wait(&gate->freed, &gate->lock);
    gate->taken += bytes;
    g_mutex_unlock(&gate->lock);
    return (DvMemoryPass){gate, bytes};
}

void dv_memory_gate_leave(DvMemoryPass *pass)
{
    if (!pass->gate)
        return;
    g_mutex_lock(&pass->gate->lock);
    pass->gate->taken -= pass->bytes;
    g_cond_broadcast(&pass->gate->freed);
    g_mutex_unlock(&pass->gate->lock);
}
