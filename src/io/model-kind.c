#include "io/model-kind.h"

/* The signs are patterns for the names of operators and layers, and for those of outputs. */
static const struct {
    const char *parts, *outputs, *sentence;
} kinds[] = {
    [DV_MODEL_DETECTOR] = {"^(NonMaxSuppression|RoiAlign|MaxRoiPool)",
                           "(?i)(^|[^a-z])b?box(es)?($|[^a-z])|detections",
                           N_("This appears to be an object detector. Diverge does not test those, since it "
                              "needs one answer for each input.")},
    [DV_MODEL_SEGMENTER] = {NULL, NULL,
                            N_("This appears to be a segmenter, or another model that gives a picture. "
                               "Diverge does not test those, since it needs one answer for each input.")},
    [DV_MODEL_RECURRENT] = {"^(LSTM|GRU|RNN|SimpleRNN|Bidirectional|ConvLSTM)", NULL,
                            N_("This appears to be a recurrent network. Diverge does not test those.")},
    [DV_MODEL_TEXT] =
        {"^(Embedding|TextVectorization|TfIdfVectorizer|StringNormalizer|com\\.microsoft\\.Tokenizer)", NULL,
         N_("This appears to be a model of text. Diverge does not test those, since words cannot be changed "
            "by small steps.")},
    [DV_MODEL_EMBEDDING] = {NULL, "(?i)^(last_hidden_state|pooler_output)$|embed(ding)?s?$",
                            N_("This appears to give an embedding, and no scores. Diverge does not test such "
                               "models. Export it with its classifier.")},
    [DV_MODEL_TREES] = {"^ai\\.onnx\\.ml\\.TreeEnsemble", NULL,
                        N_("This appears to be an ensemble of decision trees. Diverge does not test those, "
                           "since they have no gradient.")},
};

static bool matches(const char *pattern, const char *name)
{
    return pattern && g_regex_match_simple(pattern, name, G_REGEX_RAW, 0);
}

/* Text comes before recurrence, since many models of text are recurrent too. */
DvModelKind dv_model_kind_of_parts(const GArray *parts)
{
    for (DvModelKind kind = G_N_ELEMENTS(kinds) - 1; parts && kind > DV_MODEL_USUAL; kind--) {
        g_autoptr(GRegex) pattern =
            kinds[kind].parts ? g_regex_new(kinds[kind].parts, G_REGEX_RAW, 0, NULL) : NULL;
        for (guint i = 0; pattern && i < parts->len; i++) {
            const DvPart *part = &g_array_index(parts, DvPart, i);
            if (!part->supported && g_regex_match(pattern, part->op, 0, NULL))
                return kind;
        }
    }
    return DV_MODEL_USUAL;
}

/* A table of candidates, each with a box and scores, has far more of one than of the other. Tokens are a
 * square number, with up to five more. */
static DvModelKind guess_table(int rows, int columns)
{
    if (rows == columns)
        return DV_MODEL_SEGMENTER;
    int side = 1;
    while ((gint64)(side + 1) * (side + 1) <= rows)
        side++;
    return columns % 16 == 0 && rows - side * side <= 5 && columns >= 64             ? DV_MODEL_EMBEDDING
           : MAX(rows, columns) / 4 >= MIN(rows, columns) && MIN(rows, columns) >= 4 ? DV_MODEL_DETECTOR
                                                                                     : DV_MODEL_USUAL;
}

DvModelKind dv_model_kind_of_output(const char *name, DvDims dims)
{
    for (DvModelKind kind = DV_MODEL_DETECTOR; kind < G_N_ELEMENTS(kinds); kind++)
        if (matches(kinds[kind].outputs, name))
            return kind;
    DvDims longer = {0};
    for (int axis = 1; axis < dims.rank; axis++)
        if (dims.sizes[axis] > 1)
            longer.sizes[longer.rank++] = dims.sizes[axis];
    return longer.rank < 2  ? DV_MODEL_USUAL
           : dims.rank == 3 ? guess_table(longer.sizes[0], longer.sizes[1])
           : dims.rank == 4 ? DV_MODEL_SEGMENTER
                            : DV_MODEL_USUAL;
}

/* Whether a node is the length of another's values: the root of a sum, perhaps kept above 0. */
static bool is_length(const DvGraph *graph, const DvNode *node)
{
    bool has_root = false;
    for (; node->op == DV_OP_CURVE || node->op == DV_OP_AFFINE || node->op == DV_OP_GATHER ||
           node->op == DV_OP_RESHAPE;
         node = &graph->nodes[node->inputs[0]])
        has_root |= node->op == DV_OP_CURVE && node->curve.function == DV_FUNCTION_POWER &&
                    ABS(node->curve.a) == 0.5F;
    return has_root && node->op == DV_OP_REDUCE;
}

/* A classifier ends in a layer with a unit for each class. An embedding ends in a norm, or pools a residual
 * stream or a join of branches. It is wide, which a toy's few outputs are not. */
DvModelKind dv_model_kind_of_graph(const DvGraph *graph)
{
    const DvNode *node = &graph->nodes[graph->output];
    if (dv_shape_size(node->shape) < 64 || dv_graph_count_parameters(graph) == 0)
        return DV_MODEL_USUAL;
    while (dv_op_count_inputs(node->op) == 1 && !dv_op_is_trainable(node->op) &&
           node->op != DV_OP_LAYER_NORM && dv_node_get_role(node) != DV_ROLE_SOFTMAX &&
           node->op != DV_OP_SIGMOID)
        node = &graph->nodes[node->inputs[0]];
    const bool is_stream = (node->op == DV_OP_ADD || node->op == DV_OP_CONCAT) &&
                           dv_shape_positions(node->shape) > 1 &&
                           node->shape.channels == dv_shape_size(graph->nodes[graph->output].shape);
    const bool is_unit = node->op == DV_OP_COMBINE && is_length(graph, &graph->nodes[node->inputs[1]]);
    return is_stream || is_unit || node->op == DV_OP_LAYER_NORM ? DV_MODEL_EMBEDDING : DV_MODEL_USUAL;
}

bool dv_model_kind_check(DvModelKind kind, GError **error)
{
    if (kind == DV_MODEL_USUAL)
        return true;
    if (error && *error)
        g_prefix_error(error, "%s ", _(kinds[kind].sentence));
    else
        dv_set_input_error(error, "%s", _(kinds[kind].sentence));
    return false;
}

bool dv_model_kind_end_file(DvModelFile *file, DvBuilder *b, const DvValue *output, GError **error)
{
    const DvModelKind kind = output && !b->error ? dv_model_kind_of_output("", output->dims) : DV_MODEL_USUAL;
    if (!dv_model_file_end(file, b, output, error)) {
        dv_model_kind_check(kind, error);
        return false;
    }
    if (!dv_model_kind_check(dv_model_kind_of_graph(file->graph), error))
        g_clear_pointer(&file->graph, dv_graph_free);
    return file->graph != NULL;
}
