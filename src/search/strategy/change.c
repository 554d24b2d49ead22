#include "search/strategy/change.h"

G_STATIC_ASSERT(DV_SLOT_CHANGE == DV_SLOT_CONSTRAINT + 1);

void dv_held_change_retain(DvHeldChange *change)
{
    for (int i = 0; i < 2; i++)
        change->blocks[i] = dv_block_copy(change->blocks[i]);
}

void dv_held_change_clear(DvHeldChange *change)
{
    for (int i = 0; i < 2; i++)
        dv_block_clear(&change->blocks[i]);
}

void dv_held_change_keep(DvHeldChange *change, const DvAscent *ascent)
{
    dv_held_change_clear(change);
    for (int i = 0; i < 2; i++)
        change->blocks[i] = dv_block_copy(ascent->blocks[DV_SLOT_CONSTRAINT + i]);
}

void dv_held_change_swap(DvHeldChange *change, DvAscent *ascent)
{
    for (int i = 0; i < 2; i++) {
        const DvBlock own = ascent->blocks[DV_SLOT_CONSTRAINT + i];
        ascent->blocks[DV_SLOT_CONSTRAINT + i] = change->blocks[i];
        change->blocks[i] = own;
    }
}
