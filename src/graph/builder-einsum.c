/* Einstein's notation, as transpositions, sums and products of matrices. */
#include "graph/builder-private.h"

/* A value with a label for each axis. Those that "..." stands for are digits, which count down to 0. */
typedef struct {
    const DvValue *value;
    char labels[2 * DV_MAX_RANK + 1];
} Operand;

static void append(char *labels, char label)
{
    const gsize length = strlen(labels);
    labels[length] = label;
    labels[length + 1] = '\0';
}

/* `spare` is how many axes the dots stand for. */
static bool read_labels(const char *text, int spare, char *labels)
{
    bool has_dots = false;
    for (*labels = '\0'; *text && strlen(labels) <= DV_MAX_RANK; text++) {
        if (!has_dots && spare >= 0 && g_str_has_prefix(text, "...")) {
            for (int i = spare - 1; i >= 0; i--)
                append(labels, (char)('0' + i));
            has_dots = true;
            text += 2;
        } else if (g_ascii_isalpha(*text) && !strchr(labels, *text)) {
            append(labels, *text);
        } else {
            return false;
        }
    }
    return strlen(labels) <= DV_MAX_RANK;
}

static int get_size(const Operand *x, char label)
{
    return x->value->dims.sizes[strchr(x->labels, label) - x->labels];
}

static int multiply_sizes(const Operand *x, const char *labels)
{
    int product = 1;
    for (; *labels; labels++)
        product *= get_size(x, *labels);
    return product;
}

static void add_sizes(DvDims *dims, const Operand *x, const char *labels)
{
    for (; *labels; labels++)
        dims->sizes[dims->rank++] = get_size(x, *labels);
}

/* Sums over the axes that nothing later has. */
static void sum_unwanted(DvBuilder *b, Operand *x, const char *wanted)
{
    Operand y = {0};
    unsigned axes = 0;
    for (int axis = 0; x->labels[axis]; axis++) {
        if (strchr(wanted, x->labels[axis]))
            append(y.labels, x->labels[axis]);
        else
            axes |= 1U << axis;
    }
    y.value = axes ? dv_build_reduce(b, x->value, DV_COMBINE_ADD, axes, false) : x->value;
    *x = y;
}

static const DvValue *arrange(DvBuilder *b, const Operand *x, const char *first, const char *second,
                              const char *third)
{
    g_autofree char *labels = g_strconcat(first, second, third, NULL);
    DvDims order = {0};
    for (const char *label = labels; *label; label++)
        order.sizes[order.rank++] = (int)(strchr(x->labels, *label) - x->labels);
    return dv_build_transpose(b, x->value, order);
}

/* `kept` are the labels that the result or a later operand has. */
static Operand multiply(DvBuilder *b, Operand x, Operand y, const char *kept)
{
    g_autofree char *for_x = g_strconcat(kept, y.labels, NULL);
    g_autofree char *for_y = g_strconcat(kept, x.labels, NULL);
    sum_unwanted(b, &x, for_x);
    sum_unwanted(b, &y, for_y);
    char batch[DV_MAX_RANK + 1] = "";
    char rows[DV_MAX_RANK + 1] = "";
    char terms[DV_MAX_RANK + 1] = "";
    char columns[DV_MAX_RANK + 1] = "";
    for (const char *label = x.labels; *label; label++)
        append(!strchr(y.labels, *label) ? rows : strchr(kept, *label) ? batch : terms, *label);
    for (const char *label = y.labels; *label; label++)
        if (!strchr(x.labels, *label))
            append(columns, *label);
    if (b->error || strlen(batch) + MAX(strlen(rows), 1) + MAX(strlen(columns), 1) > DV_MAX_RANK)
        return (Operand){.value = dv_build_refuse(b, "equation")};

    /* Against weights, the rows keep their axes, so that they stay the layer's positions. */
    const bool is_layer = !*batch && dv_value_is_constant(y.value) && !dv_value_is_constant(x.value);
    DvDims left = {0};
    DvDims right = {0};
    add_sizes(&left, &x, is_layer ? rows : batch);
    add_sizes(&right, &y, batch);
    if (!is_layer)
        left.sizes[left.rank++] = multiply_sizes(&x, rows);
    left.sizes[left.rank++] = multiply_sizes(&x, terms);
    right.sizes[right.rank++] = multiply_sizes(&y, terms);
    right.sizes[right.rank++] = multiply_sizes(&y, columns);
    const DvValue *product =
        dv_build_matmul(b, dv_build_reshape(b, arrange(b, &x, batch, rows, terms), left),
                        dv_build_reshape(b, arrange(b, &y, batch, terms, columns), right));
    if (!product)
        return (Operand){0};
    DvDims dims = product->dims;
    dims.rank = (int)strlen(batch);
    add_sizes(&dims, &x, rows);
    add_sizes(&dims, &y, columns);
    Operand z = {.value = dv_build_reshape(b, product, dims)};
    g_snprintf(z.labels, sizeof z.labels, "%.8s%.*s%.*s", batch, DV_MAX_RANK, rows, DV_MAX_RANK, columns);
    return z;
}

/* Without an arrow, the result has the dots, and then the letters that come once, in order. */
static char *make_result(const char *operands)
{
    GString *result = g_string_new("...");
    for (int letter = 'A'; letter <= 'z'; letter++)
        if (g_ascii_isalpha(letter) && strchr(operands, letter) &&
            strchr(operands, letter) == strrchr(operands, letter))
            g_string_append_c(result, (char)letter);
    return g_string_free(result, FALSE);
}

const DvValue *dv_build_einsum(DvBuilder *b, const char *equation, const DvValue *const *values, int count)
{
    g_auto(GStrv) words = g_strsplit(equation, " ", -1);
    g_autofree char *packed = g_strjoinv("", words);
    g_auto(GStrv) sides = g_strsplit(packed, "->", 2);
    g_auto(GStrv) texts = g_strsplit(sides[0] ? sides[0] : "", ",", -1);
    if (b->error || !sides[0] || count < 1 || count > DV_MAX_RANK || (int)g_strv_length(texts) != count)
        return dv_build_refuse(b, "equation");

    Operand operands[DV_MAX_RANK];
    g_autoptr(GString) all = g_string_new(NULL);
    int most_spare = 0;
    for (int i = 0; i < count; i++) {
        const int spare = strchr(texts[i], '.') ? values[i]->dims.rank - ((int)strlen(texts[i]) - 3) : 0;
        operands[i].value = values[i];
        if (spare > DV_MAX_RANK || !read_labels(texts[i], spare, operands[i].labels) ||
            (int)strlen(operands[i].labels) != values[i]->dims.rank)
            return dv_build_refuse(b, "equation");
        g_string_append(all, operands[i].labels);
        most_spare = MAX(most_spare, spare);
    }
    g_autofree char *text = sides[1] ? g_strdup(sides[1]) : make_result(sides[0]);
    char result[sizeof operands->labels];
    if (!read_labels(text, most_spare, result) || strspn(result, all->str) != strlen(result))
        return dv_build_refuse(b, "equation");

    Operand x = operands[0];
    for (int i = 1; x.value && i < count; i++) {
        g_autoptr(GString) kept = g_string_new(result);
        for (int later = i + 1; later < count; later++)
            g_string_append(kept, operands[later].labels);
        const bool swaps = dv_value_is_constant(x.value);
        x = multiply(b, swaps ? operands[i] : x, swaps ? x : operands[i], kept->str);
    }
    if (x.value)
        sum_unwanted(b, &x, result);
    return x.value ? arrange(b, &x, result, "", "") : NULL;
}
