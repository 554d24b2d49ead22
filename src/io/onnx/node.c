/* The attributes, inputs and name of the node in hand. */
#include <math.h>

#include "base/text.h"
#include "io/onnx/import.h"

#define FARTHEST (G_MAXINT / 2)

const Pb__Attribute *dv_onnx_find(const DvOnnxImport *im, const char *name)
{
    for (gsize i = 0; name && i < im->node->n_attribute; i++)
        if (g_strcmp0(im->node->attribute[i]->name, name) == 0)
            return im->node->attribute[i];
    return NULL;
}

int dv_onnx_int(const DvOnnxImport *im, const char *name, int fallback)
{
    const Pb__Attribute *attribute = dv_onnx_find(im, name);
    return attribute ? (int)CLAMP(attribute->i, -FARTHEST, FARTHEST) : fallback;
}

float dv_onnx_float(const DvOnnxImport *im, const char *name, float fallback)
{
    const Pb__Attribute *attribute = dv_onnx_find(im, name);
    if (attribute && !isfinite(attribute->f))
        dv_build_refuse(im->b, name);
    return attribute ? attribute->f : fallback;
}

int dv_onnx_choose(const DvOnnxImport *im, const char *name, const char *const *choices)
{
    const Pb__Attribute *attribute = dv_onnx_find(im, name);
    if (!attribute || attribute->s.len == 0)
        return 0;
    g_autofree char *text = g_strndup((const char *)attribute->s.data, attribute->s.len);
    const int index = dv_text_index(choices, text);
    if (index < 0)
        dv_build_refuse(im->b, name);
    return MAX(index, 0);
}

bool dv_onnx_has_input(const DvOnnxImport *im, gsize index)
{
    return index < im->node->n_input && *im->node->input[index];
}

const DvValue *dv_onnx_input(DvOnnxImport *im, gsize index)
{
    if (!dv_onnx_has_input(im, index))
        return dv_build_fail(im->b, _("It lacks an input. Export the model again."));
    return dv_onnx_look_up(im, im->node->input[index]);
}

const DvValue *dv_onnx_constant(DvOnnxImport *im, gsize index)
{
    const DvValue *value = dv_onnx_input(im, index);
    if (value && !dv_value_is_constant(value))
        return dv_build_fail(im->b,
                             _("Diverge can run this only if “%s” does not depend on the model's input."),
                             im->node->input[index]);
    return value;
}

const DvValue *dv_onnx_list(DvOnnxImport *im, const char *name, gsize index)
{
    const Pb__Attribute *attribute = dv_onnx_find(im, name);
    if (dv_onnx_has_input(im, index))
        return attribute ? dv_build_refuse(im->b, name) : dv_onnx_constant(im, index);
    if (!attribute)
        return NULL;
    DvValue *list = dv_build_constant(im->b, DV_DIMS((int)attribute->n_ints), true, NULL);
    for (int i = 0; list && i < list->size; i++)
        dv_value_set(list, i, (double)attribute->ints[i]);
    return list;
}

const DvValue *dv_onnx_list_of(DvOnnxImport *im, const char *name, gsize index, int count)
{
    const DvValue *list = dv_onnx_list(im, name, index);
    const bool is_unset = list && list->size == 0 && index == DV_NO_INPUT;
    return !list || is_unset ? NULL : list->size == count ? list : dv_build_refuse(im->b, name);
}

int dv_onnx_at(const DvValue *list, int i, int fallback)
{
    const double value = list && i >= 0 && i < list->size ? dv_value_get(list, i) : fallback;
    return value > -FARTHEST ? (int)MIN(value, FARTHEST) : -FARTHEST;
}

DvDims dv_onnx_to_dims(DvOnnxImport *im, const DvValue *list)
{
    if (!list || list->size > DV_MAX_RANK)
        dv_build_fail(im->b, _("It needs a list of at most %d axes. Export the model again."), DV_MAX_RANK);
    DvDims dims = {.rank = list ? MIN(list->size, DV_MAX_RANK) : 0};
    for (int i = 0; i < dims.rank; i++)
        dims.sizes[i] = dv_onnx_at(list, i, 0);
    return dims;
}

unsigned dv_onnx_to_axes(DvOnnxImport *im, const DvValue *list, int rank)
{
    unsigned axes = 0;
    for (int i = 0; list && i < list->size; i++)
        axes |= 1U << MAX(dv_build_axis(im->b, dv_onnx_at(list, i, 0), rank), 0);
    return axes;
}

float dv_onnx_scalar(DvOnnxImport *im, const char *name, gsize index, float fallback)
{
    const DvValue *value = dv_onnx_has_input(im, index) ? dv_onnx_constant(im, index) : NULL;
    const Pb__Attribute *attribute = dv_onnx_find(im, name);
    const float number = value && value->size > 0 ? (float)dv_value_get(value, 0)
                         : attribute              ? attribute->f
                                                  : fallback;
    if ((value && (value->size > 1 || attribute)) || isnan(number))
        dv_build_refuse(im->b, name);
    return number;
}

const DvValue *dv_onnx_refuse_whole(DvOnnxImport *im)
{
    return dv_build_fail(im->b,
                         _("It cuts values to whole numbers or wraps them around, which Diverge cannot "
                           "follow. Export the model with floats there."));
}

/* ---- Names ---- */

const char *dv_onnx_name_node(const Pb__Node *node)
{
    return *dv_onnx_text(node->name) || node->n_output == 0 ? dv_onnx_text(node->name) : node->output[0];
}

void dv_onnx_blame(DvOnnxImport *im, const Pb__Node *node)
{
    g_autofree char *name = g_utf8_make_valid(dv_onnx_name_node(node), -1);
    g_autofree char *op = g_utf8_make_valid(dv_onnx_text(node->op_type), -1);
    g_prefix_error(&im->b->error, _("Node “%s” (%s): "), name, op);
}

/* PyTorch writes the module layer1.0.conv1 as "/layer1/layer1.0/conv1/Conv". */
static char *name_module(char **scopes)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (int i = 1; scopes[i] && scopes[i + 1]; i++) {
        const gsize length = strlen(scopes[i]);
        if (!scopes[i + 2] || strncmp(scopes[i], scopes[i + 1], length) != 0 || scopes[i + 1][length] != '.')
            g_string_append_printf(name, "%s%s", name->len ? "." : "", scopes[i]);
    }
    return name->len ? g_strdup(name->str) : NULL;
}

char *dv_onnx_name_layer(const Pb__Node *node)
{
    static const char *const tensorflow_ops[] = {"BiasAdd", "Conv2D", "depthwise", "MatMul",  "MaxPool",
                                                 "AvgPool", "Mean",   "add",       "Softmax", NULL};
    const char *weights = node->n_input > 1 ? node->input[1] : "";
    const bool has_weights = g_strcmp0(node->op_type, "Conv") == 0 || g_strcmp0(node->op_type, "Gemm") == 0;
    for (const char *const *ending = (const char *const[]){".weight", "_weights", NULL};
         has_weights && *ending; ending++)
        if (g_str_has_suffix(weights, *ending) && strlen(weights) > strlen(*ending))
            return g_strndup(weights, strlen(weights) - strlen(*ending));

    const char *name = dv_onnx_name_node(node);
    g_auto(GStrv) scopes = g_strsplit(name, "/", 64);
    const guint count = g_strv_length(scopes);
    if (count >= 3 && *scopes[0] && dv_text_index(tensorflow_ops, scopes[count - 1]) >= 0)
        return g_strdup(scopes[count - 2]);
    char *module = *name == '/' ? name_module(scopes) : NULL;
    return module ? module
                  : g_strdup(name + (*name == '/'                      ? 1
                                     : g_str_has_prefix(name, "node_") ? strlen("node_")
                                                                       : 0));
}
