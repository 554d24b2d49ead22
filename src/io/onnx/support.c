/* Which operators and attributes are understood, and what to do about the others. */
#include "io/model-kind.h"
#include "io/onnx/import.h"

bool dv_onnx_is_standard(const char *domain)
{
    return !*dv_onnx_text(domain) || g_str_equal(domain, "ai.onnx");
}

gint64 dv_onnx_find_opset(Pb__Opset *const *opsets, gsize count, gint64 fallback)
{
    for (gsize i = count; i > 0; i--)
        if (dv_onnx_is_standard(opsets[i - 1]->domain))
            return opsets[i - 1]->version;
    return fallback;
}

const DvOnnxRow *dv_onnx_find_row(const Pb__Node *node)
{
    const DvOnnxRow *const tables[] = {dv_onnx_layer_rows,    dv_onnx_math_rows,     dv_onnx_shape_rows,
                                       dv_onnx_constant_rows, dv_onnx_logic_rows,    dv_onnx_product_rows,
                                       dv_onnx_resize_rows,   dv_onnx_classical_rows};
    /* ONNX Runtime's quantiser writes some operators under its own domain. */
    const bool known =
        dv_onnx_is_standard(node->domain) ||
        (g_str_equal(node->domain, "com.microsoft") && strstr(dv_onnx_text(node->op_type), "uantizeLinear"));
    const bool is_classical = g_strcmp0(node->domain, "ai.onnx.ml") == 0;
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const DvOnnxRow *row = tables[i];
             row->name && (tables[i] == dv_onnx_classical_rows ? is_classical : known); row++)
            if (g_strcmp0(node->op_type, row->name) == 0)
                return row;
    return NULL;
}

/* Where the row's list has an attribute of this name and type, or NULL. */
static const char *find_attribute(const DvOnnxRow *row, const Pb__Attribute *attribute)
{
    static const char letters[] = "?fistgFIS"; /* By ONNX's numbers of the types */
    const char *name = dv_onnx_text(attribute->name);
    const gsize length = strlen(name);
    if (attribute->ref_attr_name || attribute->type < 0 || attribute->type >= (int)strlen(letters))
        return NULL;
    for (const char *word = row->attributes; *word; word += strspn(word, " ")) {
        const gsize own = strcspn(word, ":");
        if (own == length && strncmp(word, name, length) == 0)
            return attribute->type == 0 || word[own + 1] == letters[attribute->type] ? word : NULL;
        word += own + 2;
    }
    return NULL;
}

const char *dv_onnx_find_stray_attribute(const DvOnnxRow *row, const Pb__Node *node)
{
    for (gsize i = 0; i < node->n_attribute; i++) {
        const char *place = find_attribute(row, node->attribute[i]);
        for (gsize k = 0; place && k < i; k++)
            place = find_attribute(row, node->attribute[k]) == place ? NULL : place;
        if (!place)
            return dv_onnx_text(node->attribute[i]->name);
    }
    return NULL;
}

/* What to do about a missing operator: the first of these that matches it. */
static const struct {
    const char *pattern, *text;
} ways_on[] = {
    {"QLinear|Integer|QGemm|DynamicQuantize|NBits",
     N_("Arithmetic in integers has no gradient, so use the float model, or quantise it in the QDQ format. "
        "“compare --runtime” can hold this file against its original.")},
    {"^com\\.microsoft\\.",
     N_("If ONNX Runtime's optimiser has rewritten the model, use it as it was exported.")},
    {"^ai\\.onnx\\.ml\\.",
     N_("Export a neural network or a linear model, with no other preprocessing than a scaler.")},
    {"^(LSTM|GRU|RNN|Loop|Scan)$", N_("Use a convolutional or dense network, or a transformer.")},
    {"^(ArgMax|ArgMin|TopK|Hardmax|NonMaxSuppression)$",
     N_("A choice among scores has no gradient, so export the model with the scores as its output.")},
    {"", N_("Build the model from the operators that the manual lists under “Model files”, and export it "
            "again.")},
};

/* Each way on that some operator needs. Free it. */
static char *list_ways_on(const GArray *parts)
{
    GString *text = g_string_new(NULL);
    g_autofree bool *is_settled = g_new0(bool, parts->len);
    for (gsize i = 0; i < G_N_ELEMENTS(ways_on); i++) {
        g_autoptr(GRegex) pattern = g_regex_new(ways_on[i].pattern, 0, 0, NULL);
        bool is_needed = false;
        for (guint k = 0; k < parts->len; k++) {
            const DvPart *part = &g_array_index(parts, DvPart, k);
            if (!part->supported && !is_settled[k] && g_regex_match(pattern, part->op, 0, NULL))
                is_needed = is_settled[k] = true;
        }
        if (is_needed)
            g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "", _(ways_on[i].text));
    }
    return g_string_free(text, false);
}

bool dv_onnx_check_support(const DvOnnxImport *im, DvModelFile *file, GError **error)
{
    bool all = true;
    for (guint i = 0; i < im->steps->len; i++) {
        const Pb__Node *node = g_array_index(im->steps, DvOnnxStep, i).node;
        const DvOnnxRow *row = dv_onnx_find_row(node);
        const char *stray = row ? dv_onnx_find_stray_attribute(row, node) : NULL;
        g_autofree char *op = dv_onnx_is_standard(node->domain)
                                  ? g_strdup(dv_onnx_text(node->op_type))
                                  : g_strconcat(node->domain, ".", node->op_type, NULL);
        g_autofree char *form = stray ? g_strdup_printf(_("%s with the attribute “%s”"), op, stray) : NULL;
        dv_model_file_add_part(file, dv_onnx_name_node(node), form ? form : op, row && !stray);
        all &= row && !stray;
    }
    g_autofree char *way_on = all ? NULL : list_ways_on(file->parts);
    if (all || dv_model_file_check_parts(file, way_on, error))
        return true;
    dv_model_kind_check(dv_model_kind_of_parts(file->parts), error);
    return false;
}
