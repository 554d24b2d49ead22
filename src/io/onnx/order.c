/* Which steps an output needs, and in what order. A file that is in order keeps it, and so do its layers. */
#include "io/onnx/import.h"

#define TWICE (-1)

typedef enum {
    UNSEEN,
    OPEN, /* The steps that it reads are being placed */
    PLACED,
} State;

typedef struct {
    int step;
    gsize next_input;
} Visit;

typedef struct {
    DvOnnxImport *im;
    GHashTable *makers; /* A value's name → its step + 1, or TWICE */
    State *states;
    GArray *placed; /* DvOnnxStep */
} Ordering;

/* The step that computes a value, or −1 if none does. */
static int find_maker(const Ordering *o, const char *name)
{
    const int entry = *name ? GPOINTER_TO_INT(g_hash_table_lookup(o->makers, name)) : 0;
    if (entry == TWICE)
        dv_build_fail(o->im->b, _("“%s” is defined twice. Export the model again."), name);
    return MAX(entry, 0) - 1;
}

/* Places a step after all that it reads. The path is no recursion, since it can be as long as the graph. */
static void place(const Ordering *o, int first)
{
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(Visit));
    for (int next = first; !o->im->b->error;) {
        if (next >= 0 && o->states[next] == UNSEEN) {
            o->states[next] = OPEN;
            g_array_append_val(path, (Visit){.step = next});
        } else if (next >= 0 && o->states[next] == OPEN) {
            dv_build_fail(o->im->b,
                          _("It reads its own result, so the graph has a cycle. Export the model again."));
            dv_onnx_blame(o->im, g_array_index(o->im->steps, DvOnnxStep, next).node);
        }
        if (path->len == 0)
            return;
        Visit *visit = &g_array_index(path, Visit, path->len - 1);
        const DvOnnxStep step = g_array_index(o->im->steps, DvOnnxStep, visit->step);
        next = -1;
        if (visit->next_input < step.node->n_input) {
            next = find_maker(o, step.node->input[visit->next_input++]);
        } else {
            o->states[visit->step] = PLACED;
            g_array_append_val(o->placed, step);
            g_array_set_size(path, path->len - 1);
        }
    }
}

static GHashTable *list_makers(const DvOnnxImport *im)
{
    GHashTable *makers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < im->steps->len; i++) {
        const Pb__Node *node = g_array_index(im->steps, DvOnnxStep, i).node;
        for (gsize k = 0; k < node->n_output; k++) {
            char *name = node->output[k];
            const bool is_known =
                g_hash_table_contains(makers, name) || g_hash_table_contains(im->stored, name);
            g_hash_table_insert(makers, name, GINT_TO_POINTER(is_known ? TWICE : (int)i + 1));
        }
    }
    return makers;
}

bool dv_onnx_order_steps(DvOnnxImport *im, const char *output)
{
    const guint count = im->steps->len;
    g_autoptr(GHashTable) makers = list_makers(im);
    g_autofree State *needed = g_new0(State, count + 1);
    g_autofree State *states = g_new0(State, count + 1);
    Ordering ordering = {im, makers, needed, g_array_new(false, false, sizeof(DvOnnxStep))};
    place(&ordering, find_maker(&ordering, output));

    /* That has found what is needed. Now the same steps are placed from the file's first. */
    ordering.states = states;
    g_array_set_size(ordering.placed, 0);
    for (guint i = 0; i < count; i++)
        if (needed[i] == PLACED)
            place(&ordering, (int)i);
    g_array_unref(im->steps);
    im->steps = ordering.placed;
    return !im->b->error;
}
