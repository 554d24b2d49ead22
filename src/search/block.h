/* The private state of one piece of the search. An ascent holds a few such blocks and copies them with
 * itself, without knowing what is in them. */
#pragma once

#include <glib.h>

/* A slot holds one piece's block at a time. */
typedef enum {
    DV_SLOT_TASK,
    DV_SLOT_STRATEGY,
    DV_SLOT_WALK, /* How far it has looked back along the last step */
    DV_SLOT_GOAL, /* What the strategy aims at, if that is more than a model and its neurons */
    DV_SLOT_OPEN_GOALS,
    DV_SLOT_KEPT,
    DV_SLOT_MOMENTUM,
    DV_SLOT_BASELINE,
    DV_SLOT_CONSTRAINT,
    DV_SLOT_CHANGE, /* The unrounded change, which one constraint hands on to the next */
    DV_N_SLOTS,
} DvSlot;

/* A piece declares one of these, and is known by its address. */
typedef struct {
    DvSlot slot;
    /* Only for a block that holds references: takes them again for a copy, and drops them. */
    void (*retain)(void *state);
    void (*release)(void *state);
    /* Optional: the memory behind them that the copy of one step earlier does not share. */
    gsize (*measure)(const void *state);
} DvBlockKind;

typedef struct {
    const DvBlockKind *kind; /* NULL while it is empty */
    gsize size;
    void *state;
} DvBlock;

/* The state of `kind` among `blocks`, grown to at least `size` bytes. What is new is zeros. It takes the
 * place of any other kind's in its slot. */
void *dv_blocks_get(DvBlock blocks[DV_N_SLOTS], const DvBlockKind *kind, gsize size);

/* The same without making it, and so perhaps NULL. */
static inline const void *dv_blocks_peek(const DvBlock blocks[DV_N_SLOTS], const DvBlockKind *kind)
{
    return blocks[kind->slot].kind == kind ? blocks[kind->slot].state : NULL;
}

DvBlock dv_block_copy(DvBlock block);
void dv_block_clear(DvBlock *block);
