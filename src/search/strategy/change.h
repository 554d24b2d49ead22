/* A change that a strategy has set aside, to go on from later. It is the constraint's two blocks. */
#pragma once

#include "search/ascent.h"

typedef struct {
    DvBlock blocks[2];
} DvHeldChange;

/* After a plain copy of the struct, gives it blocks of its own. */
void dv_held_change_retain(DvHeldChange *change);
void dv_held_change_clear(DvHeldChange *change);
/* Makes it a copy of the ascent's. */
void dv_held_change_keep(DvHeldChange *change, const DvAscent *ascent);
/* Hands it to the ascent, and takes the ascent's. */
void dv_held_change_swap(DvHeldChange *change, DvAscent *ascent);

static inline gsize dv_held_change_measure(const DvHeldChange *change)
{
    return change->blocks[1].size;
}
