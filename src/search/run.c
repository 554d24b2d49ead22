#include "search/run.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/file.h"
#include "config.h"
#include "io/image.h"
#include "search/constraint.h"

#define OTHERS_FILE "other-seeds.jsonl"
#define IMAGES_FOLDER "images"

/* A file of one JSON object a line. */
typedef struct {
    char *path;
    int fd;
    off_t length;
} Lines;

struct DvRun {
    char *folder;
    const DvRunner *runner;
    const DvSeeds *seeds;
    DvSettings settings;
    DvTotals totals;
    GHashTable *ids; /* How many findings each seed has had */
    Lines findings, others;
};

static bool refuse_taken(const DvRun *run, const char *name, GError **error)
{
    return dv_refuse(error,
                     _("%s: The folder already holds a run, or at least “%s”, and was left as it is. Choose "
                       "another folder."),
                     run->folder, name);
}

static bool lines_create(const DvRun *run, Lines *lines, const char *name, GError **error)
{
    lines->path = g_build_filename(run->folder, name, NULL);
    lines->fd = g_open(lines->path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    if (lines->fd >= 0)
        return true;
    return errno == EEXIST ? refuse_taken(run, name, error) : dv_file_write_failed(lines->path, errno, error);
}

/* Appends a whole line or nothing. */
static bool lines_append(Lines *lines, const cJSON *json, GError **error)
{
    g_autofree char *text = dv_json_print(json, false);
    const size_t length = strlen(text);
    for (size_t done = 0; done < length;) {
        const ssize_t written = write(lines->fd, text + done, length - done);
        if (written < 0 && errno != EINTR) {
            const int cause = errno;
            return dv_file_write_failed(lines->path, ftruncate(lines->fd, lines->length) == 0 ? cause : errno,
                                        error);
        }
        done += MAX(written, 0);
    }
    lines->length += (off_t)length;
    return true;
}

static void lines_clear(Lines *lines)
{
    if (lines->fd >= 0)
        close(lines->fd);
    g_free(lines->path);
}

cJSON *dv_run_summarize(const DvRun *run, const DvCoverage *coverage, double seconds)
{
    cJSON *json = cJSON_CreateObject();
    dv_totals_add_to_json(&run->totals, json);
    cJSON_AddNumberToObject(json, "seconds", seconds);
    dv_coverage_add_to_json(coverage, dv_settings_get_rule(&run->settings), json);
    if (run->settings.coverage_goal > 0)
        cJSON_AddBoolToObject(json, "goal_reached", dv_settings_goal_is_reached(&run->settings, coverage));
    return json;
}

/* `totals`, which is taken, is NULL while the run goes on. */
static bool save_description(const DvRun *run, cJSON *totals, GError **error)
{
    const DvSuite *suite = run->runner->suite;
    const DvSource *source = dv_seeds_get_source(run->seeds);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", DV_RUN_FORMAT);
    cJSON_AddStringToObject(json, "version", DV_VERSION);
    cJSON_AddStringToObject(json, "suite", suite->bundled ? suite->bundled : suite->path);

    /* A bundled suite's own seeds are wherever that suite is. */
    if (!suite->bundled || g_strcmp0(source->path, suite->seeds.path) != 0) {
        cJSON *seeds = cJSON_AddObjectToObject(json, "seeds");
        cJSON_AddStringToObject(seeds, "path", source->path);
        if (source->labels)
            cJSON_AddStringToObject(seeds, "labels", source->labels);
    }

    cJSON *models = cJSON_AddArrayToObject(json, "models");
    for (int k = 0; k < suite->n_models; k++) {
        cJSON *model = dv_json_append_object(models);
        cJSON_AddStringToObject(model, "name", suite->models[k].name);
        cJSON_AddStringToObject(model, "sha256", suite->models[k].sha256);
    }
    cJSON_AddStringToObject(json, "device", run->runner->backend->device);
    cJSON_AddStringToObject(json, "kernels", run->runner->backend->kernels);
    cJSON_AddItemToObject(json, "settings", dv_settings_to_json(&run->settings, NULL));
    cJSON_AddBoolToObject(json, "complete", totals != NULL);
    if (totals)
        cJSON_AddItemToObject(json, "totals", totals);

    g_autofree char *path = g_build_filename(run->folder, DV_RUN_FILE, NULL);
    return dv_json_save(json, path, error);
}

static bool claim_folder(DvRun *run, GError **error)
{
    static const char *const ours[] = {DV_RUN_FILE, DV_FINDINGS_FILE, OTHERS_FILE, IMAGES_FOLDER};
    for (gsize i = 0; i < G_N_ELEMENTS(ours); i++) {
        g_autofree char *path = g_build_filename(run->folder, ours[i], NULL);
        GStatBuf status;
        if (g_lstat(path, &status) == 0)
            return refuse_taken(run, ours[i], error);
    }
    if (g_mkdir_with_parents(run->folder, 0777) != 0)
        return dv_refuse(error, _("%s: The folder cannot be made (%s). Choose another."), run->folder,
                         g_strerror(errno));

    /* Of two processes that get this far, only one can create the first file. */
    if (!lines_create(run, &run->findings, DV_FINDINGS_FILE, error) ||
        !lines_create(run, &run->others, OTHERS_FILE, error))
        return false;
    g_autofree char *images = g_build_filename(run->folder, IMAGES_FOLDER, NULL);
    return g_mkdir(images, 0777) == 0 || dv_file_write_failed(images, errno, error);
}

DvRun *dv_run_create(const char *folder, const DvRunner *runner, const DvSeeds *seeds,
                     const DvSettings *settings, GError **error)
{
    if (!*folder) {
        dv_set_input_error(error, _("The folder's name is empty. Give it one."));
        return NULL;
    }
    g_autoptr(DvRun) run = g_new0(DvRun, 1);
    *run = (DvRun){
        .folder = g_strdup(folder),
        .runner = runner,
        .seeds = seeds,
        .settings = *settings,
        .ids = g_hash_table_new(NULL, NULL),
        .findings.fd = -1,
        .others.fd = -1,
    };
    return claim_folder(run, error) && save_description(run, NULL, error) ? g_steal_pointer(&run) : NULL;
}

void dv_run_free(DvRun *run)
{
    lines_clear(&run->findings);
    lines_clear(&run->others);
    g_hash_table_unref(run->ids);
    g_free(run->folder);
    g_free(run);
}

/* The keys that findings and other seeds share. */
static void add_outcome(cJSON *json, const DvAscent *ascent)
{
    cJSON_AddNumberToObject(json, "seed", ascent->seed_index);
    if (ascent->label != DV_NO_LABEL)
        cJSON_AddNumberToObject(json, "label", ascent->label);
    cJSON *classes = cJSON_AddArrayToObject(json, "classes");
    for (int k = 0; k < ascent->suite->n_models; k++)
        cJSON_AddItemToArray(classes, cJSON_CreateNumber(ascent->answers[k].class));
    cJSON_AddNumberToObject(json, "steps", ascent->step);
}

static void add_distances(cJSON *json, const DvAscent *ascent)
{
    const DvDistances distances = dv_ascent_get_distances(ascent);
    cJSON *object = cJSON_AddObjectToObject(json, "distances");
    cJSON_AddNumberToObject(object, "l0", distances.l0);
    cJSON_AddNumberToObject(object, "l1", distances.l1);
    cJSON_AddNumberToObject(object, "l2", distances.l2);
    cJSON_AddNumberToObject(object, "linf", distances.linf);
}

/* With the run's settings and the seed, this repeats the ascent whatever the coverage is by then. */
static void add_replay(cJSON *json, const DvRun *run, const DvAscent *ascent)
{
    cJSON *replay = cJSON_AddObjectToObject(json, "replay");
    cJSON_AddNumberToObject(replay, "rng_seed", ascent->rng_seed);
    cJSON_AddNumberToObject(replay, "attempt", ascent->attempt);

    cJSON *neurons = cJSON_AddArrayToObject(replay, "neurons");
    for (guint i = 0; i < ascent->aim_log->len; i++) {
        const DvAimEntry *entry = &g_array_index(ascent->aim_log, DvAimEntry, i);
        cJSON_AddItemToArray(
            neurons,
            cJSON_CreateIntArray((const int[]){entry->step, entry->model, entry->neuron, entry->pinned}, 4));
    }

    cJSON *changes = cJSON_AddArrayToObject(replay, "changes");
    const DvSettings *before = &run->settings;
    for (guint i = 0; i < ascent->settings_log->len; i++) {
        const DvSettingsEntry *entry = &g_array_index(ascent->settings_log, DvSettingsEntry, i);
        if (dv_settings_equal(&entry->settings, before))
            continue;
        cJSON *change = dv_json_append_object(changes);
        cJSON_AddNumberToObject(change, "step", entry->step);
        cJSON_AddItemToObject(change, "settings", dv_settings_to_json(&entry->settings, before));
        before = &entry->settings;
    }
}

static bool save_image(const DvRun *run, const char *name, const float *values, GError **error)
{
    g_autofree char *path = g_build_filename(run->folder, name, NULL);
    g_autoptr(GBytes) png = dv_image_encode_png(run->runner->suite->input, values);
    return dv_file_write(path, png, error);
}

static bool add_finding(DvRun *run, const DvAscent *ascent, GError **error)
{
    const int earlier = GPOINTER_TO_INT(g_hash_table_lookup(run->ids, GINT_TO_POINTER(ascent->seed_index)));
    g_hash_table_insert(run->ids, GINT_TO_POINTER(ascent->seed_index), GINT_TO_POINTER(earlier + 1));
    g_autofree char *id = g_strdup_printf("%06d-%d", ascent->seed_index, earlier);
    g_autofree char *file = g_strdup_printf(IMAGES_FOLDER "/%s.png", id);
    g_autofree char *seed_file = g_strdup_printf(IMAGES_FOLDER "/%06d-seed.png", ascent->seed_index);

    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "id", id);
    add_outcome(json, ascent);
    cJSON_AddStringToObject(json, "file", file);
    cJSON_AddStringToObject(json, "seed_file", seed_file);
    cJSON_AddNumberToObject(json, "seed_class", ascent->seed_class);
    cJSON_AddNumberToObject(json, "dissenter", dv_ascent_get_dissenter(ascent));
    cJSON_AddNumberToObject(json, "target", ascent->target);
    cJSON_AddNumberToObject(json, "back_steps", ascent->back_steps);
    add_distances(json, ascent);
    dv_constraint_add_to_json(ascent, dv_ascent_get_settings(ascent), json);
    add_replay(json, run, ascent);

    return (earlier > 0 || save_image(run, seed_file, ascent->seed, error)) &&
           save_image(run, file, ascent->input, error) && lines_append(&run->findings, json, error);
}

static bool add_other(DvRun *run, const DvAscent *ascent, GError **error)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    add_outcome(json, ascent);
    cJSON_AddStringToObject(json, "outcome", dv_ascent_state_get_name(ascent->state));
    return lines_append(&run->others, json, error);
}

bool dv_run_add(DvRun *run, const DvAscent *ascent, GError **error)
{
    g_assert(dv_ascent_has_ended(ascent));
    if (!(ascent->state == DV_ASCENT_FOUND ? add_finding : add_other)(run, ascent, error))
        return false;
    dv_totals_add(&run->totals, ascent);
    return true;
}

bool dv_run_finish(DvRun *run, const DvCoverage *coverage, double seconds, GError **error)
{
    return save_description(run, dv_run_summarize(run, coverage, seconds), error);
}

const DvTotals *dv_run_get_totals(const DvRun *run)
{
    return &run->totals;
}
