#include "search/kept.h"

typedef struct {
    int count;
    DvAscent **all[]; /* Each is counted by reference */
} Kept;

static void free_finding(gpointer box)
{
    dv_ascent_free(*(DvAscent **)box);
}

static void retain(void *state)
{
    Kept *kept = state;
    for (int i = 0; i < kept->count; i++)
        kept->all[i] = g_atomic_rc_box_acquire(kept->all[i]);
}

static void release(void *state)
{
    const Kept *kept = state;
    for (int i = 0; i < kept->count; i++)
        g_atomic_rc_box_release_full(kept->all[i], free_finding);
}

static const DvBlockKind kind = {.slot = DV_SLOT_KEPT, .retain = retain, .release = release};

void dv_kept_add(DvAscent *ascent)
{
    DvAscent *finding = dv_ascent_copy(ascent);
    finding->state = DV_ASCENT_FOUND;
    finding->is_kept = false;

    /* It will not move again, so it needs only what its record is made from. */
    for (DvSlot slot = 0; slot < DV_N_SLOTS; slot++)
        if (slot != DV_SLOT_TASK && slot != DV_SLOT_OPEN_GOALS && slot != DV_SLOT_CONSTRAINT)
            dv_block_clear(&finding->blocks[slot]);

    const int count = dv_kept_count(ascent) + 1;
    Kept *kept = dv_blocks_get(ascent->blocks, &kind, sizeof *kept + sizeof(DvAscent **) * count);
    kept->all[kept->count] = g_atomic_rc_box_new(DvAscent *);
    *kept->all[kept->count++] = finding;
}

void dv_kept_clear(DvAscent *ascent)
{
    dv_block_clear(&ascent->blocks[kind.slot]);
}

int dv_kept_count(const DvAscent *ascent)
{
    const Kept *kept = dv_blocks_peek(ascent->blocks, &kind);
    return kept ? kept->count : 0;
}

const DvAscent *dv_kept_get(const DvAscent *ascent, int index)
{
    const Kept *kept = dv_blocks_peek(ascent->blocks, &kind);
    return *kept->all[index];
}

/* This decides what is found, so it is reckoned from the suite alone, whatever becomes of the structs. */
bool dv_kept_have_input(const DvAscent *ascent)
{
    for (int i = 0; i < dv_kept_count(ascent); i++)
        if (dv_inputs_equal(dv_kept_get(ascent, i)->input, ascent->input))
            return true;
    return false;
}

bool dv_kept_are_full(const DvAscent *ascent)
{
    const DvSuite *suite = ascent->suite;
    const gsize values = suite->features && suite->features->listed ? 0 : dv_shape_size(suite->input);
    const gsize each = 4096 + 8 * (values + suite->n_neurons);
    return dv_kept_count(ascent) >= (int)MAX(DV_MAX_KEPT_BYTES / each, 1);
}

void dv_kept_cover(const DvAscent *ascent, DvCoverage *coverage)
{
    for (int i = 0; i < dv_kept_count(ascent); i++)
        dv_ascent_cover(dv_kept_get(ascent, i), coverage);
}
