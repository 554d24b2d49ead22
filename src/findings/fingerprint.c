#include "findings/fingerprint.h"

#include <glib/gstdio.h>
#include <math.h>
#include <zlib.h>

/* A run on ten seeds must not wait for a whole data set to be read. So a folder's files share this many
 * bytes, and of more than this many files only some are opened. The sizes of all count. */
#define FOLDER_BYTES (1U << 28)
#define MOST_OPENED (1 << 16)

/* One number stands for all if they are equal. */
static void add_floats(cJSON *json, const char *key, const float *values, int count)
{
    bool alike = true;
    for (int i = 1; i < count; i++)
        alike &= values[i] == values[0];
    cJSON *array = cJSON_AddArrayToObject(json, key);
    for (int i = 0; i < (alike ? 1 : count); i++)
        dv_json_append_float(array, values[i]);
}

cJSON *dv_fingerprint_preprocessing(const DvSuite *suite, int model)
{
    const cJSON *entry = cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(suite->json, "models"), model);
    g_autofree float *mean = NULL;
    g_autofree float *std = NULL;
    dv_suite_read_scaling(entry, suite->input, &mean, &std, NULL); /* It passed when the suite was loaded */
    cJSON *json = cJSON_CreateObject();
    add_floats(json, "mean", mean, suite->input.channels);
    add_floats(json, "std", std, suite->input.channels);
    if (!suite->features && suite->input.channels > 1) {
        cJSON_AddStringToObject(json, "channel_order", dv_json_peek_string(entry, "channel_order", "rgb"));
        cJSON_AddStringToObject(json, "flat_order", dv_json_peek_string(entry, "flat_order", "hwc"));
    }
    dv_adaptation_add_to_json(&suite->models[model].adaptation, json);
    return json;
}

static uLong add_number(uLong crc, guint64 number)
{
    const guint64 stored = GUINT64_TO_LE(number);
    return crc32(crc, (const Bytef *)&stored, sizeof stored);
}

/* A file that cannot be read is refused when its seed is wanted, and not before. */
static uLong add_file(uLong crc, const char *path, gsize most)
{
    GStatBuf status;
    crc = add_number(crc, g_stat(path, &status) == 0 ? (guint64)status.st_size : 0);
    FILE *file = most > 0 ? fopen(path, "rbe") : NULL;
    if (!file)
        return crc;
    Bytef piece[1 << 16];
    while (most > 0 && !feof(file) && !ferror(file)) {
        const gsize size = fread(piece, 1, MIN(sizeof piece, most), file);
        crc = crc32(crc, piece, (uInt)size);
        most -= size;
    }
    fclose(file);
    return crc;
}

char *dv_fingerprint_seeds(const DvSuite *suite, const DvSeeds *seeds)
{
    const int count = dv_seeds_count(seeds);
    const bool is_folder = g_file_test(dv_seeds_get_source(seeds)->path, G_FILE_TEST_IS_DIR);
    const gsize share = is_folder ? FOLDER_BYTES / CLAMP(count, 1, MOST_OPENED) : G_MAXSIZE;
    const int stride = (count + MOST_OPENED - 1) / MOST_OPENED;
    uLong crc = add_number(0, dv_framing_digest(suite->framing));
    for (int i = 0; i < count; i++) {
        const char *file = dv_seeds_get_file(seeds, i);
        if (suite->features)
            crc = add_number(crc, dv_vector_digest(dv_seeds_get_vector(seeds, i)));
        else if (i == 0 || !g_str_equal(file, dv_seeds_get_file(seeds, i - 1)))
            crc = add_file(crc, file, i % stride == 0 ? share : 0);
    }
    return g_strdup_printf("%08lx", crc);
}

char *dv_fingerprint_labels(const DvSeeds *seeds)
{
    if (!dv_seeds_have_labels(seeds))
        return g_strdup(DV_NO_LABELS_CHECKSUM);
    uLong crc = 0;
    for (int i = 0; i < dv_seeds_count(seeds); i++) {
        const union {
            double value;
            guint64 bits;
        } answer = {dv_seeds_get_answer(seeds, i)};
        crc = add_number(crc, isnan(answer.value) ? G_MAXUINT64 : answer.bits);
    }
    return g_strdup_printf("%08lx", crc);
}

void dv_fingerprints_remove(cJSON *description)
{
    cJSON *model = NULL;
    cJSON_ArrayForEach (model, cJSON_GetObjectItemCaseSensitive(description, "models"))
        cJSON_DeleteItemFromObjectCaseSensitive(model, DV_PREPROCESSING);
    cJSON_DeleteItemFromObjectCaseSensitive(description, DV_SEEDS_CHECKSUM);
    cJSON_DeleteItemFromObjectCaseSensitive(description, DV_LABELS_CHECKSUM);
}
