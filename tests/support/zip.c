#include "support/zip.h"

#include <zlib.h>

#include "support/support.h"

#define MEBIBYTE (1 << 20)

static void put(GByteArray *bytes, guint32 value, int size)
{
    const guint32 little = GUINT32_TO_LE(value);
    g_byte_array_append(bytes, (const guint8 *)&little, size);
}

/* Blocks that refer to nothing before them, and so can be repeated. */
static void pack(GByteArray *packed, const guint8 *data, gsize size, int times)
{
    const gsize room = size + size / 8 + 64;
    g_autofree guint8 *blocks = g_malloc(room);
    z_stream stream = {.next_in = (Bytef *)data, .avail_in = size, .next_out = blocks, .avail_out = room};
    deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    deflate(&stream, Z_FULL_FLUSH);
    for (int i = 0; i < times; i++)
        g_byte_array_append(packed, blocks, stream.total_out);
    deflateEnd(&stream);
}

static void add_member(GByteArray *zip, GByteArray *directory, const DvTestMember *member)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(member->data, &size);
    g_autofree guint8 *zeros = g_malloc0(MEBIBYTE);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    pack(packed, data, size, 1);
    pack(packed, zeros, MEBIBYTE, member->zero_mebibytes);
    put(packed, 3, 2); /* An empty last block */
    uLong sum = crc32(0, data, size);
    const uLong sum_of_zeros = crc32(0, zeros, MEBIBYTE);
    for (int i = 0; i < member->zero_mebibytes; i++)
        sum = crc32_combine(sum, sum_of_zeros, MEBIBYTE);

    /* The fields that a member's header and its entry in the directory share. */
    g_autoptr(GByteArray) fields = g_byte_array_new();
    put(fields, 20, 4);
    put(fields, Z_DEFLATED, 2);
    put(fields, 0, 4);
    put(fields, sum, 4);
    put(fields, packed->len, 4);
    put(fields, member->declared ? member->declared : size + (gsize)member->zero_mebibytes * MEBIBYTE, 4);
    put(fields, strlen(member->name), 4);

    g_byte_array_append(directory, (const guint8 *)"PK\1\2\24\0", 6);
    g_byte_array_append(directory, fields->data, fields->len);
    g_byte_array_append(directory, zeros, 10);
    put(directory, zip->len, 4);
    g_byte_array_append(directory, (const guint8 *)member->name, strlen(member->name));

    g_byte_array_append(zip, (const guint8 *)"PK\3\4", 4);
    g_byte_array_append(zip, fields->data, fields->len);
    g_byte_array_append(zip, (const guint8 *)member->name, strlen(member->name));
    g_byte_array_append(zip, packed->data, packed->len);
}

const char *dv_test_write_zip(const char *name, const DvTestMember *members)
{
    g_autoptr(GByteArray) zip = g_byte_array_new();
    g_autoptr(GByteArray) directory = g_byte_array_new();
    int count = 0;
    for (; members[count].name; count++)
        add_member(zip, directory, &members[count]);
    const guint start = zip->len;
    g_byte_array_append(zip, directory->data, directory->len);
    g_byte_array_append(zip, (const guint8 *)"PK\5\6\0\0\0\0", 8);
    put(zip, count, 2);
    put(zip, count, 2);
    put(zip, directory->len, 4);
    put(zip, start, 4);
    put(zip, 0, 2);
    return dv_test_write_bytes(name, zip->data, zip->len);
}
