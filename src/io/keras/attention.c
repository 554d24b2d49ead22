/* Attention, and the other products of two tensors. */
#include "io/keras/layer.h"

/* `equation` takes x and the next weight. A bias is for the result's last axes. */
static const DvValue *project(DvKerasLayer *layer, const char *equation, const DvValue *x, bool has_bias)
{
    const DvValue *const both[] = {x, dv_keras_take_weight(layer)};
    const DvValue *y = x && both[1] ? dv_build_einsum(layer->b, equation, both, 2) : NULL;
    return has_bias ? dv_build_combine(layer->b, y, DV_COMBINE_ADD, dv_keras_take_weight(layer)) : y;
}

/* The bias must be for the last axes, in their order. */
static const DvValue *import_einsum_dense(DvKerasLayer *layer, const DvValue *x)
{
    const char *equation = dv_json_peek_string(layer->config, "equation", "");
    const char *bias = dv_json_peek_string(layer->config, "bias_axes", "");
    return g_str_has_suffix(equation, bias) ? project(layer, equation, x, *bias)
                                            : dv_build_refuse(layer->b, "bias_axes");
}

/* Every axis between the batch and the channels holds tokens. */
static bool attends_to_all(const DvKerasLayer *layer, int rank)
{
    const cJSON *axes = dv_keras_get(layer->config, "attention_axes");
    bool all = !cJSON_IsNumber(axes) && (!cJSON_IsArray(axes) || cJSON_GetArraySize(axes) == rank - 2);
    for (int i = 0; all && i < rank - 2; i++)
        all = dv_keras_pick(axes, i, i + 1) == i + 1;
    return all && rank >= 3;
}

/* The inputs are the queries, the values and perhaps the keys. The weights come for queries, keys and values.
 */
static const DvValue *import_multi_head(DvKerasLayer *layer, const DvValue *x)
{
    const GPtrArray *inputs = layer->inputs;
    const bool has_bias = dv_keras_is_on(layer, "use_bias", true);
    const bool is_causal = dv_keras_is_on(layer, "use_causal_mask", false);
    if (inputs->len < 2 || inputs->len > 3 || (is_causal && x->dims.rank != 3))
        return dv_build_refuse(layer->b, "inputs");
    const DvValue *parts[] = {x, inputs->pdata[inputs->len - 1], inputs->pdata[1]};
    for (int i = 0; i < 3; i++) {
        if (!attends_to_all(layer, parts[i]->dims.rank))
            return dv_build_refuse(layer->b, "attention_axes");
        const DvValue *tokens = dv_build_reshape(
            layer->b, parts[i], DV_DIMS(1, -1, parts[i]->dims.sizes[parts[i]->dims.rank - 1]));
        parts[i] = dv_build_transpose(layer->b, project(layer, "btc,chd->bthd", tokens, has_bias),
                                      DV_DIMS(0, 2, 1, 3));
    }
    const DvValue *heads =
        dv_build_attention(layer->b, (DvAttention){parts[0], parts[1], parts[2], .is_causal = is_causal});
    DvDims dims = x->dims;
    dims.sizes[dims.rank - 1] = -1;
    return dv_build_reshape(layer->b, project(layer, "bhtd,hdc->btc", heads, has_bias), dims);
}

/* One head, with no weights but perhaps a scale. */
static const DvValue *import_attention(DvKerasLayer *layer, const DvValue *x)
{
    DvBuilder *b = layer->b;
    const GPtrArray *inputs = layer->inputs;
    if (inputs->len < 2 || inputs->len > 3)
        return dv_build_refuse(b, "inputs");
    if (dv_keras_is_on(layer, "use_scale", false))
        x = dv_build_combine(b, x, DV_COMBINE_MULTIPLY, dv_keras_take_weight(layer));
    const DvAttention attention = {dv_build_split_heads(b, x, 1),
                                   dv_build_split_heads(b, inputs->pdata[inputs->len - 1], 1),
                                   dv_build_split_heads(b, inputs->pdata[1], 1), .scale = 1};
    return dv_build_join_heads(b, dv_build_attention(b, attention));
}

static const DvValue *import_dot(DvKerasLayer *layer, const DvValue *x)
{
    char sides[2][DV_MAX_RANK + 1] = {"zabcdefg", "zhijklmn"};
    g_autoptr(GString) result = g_string_new("z");
    for (guint k = 0; k < 2; k++) {
        const int rank = layer->inputs->len == 2 ? ((const DvValue *)layer->inputs->pdata[k])->dims.rank : 0;
        const int axis =
            dv_build_axis(layer->b, dv_keras_pick(dv_keras_get(layer->config, "axes"), (int)k, 0), rank);
        if (axis < 1)
            return dv_build_refuse(layer->b, "axes");
        sides[k][axis] = 'y';
        sides[k][rank] = '\0';
        g_string_append_printf(result, "%.*s%s", axis - 1, sides[k] + 1, sides[k] + axis + 1);
    }
    g_autofree char *equation = g_strdup_printf("%s,%s->%s", sides[0], sides[1], result->str);
    const DvValue *y = dv_build_einsum(layer->b, equation, (const DvValue *const *)layer->inputs->pdata, 2);
    return result->len == 1 ? dv_build_reshape(layer->b, y, DV_DIMS(1, 1)) : y;
}

/* With fewer axes, or unequal ones, a batch's inputs would be multiplied by each other. */
static const DvValue *import_matmul(DvKerasLayer *layer, const DvValue *x)
{
    const DvValue *y = layer->inputs->len == 2 ? layer->inputs->pdata[1] : NULL;
    return y && !dv_value_is_constant(x) &&
                   (dv_value_is_constant(y) || (y->dims.rank == x->dims.rank && y->dims.rank > 2))
               ? dv_build_matmul(layer->b, x, y)
               : dv_build_refuse(layer->b, "inputs");
}

/* The batch's label must lead every operand that has a batch, and the result. */
static const DvValue *import_einsum(DvKerasLayer *layer, const DvValue *x)
{
    const char *equation = dv_json_peek_string(layer->config, "subscripts", "");
    g_auto(GStrv) parts = g_regex_split_simple("\\s*(?:,|->)\\s*", equation, G_REGEX_RAW, 0);
    bool keeps_batch = g_strv_length(parts) == layer->inputs->len + 1 && !dv_value_is_constant(x);
    for (guint i = 0; keeps_batch && parts[i]; i++)
        keeps_batch =
            *parts[i] == *equation || (parts[i + 1] && dv_value_is_constant(layer->inputs->pdata[i]));
    return keeps_batch ? dv_build_einsum(layer->b, equation, (const DvValue *const *)layer->inputs->pdata,
                                         (int)layer->inputs->len)
                       : dv_build_refuse(layer->b, "subscripts");
}

const DvKerasRow dv_keras_products[] = {
    DV_KERAS_ROW("Attention", attention, "use_scale=? score_mode=dot dropout seed causal=false",
                 .traits = DV_KERAS_JOINS),
    DV_KERAS_ROW("Dot", dot, "axes=# normalize=false", .traits = DV_KERAS_JOINS),
    DV_KERAS_ROW("Einsum", einsum, "subscripts", .traits = DV_KERAS_OPERATION | DV_KERAS_JOINS),
    DV_KERAS_ROW(
        "EinsumDense", einsum_dense,
        "equation output_shape bias_axes activation=@ lora_rank lora_alpha quantization_config=null"),
    DV_KERAS_ROW("Matmul", matmul, "", .traits = DV_KERAS_OPERATION | DV_KERAS_JOINS),
    DV_KERAS_ROW(
        "MultiHeadAttention", multi_head,
        "num_heads=# key_dim=# value_dim=#|null dropout seed use_bias=? use_causal_mask=? use_gate=false "
        "output_shape=#|null attention_axes=#|null sliding_window=null flash_attention query_shape key_shape "
        "value_shape",
        .traits = DV_KERAS_JOINS),
    {0},
};
