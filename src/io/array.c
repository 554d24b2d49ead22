#include "io/array.h"

#include "base/text.h"

enum {
    IDX_UNSIGNED_BYTE = 0x08,
    IDX_LAST_TYPE = 0x0e,
    CIFAR_SIDE = 32,
    CIFAR_IMAGE = 3 * CIFAR_SIDE * CIFAR_SIDE,
};

static bool is_idx(const guint8 *data, gsize size)
{
    return size >= 4 && data[0] == 0 && data[1] == 0 && data[2] >= IDX_UNSIGNED_BYTE &&
           data[2] <= IDX_LAST_TYPE;
}

static bool is_npy(const guint8 *data, gsize size)
{
    return size >= 12 && memcmp(data, "\x93NUMPY", 6) == 0;
}

/* 1 for CIFAR-10, 2 for CIFAR-100, whose second is the fine one; or 0. */
static int count_cifar_labels(gsize whole, const char *path)
{
    if (whole == 0 ||
        !(g_str_has_suffix(path, ".bin.gz") || dv_text_has_ending(path, (const char *const[]){"bin", NULL})))
        return 0;
    return whole % (CIFAR_IMAGE + 1) == 0 ? 1 : whole % (CIFAR_IMAGE + 2) == 0 ? 2 : 0;
}

/* Checks the sizes against the file, and works out the strides. */
static bool lay_out(DvArray *array, const double *sizes, bool by_column, gsize whole, const char *path,
                    GError **error)
{
    double promised = array->type.size;
    for (int axis = 0; axis < array->rank; axis++)
        promised *= sizes[axis];
    if (promised == 0)
        return dv_refuse(error, _("%s: The array is empty. Use one with at least one item."), path);
    if ((double)whole != (double)array->start + promised)
        return dv_refuse(error,
                         _("%s: The header promises %.0f bytes and there are %.0f, so the file is cut short "
                           "or damaged. Copy it again."),
                         path, (double)array->start + promised, (double)whole);
    gsize stride = array->type.size;
    for (int i = 0; i < DV_ARRAY_RANK; i++) {
        const int axis = by_column ? i : DV_ARRAY_RANK - 1 - i;
        array->sizes[axis] = axis < array->rank ? (int)sizes[axis] : 1;
        array->strides[axis] = stride;
        stride *= array->sizes[axis];
    }
    return true;
}

static bool parse_idx(const guint8 *data, gsize size, gsize whole, const char *path, DvArray *array,
                      GError **error)
{
    *array = (DvArray){{DV_NUMBER_UNSIGNED, .size = 1}, data[3], .start = 4 + 4 * (gsize)data[3]};
    if (data[2] != IDX_UNSIGNED_BYTE || array->rank < 1 || array->rank > DV_ARRAY_RANK)
        return dv_refuse(
            error, _("%s: An IDX file must hold unsigned bytes on one to four axes. Convert it."), path);
    double sizes[DV_ARRAY_RANK] = {1, 1, 1, 1};
    for (int axis = 0; axis < array->rank && size >= array->start; axis++)
        sizes[axis] = dv_number_read((DvNumberType){DV_NUMBER_UNSIGNED, 4, true}, data + 4 + 4 * axis);
    return lay_out(array, sizes, false, whole, path, error);
}

/* The first group of a pattern in the header, or NULL. */
static char *find(const char *header, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static bool parse_npy(const guint8 *data, gsize size, gsize whole, const char *path, DvArray *array,
                      GError **error)
{
    const int width = data[6] == 1 ? 2 : 4;
    const gsize length = (gsize)dv_number_read((DvNumberType){DV_NUMBER_UNSIGNED, .size = width}, data + 8);
    *array = (DvArray){.start = 8 + width + length};
    g_autofree char *header = g_strndup((const char *)data + 8 + width, array->start <= size ? length : 0);
    g_autofree char *type = find(header, "descr['\"]: *['\"]([<>|=](?:[iu][1248]|f[248]|b1))['\"]");
    g_autofree char *order = find(header, "fortran_order['\"]: *(True|False)");
    g_autofree char *shape = find(header, "shape['\"]: *\\(([0-9L, ]*)\\)");
    if (!order || !shape)
        return dv_refuse(
            error, _("%s: The .npy header is cut short or damaged. Save or copy the file again."), path);
    if (!type)
        return dv_refuse(error, _("%s: The array does not hold plain numbers. Save it as uint8 or float32."),
                         path);
    array->type = (DvNumberType){type[1] == 'f'   ? DV_NUMBER_FLOAT
                                 : type[1] == 'i' ? DV_NUMBER_SIGNED
                                                  : DV_NUMBER_UNSIGNED,
                                 type[2] - '0', type[0] == '>'};
    array->is_boolean = type[1] == 'b';

    double sizes[DV_ARRAY_RANK + 1] = {0};
    for (char *at = strpbrk(shape, G_CSET_DIGITS); at && array->rank <= DV_ARRAY_RANK;
         at = strpbrk(at, G_CSET_DIGITS))
        sizes[array->rank++] = (double)g_ascii_strtoull(at, &at, 10);
    if (array->rank < 1 || array->rank > DV_ARRAY_RANK)
        return dv_refuse(error, _("%s: The array must have one to four axes. Reshape it."), path);
    return lay_out(array, sizes, *order == 'T', whole, path, error);
}

bool dv_array_parse(GBytes *head, gsize whole, const char *path, DvArray *array, GError **error)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(head, &size);
    const int labels = count_cifar_labels(whole, path);
    if (is_npy(data, size))
        return parse_npy(data, size, whole, path, array, error);
    array->rank = 0;
    if (labels == 0)
        return !is_idx(data, size) || parse_idx(data, size, whole, path, array, error);
    *array = (DvArray){{DV_NUMBER_UNSIGNED, .size = 1},
                       4,
                       {(int)(whole / (CIFAR_IMAGE + labels)), CIFAR_SIDE, CIFAR_SIDE, 3},
                       labels,
                       {CIFAR_IMAGE + labels, CIFAR_SIDE, 1, CIFAR_IMAGE / 3},
                       .is_cifar = true};
    return true;
}

bool dv_array_read(const DvArray *array, const DvBlob *blob, int index, float *values, GError **error)
{
    /* An entry is read at once, unless the file is in column order and spreads it out. */
    const gsize start = array->start + array->strides[0] * index;
    const gsize size = dv_array_count_values(array) * array->type.size;
    const bool together = array->sizes[0] == 1 || array->strides[0] >= size;
    g_autoptr(GBytes) all = together ? dv_blob_read(blob, start, size, error) : NULL;
    if (together && !all)
        return false;
    const guint8 *data = all ? g_bytes_get_data(all, NULL) : NULL;
    const bool is_plain = array->type.size == 1 && array->type.kind == DV_NUMBER_UNSIGNED;
    for (int y = 0; y < array->sizes[1]; y++) {
        for (int x = 0; x < array->sizes[2]; x++) {
            for (int c = 0; c < array->sizes[3]; c++) {
                const gsize at = y * array->strides[1] + x * array->strides[2] + c * array->strides[3];
                g_autoptr(GBytes) one = data ? NULL : dv_blob_read(blob, start + at, array->type.size, error);
                if (!data && !one)
                    return false;
                *values++ =
                    data && is_plain
                        ? (float)data[at]
                        : (float)dv_number_read(array->type, data ? data + at : g_bytes_get_data(one, NULL));
            }
        }
    }
    return true;
}

char *dv_array_describe(const DvArray *array)
{
    GString *text = g_string_new(NULL);
    for (int axis = 0; axis < array->rank; axis++)
        g_string_append_printf(text, "%s%d", axis ? "×" : "", array->sizes[axis]);
    return g_string_free(text, FALSE);
}
