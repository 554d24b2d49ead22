/* The operators that only move values. */
#include "backend/cpu/ops.h"
#include "backend/plain/plain.h"

/* ---- A gather, as runs of values that lie side by side at one stride ---- */

typedef struct {
    int to, from, count, stride; /* `from` is −1 for the fill */
} Run;

static Run find_run(const DvNode *node, int first)
{
    const int *indices = node->indices;
    Run run = {first, indices[first], 1, 0};
    if (run.from >= 0 && first + 1 < node->n_indices && indices[first + 1] >= 0)
        run.stride = indices[first + 1] - run.from;
    while (first + run.count < node->n_indices &&
           indices[first + run.count] == run.from + (gint64)run.count * run.stride &&
           (run.from < 0 || indices[first + run.count] >= 0))
        run.count++;
    return run;
}

/* The list ends with an empty run. */
static void prepare_gather(const DvNode *node, DvPrepared *prepared)
{
    GArray *runs = g_array_new(true, false, sizeof(Run));
    for (int first = 0; first < node->n_indices;) {
        const Run run = find_run(node, first);
        g_array_append_val(runs, run);
        first += run.count;
    }
    prepared->forward.offsets = (int *)(void *)g_array_free(runs, FALSE);
}

INLINE void fetch(Run run, const float *restrict x, float *restrict y, float fill)
{
    if (run.stride == 1) {
        for (int i = 0; i < run.count; i += LANES)
            store_part(y + i, load(x + run.from + i), run.count - i);
    } else {
        for (int i = 0; i < run.count; i++)
            y[i] = run.from < 0 ? fill : x[run.from + i * run.stride];
    }
}

INLINE void give_back(Run run, const float *restrict dy, float *restrict dx)
{
    if (run.stride == 1) {
        for (int i = 0; i < run.count; i += LANES)
            store_part(dx + run.from + i, load(dx + run.from + i) + load(dy + i), run.count - i);
    } else {
        for (int i = 0; run.from >= 0 && i < run.count; i++)
            dx[run.from + i * run.stride] += dy[i];
    }
}

static void gather(const DvCall *call)
{
    const DvNode *node = call->node;
    for (int start = 0, from = 0; start < dv_call_size(call);
         start += node->n_indices, from += node->input_shape.channels) {
        for (const Run *run = (const Run *)call->prepared->forward.offsets; run->count > 0; run++) {
            if (call->dy)
                give_back(*run, call->dy + start + run->to, call->dx[0] + from);
            else
                fetch(*run, call->x[0] + from, call->y + start + run->to, node->fill);
        }
    }
}

const DvHostOp DV_ISA(dv_cpu_gather) = {prepare_gather, gather, .backward = gather};

/* ---- Joining channels ---- */

static void concat(const DvCall *call)
{
    const int widths[] = {call->node->input_shape.channels, call->node->other_shape.channels};
    const Span own = take_positions(call, call->node->shape);
    for (int p = own.first, at = p * (widths[0] + widths[1]); p < own.end; p++) {
        for (int side = 0; side < 2; at += widths[side++]) {
            if (call->dy)
                put_floats(call->dx[side] + p * widths[side], call->dy + at, widths[side],
                           call->is_fresh[side]);
            else
                put_floats(call->y + at, call->x[side] + p * widths[side], widths[side], true);
        }
    }
}

const DvHostOp DV_ISA(dv_cpu_concat) = {NULL, concat, concat, .divides = true};
