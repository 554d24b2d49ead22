#include "io/idx.h"

enum {
    UNSIGNED_BYTE = 0x08,
    LAST_TYPE = 0x0e,
};

bool dv_idx_is_known(GBytes *bytes)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    return size >= 4 && data[0] == 0 && data[1] == 0 && data[2] >= UNSIGNED_BYTE && data[2] <= LAST_TYPE;
}

bool dv_idx_parse(GBytes *head, gsize whole, const char *path, DvIdx *idx, GError **error)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(head, &size);
    if (!dv_idx_is_known(head))
        return dv_refuse(error, _("%s: This is not an IDX file. Use one like MNIST's, gzipped or not."),
                         path);

    const int rank = data[3];
    if (data[2] != UNSIGNED_BYTE || rank < 1 || rank > 4)
        return dv_refuse(
            error, _("%s: An IDX file must hold unsigned bytes on one to four axes. Convert it."), path);

    const gsize header = 4 + 4 * (gsize)rank;
    double sizes[4] = {1, 1, 1, 1};
    for (int i = 0; i < rank && size >= header; i++) {
        guint32 big_endian = 0;
        memcpy(&big_endian, data + 4 + 4 * i, sizeof big_endian);
        sizes[i] = GUINT32_FROM_BE(big_endian);
    }

    const double promised = sizes[0] * sizes[1] * sizes[2] * sizes[3];
    if (promised == 0)
        return dv_refuse(error, _("%s: The IDX file is empty. Use one with at least one item."), path);
    if ((double)whole != (double)header + promised)
        return dv_refuse(
            error,
            _("%s: The header promises %.0f bytes and there are %.0f, so the file is cut short or "
              "damaged. Copy it again."),
            path, (double)header + promised, (double)whole);

    *idx = (DvIdx){(int)sizes[0], rank, {(int)sizes[1], (int)sizes[2], (int)sizes[3]}, header};
    return true;
}
