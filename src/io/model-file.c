#include "io/model-file.h"

#include <math.h>

#include "base/limits.h"
#include "io/model-output.h"

static void part_clear(gpointer data)
{
    const DvPart *part = data;
    g_free(part->name);
    g_free(part->op);
}

void dv_model_file_add_part(DvModelFile *file, const char *name, const char *op, bool supported)
{
    const DvPart part = {g_utf8_make_valid(name, -1), g_utf8_make_valid(op, -1), supported};
    if (!file->parts) {
        file->parts = g_array_new(false, false, sizeof(DvPart));
        g_array_set_clear_func(file->parts, part_clear);
    }
    g_array_append_val(file->parts, part);
}

bool dv_model_file_check_parts(const DvModelFile *file, const char *way_on, GError **error)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    for (guint i = 0; file->parts && i < file->parts->len; i++) {
        DvPart *part = &g_array_index(file->parts, DvPart, i);
        const int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, part->op));
        if (!part->supported && g_hash_table_insert(counts, part->op, GINT_TO_POINTER(count + 1)))
            g_ptr_array_add(firsts, part);
    }
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < firsts->len; i++) {
        const DvPart *part = firsts->pdata[i];
        const int more = GPOINTER_TO_INT(g_hash_table_lookup(counts, part->op)) - 1;
        g_string_append(list, i > 0 ? ", " : "");
        if (more > 0)
            g_string_append_printf(list, _("%s (node “%s” and %d more)"), part->op, part->name, more);
        else
            g_string_append_printf(list, _("%s (node “%s”)"), part->op, part->name);
    }
    return list->len == 0 ||
           dv_refuse(error, _("Diverge cannot run these operators: %s. %s"), list->str, way_on);
}

const DvValue *dv_model_file_begin(DvModelFile *file, DvBuilder *b, const double *sizes, int count,
                                   DvLayout layout)
{
    if (count < 1 || count > 3)
        return dv_build_fail(b, _("The input must be a batch of images or of vectors, and it has %d axes."),
                             count + 1);
    const DvShape usual =
        file->wanted.channels > 0 ? file->wanted : (DvShape){DV_USUAL_SIDE, DV_USUAL_SIDE, 3};
    const bool planes = count == 3 && layout == DV_LAYOUT_NCHW;
    const int fallbacks[] = {count == 1 ? dv_shape_size(usual)
                             : planes   ? usual.channels
                                        : usual.height,
                             planes ? usual.height : usual.width, planes ? usual.width : usual.channels};
    DvDims dims = {count + 1, {1}};
    for (int i = 0; i < count; i++) {
        dims.sizes[i + 1] = sizes[i] >= 1 ? (int)MIN(sizes[i], G_MAXINT) : fallbacks[i];
        file->has_open_size |= !(sizes[i] >= 1);
    }

    /* Two axes are a grey image. */
    const DvValue *x =
        dv_build_input(b, count == 2 ? DV_DIMS(1, dims.sizes[1], dims.sizes[2], 1) : dims, planes);
    if (x)
        file->input = b->graph->nodes[0].shape;
    file->has_two_axes = count == 2;
    const DvShape input = file->input;
    const bool is_vector = count == 1 || (x && !file->has_open_size &&
                                          MAX(MAX(input.height, input.width), input.channels) == x->size);
    file->layout = is_vector ? DV_LAYOUT_FLAT : planes ? DV_LAYOUT_NCHW : DV_LAYOUT_NHWC;
    return dv_build_reshape(b, x, dims);
}

bool dv_model_file_end(DvModelFile *file, DvBuilder *b, const DvValue *output, GError **error)
{
    int long_axes = 0;
    for (int axis = 0; output && axis < output->dims.rank; axis++)
        long_axes += output->dims.sizes[axis] > 1;
    if (long_axes > 1)
        dv_build_fail(b, _("The output is a feature map. A model must give one score per class."));
    if (output && output->size > DV_MAX_CLASSES)
        dv_build_fail(b, _("The output has over a million values. A model must give one score per class."));
    file->graph = dv_builder_finish(b, output, error);
    if (file->graph && !dv_output_add_logits(file->graph, error))
        g_clear_pointer(&file->graph, dv_graph_free);
    return file->graph != NULL;
}

/* Whether a convolution or a pooling slides along the whole of a vector, as along a signal. */
static bool slides_along(const DvGraph *graph)
{
    for (const DvNode *node = graph->nodes; node < graph->nodes + graph->n_nodes; node++)
        if (dv_op_has_window(node->op))
            return MIN(node->input_shape.height, node->input_shape.width) == 1;
    return false;
}

DvShape dv_model_file_guess_image(const DvModelFile *file)
{
    const int length = dv_shape_size(file->input);
    const bool has_axes = dv_shape_positions(file->input) > 1;
    if (file->layout != DV_LAYOUT_FLAT || (has_axes && slides_along(file->graph)))
        return file->input;
    for (int channels = 1; channels <= 3; channels += 2) {
        const int side = (int)lround(sqrt((double)length / channels));
        if (side * side * channels == length)
            return (DvShape){side, side, channels};
    }
    return has_axes ? file->input : (DvShape){0};
}

void dv_model_file_clear(DvModelFile *file)
{
    g_clear_pointer(&file->graph, dv_graph_free);
    g_clear_pointer(&file->config, dv_hub_config_free);
    g_clear_pointer(&file->outputs, g_strfreev);
    g_clear_pointer(&file->parts, g_array_unref);
    g_clear_pointer(&file->checksum, dv_digest_free);
}
