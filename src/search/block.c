#include "search/block.h"

void *dv_blocks_get(DvBlock blocks[DV_N_SLOTS], const DvBlockKind *kind, gsize size)
{
    DvBlock *block = &blocks[kind->slot];
    if (block->kind != kind)
        dv_block_clear(block);
    if (block->size < size) {
        char *state = g_realloc(block->state, size);
        memset(state + block->size, 0, size - block->size);
        *block = (DvBlock){kind, size, state};
    }
    return block->state;
}

DvBlock dv_block_copy(DvBlock block)
{
    block.state = g_memdup2(block.state, block.size);
    if (block.kind && block.kind->retain)
        block.kind->retain(block.state);
    return block;
}

void dv_block_clear(DvBlock *block)
{
    if (block->kind && block->kind->release)
        block->kind->release(block->state);
    g_free(block->state);
    *block = (DvBlock){0};
}
