#include "coverage/profile.h"

#include <math.h>

#include "base/file.h"
#include "base/machine.h"
#include "config.h"
#include "runtime/scan.h"

enum {
    DIGEST_BYTES = 32,
};

static gsize count_neurons(const DvSuite *suite, DvUnit unit)
{
    return unit == DV_UNIT_CHANNEL ? suite->n_neurons : suite->n_elements;
}

bool dv_profile_check_possible(const DvSuite *suite, GError **error)
{
    return suite->training.path ||
           dv_refuse(
               error,
               _("%s: This needs each neuron's range over the training data, and the suite names none. "
                 "Add \"training\": \"PATH\" to it, with a file or folder of inputs. They need no labels."),
               suite->path);
}

/* ---- The cache. A file holds the ranges, and then their SHA-256. ---- */

/* Raise it when the same files of models or seeds come to be read otherwise. */
#define READING "2"

static bool add_file(GChecksum *checksum, const char *path, const DvRunContext *context, GError **error)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInputStream) stream = g_file_read(file, context->cancellable, error);
    guint8 piece[1 << 16];
    gssize size = stream ? 1 : -1;
    while (size > 0) {
        size = g_input_stream_read(G_INPUT_STREAM(stream), piece, sizeof piece, context->cancellable, error);
        g_checksum_update(checksum, piece, MAX(size, 0));
    }
    return size == 0;
}

/* Other kernels round otherwise, and would take some of the training data itself out of its range. */
static void add_models(GChecksum *checksum, const DvRunner *runner, DvUnit unit)
{
    const DvSuite *suite = runner->suite;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s %s %d %" G_GUINT64_FORMAT " %dx%d", DV_VERSION "/" READING,
                    dv_runner_get_place(runner).backend->kernels, unit, dv_framing_digest(suite->framing),
                    suite->input.width, suite->input.height);
    for (int i = 0; suite->features && i < suite->features->count; i++)
        g_string_append_printf(text, "\n%s", suite->features->all[i].name);
    for (const DvModel *model = suite->models; model < suite->models + suite->n_models; model++) {
        const DvNode *first = &model->graph->nodes[MIN(1, model->graph->n_nodes - 1)];
        g_string_append_printf(text, "\n%s %d %d", model->sha256, first->reversed,
                               model->graph->nodes[MIN(2, model->graph->n_nodes - 1)].op);
        if (model->adaptation.resizes)
            g_string_append_printf(text, " %d %a", model->adaptation.interpolation, model->adaptation.share);
        for (int i = 0; i < model->layers->n_layers; i++)
            g_string_append_printf(text, " %d", model->layers->layers[i].node);
        if (first->op == DV_OP_NORMALIZE) {
            g_checksum_update(checksum, (const guchar *)first->weights,
                              (gssize)sizeof(float) * first->n_weights);
            g_checksum_update(checksum, (const guchar *)first->bias, (gssize)sizeof(float) * first->n_bias);
        }
    }
    g_checksum_update(checksum, (const guchar *)text->str, (gssize)text->len);
}

static char *locate_cache(const DvRunner *runner, DvUnit unit, const DvSeeds *training,
                          const DvRunContext *context, GError **error)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    add_models(checksum, runner, unit);
    for (int i = 0; i < dv_seeds_count(training); i++) {
        const char *file = dv_seeds_get_file(training, i);
        if ((i == 0 || !g_str_equal(file, dv_seeds_get_file(training, i - 1))) &&
            !(dv_run_context_report(context, _("Checking the training data"),
                                    (double)i / dv_seeds_count(training), error) &&
              add_file(checksum, file, context, error)))
            return NULL;
    }
    const char *chosen = g_getenv("DIVERGE_PROFILES");
    return chosen && *chosen ? g_build_filename(chosen, g_checksum_get_string(checksum), NULL)
                             : g_build_filename(g_get_user_cache_dir(), "diverge", "profiles",
                                                g_checksum_get_string(checksum), NULL);
}

static void take_digest(const guint8 *data, gsize size, guint8 digest[DIGEST_BYTES])
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, data, (gssize)size);
    g_checksum_get_digest(checksum, digest, &(gsize){DIGEST_BYTES});
}

static GBytes *load(const char *path, gsize size)
{
    g_autoptr(GBytes) bytes = dv_file_read(path, size + DIGEST_BYTES, NULL);
    if (!bytes || g_bytes_get_size(bytes) != size + DIGEST_BYTES)
        return NULL;
    const guint8 *data = g_bytes_get_data(bytes, NULL);
    guint8 digest[DIGEST_BYTES];
    take_digest(data, size, digest);
    return memcmp(digest, data + size, DIGEST_BYTES) == 0 ? g_steal_pointer(&bytes) : NULL;
}

/* ---- Measuring ---- */

typedef struct {
    DvUnit unit;
    gsize count;
    DvRange *ranges; /* [thread][count] */
} Measuring;

static void widen(DvRange *restrict ranges, const float *restrict values, int count)
{
    for (int n = 0; n < count; n++)
        ranges[n] = (DvRange){MIN(values[n], ranges[n].low), MAX(values[n], ranges[n].high)};
}

static bool take(DvRunner *runner, int thread, int place, void *data, GError **error)
{
    const Measuring *measuring = data;
    g_auto(DvActivationReader) reader = {.runner = runner};
    DvRange *ranges = measuring->ranges + measuring->count * thread;
    for (int k = 0; k < runner->suite->n_models; k++) {
        const DvLayers *layers = runner->suite->models[k].layers;
        const bool counts = dv_activations_count(runner, 0, k);
        for (const DvLayer *layer = layers->layers; layer < layers->layers + layers->n_layers; layer++) {
            const float *values = dv_activations_read(&reader, k, layer, measuring->unit, error);
            if (!values)
                return false;
            if (counts)
                widen(ranges, values, dv_layer_count(layer, measuring->unit));
            ranges += dv_layer_count(layer, measuring->unit);
        }
    }
    return true;
}

static GBytes *measure(const DvRunner *runner, DvUnit unit, const DvSeeds *training,
                       const DvRunContext *context, GError **error)
{
    const gsize count = count_neurons(runner->suite, unit);
    const gsize size = sizeof(DvRange) * count;
    DvRunContext own = *context;
    own.threads = (int)CLAMP(dv_count_memory() / 4 / (double)(size + 1), 1, context->threads);
    if (!dv_check_memory((double)size * own.threads, error))
        return NULL;
    g_autofree DvRange *ranges = g_new(DvRange, count * own.threads + DIGEST_BYTES);
    for (gsize n = 0; n < count * own.threads; n++)
        ranges[n] = (DvRange){INFINITY, -INFINITY};

    Measuring measuring = {unit, count, ranges};
    const char *stage = _("Profiling the training data");
    if (!dv_scan(runner, &(DvScan){training, NULL, dv_seeds_count(training), stage, take, &measuring}, &own,
                 error))
        return NULL;
    for (int thread = 1; thread < own.threads; thread++)
        for (gsize n = 0; n < count; n++)
            ranges[n] = (DvRange){MIN(ranges[n].low, ranges[count * thread + n].low),
                                  MAX(ranges[n].high, ranges[count * thread + n].high)};
    take_digest((const guint8 *)ranges, size, (guint8 *)ranges + size);
    return g_bytes_new_take(g_realloc(g_steal_pointer(&ranges), size + DIGEST_BYTES), size + DIGEST_BYTES);
}

static GBytes *obtain(const DvRunner *runner, DvUnit unit, const DvRunContext *context, GError **error)
{
    const DvSuite *suite = runner->suite;
    g_autoptr(DvSeeds) training =
        dv_profile_check_possible(suite, error) ? dv_suite_open_training(suite, false, error) : NULL;
    g_autofree char *path = training ? locate_cache(runner, unit, training, context, error) : NULL;
    if (!path)
        return NULL;
    GBytes *bytes = load(path, sizeof(DvRange) * count_neurons(suite, unit));
    if (bytes)
        return bytes;
    bytes = measure(runner, unit, training, context, error);

    /* Without the cache it only takes longer next time. */
    g_autofree char *folder = g_path_get_dirname(path);
    if (bytes && g_mkdir_with_parents(folder, 0700) == 0)
        dv_file_write(path, bytes, NULL);
    return bytes;
}

const DvRange *dv_profile_peek(const DvSuite *suite, DvUnit unit)
{
    GBytes *bytes = g_atomic_pointer_get(&suite->memo->profiles[unit]);
    return bytes ? g_bytes_get_data(bytes, NULL) : NULL;
}

const DvRange *dv_profile_get(const DvRunner *runner, DvUnit unit, const DvRunContext *context,
                              GError **error)
{
    DvSuiteMemo *memo = runner->suite->memo;
    while (!g_mutex_trylock(&memo->lock)) {
        if (!dv_run_context_report(context, _("Profiling the training data"), 0, error))
            return NULL;
        g_usleep(G_USEC_PER_SEC / 100);
    }
    if (!memo->profiles[unit])
        g_atomic_pointer_set(&memo->profiles[unit], obtain(runner, unit, context, error));
    const DvRange *profile = dv_profile_peek(runner->suite, unit);
    g_mutex_unlock(&memo->lock);
    return profile;
}

const DvRange *dv_activations_get_ranges(const DvActivationReader *reader, int model, const DvLayer *layer,
                                         DvUnit unit, GError **error)
{
    const DvSuite *suite = reader->runner->suite;
    const DvRange *profile = dv_profile_peek(suite, unit);
    if (!profile)
        profile = dv_profile_get(
            reader->runner, unit,
            &(DvRunContext){dv_machine_count_cores(), .cancellable = reader->cancellable}, error);
    return profile ? dv_profile_at(profile, &suite->models[model], layer, unit) : NULL;
}
