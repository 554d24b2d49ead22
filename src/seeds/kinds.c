#include "seeds/kinds.h"

#include "base/limits.h"

static bool open_features(DvSeeds *seeds, GBytes *head, GError **error)
{
    return dv_seeds_open_vectors(seeds, error);
}

static bool read_features(const DvSeeds *seeds, int index, float *values, const char **remark, GError **error)
{
    dv_input_expand((DvInput){seeds->shape, seeds->features, NULL, seeds->vectors->pdata[index]}, values);
    return true;
}

/* The first that takes a source is its kind. */
static const DvSeedKind kinds[] = {
    {DV_SEEDS_OF_FEATURES, open_features, read_features},
    {DV_SEEDS_IN_FOLDER, dv_seeds_open_picture_folder, dv_seeds_read_picture},
    {DV_SEEDS_IN_FOLDER, dv_seeds_open_array_folder, dv_seeds_read_array_file},
    {DV_SEEDS_IN_FILE, dv_seeds_open_array, dv_seeds_read_array},
    {DV_SEEDS_IN_FILE, dv_seeds_open_picture, dv_seeds_read_picture},
    {DV_SEEDS_IN_FILE, dv_seeds_open_npz, dv_seeds_read_array},
    {DV_SEEDS_IN_FILE, dv_seeds_open_pixel_table, dv_seeds_read_array},
};

static bool find_kind(DvSeeds *seeds, GError **error)
{
    const char *path = seeds->source.path;
    const DvSeedPlace place = seeds->features                         ? DV_SEEDS_OF_FEATURES
                              : g_file_test(path, G_FILE_TEST_IS_DIR) ? DV_SEEDS_IN_FOLDER
                                                                      : DV_SEEDS_IN_FILE;
    g_autoptr(GBytes) head = NULL;
    if (place == DV_SEEDS_IN_FILE) {
        seeds->blob = dv_blob_open(path, DV_MAX_FILE_BYTES, error);
        head = seeds->blob ? dv_blob_read(seeds->blob, 0, DV_ARRAY_HEAD, error) : NULL;
        if (!head)
            return false;
    }
    g_autoptr(GError) cause = NULL;
    for (seeds->kind = kinds; !cause && seeds->kind < kinds + G_N_ELEMENTS(kinds); seeds->kind++)
        if (seeds->kind->place == place && seeds->kind->open(seeds, head, &cause))
            return true;
    if (dv_seeds_is_run(path) && !(seeds->files && seeds->files->len > 0) && !seeds->tables)
        return dv_refuse(
            error,
            _("%s: This is a run's folder. To use its findings as seeds, export them as images or "
              "arrays, and name those."),
            path);
    if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    return dv_refuse(
        error,
        head ? _("%s: This is not an image, nor an IDX, .npy, .npz, CIFAR or CSV file. Name one, or a "
                 "folder of images.")
             : _("%s: The folder holds no images, such as PNG or JPEG files, and no .npy files. Name "
                 "one that does, or an array's file."),
        path);
}

static DvSeeds *open_inputs(const DvSource *source, const DvSeedRules *rules, bool takes_runs, GError **error)
{
    g_autoptr(DvSeeds) seeds = g_atomic_rc_box_new0(DvSeeds);
    seeds->source = dv_source_copy(source);
    seeds->shape = rules->shape;
    seeds->framing = rules->framing;
    seeds->features = rules->features ? dv_features_ref(rules->features) : NULL;
    seeds->takes_runs = takes_runs;
    seeds->remarks = dv_remarks_new();
    return find_kind(seeds, error) ? g_steal_pointer(&seeds) : NULL;
}

DvSeeds *dv_seeds_open(const DvSource *source, DvSeedRules rules, GError **error)
{
    /* The first release counted the runs that lay among the seeds when it began. Only the count tells whether
     * those that lie there now did. */
    g_autoptr(DvSeeds) seeds = source->released_count ? open_inputs(source, &rules, true, NULL) : NULL;
    if (seeds && source->released_count > 0 && seeds->count != source->released_count)
        g_clear_pointer(&seeds, dv_seeds_unref);
    seeds = seeds ? seeds : open_inputs(source, &rules, false, error);
    return seeds && (rules.n_classes == 0 || dv_seeds_read_labels(seeds, &rules, error))
               ? g_steal_pointer(&seeds)
               : NULL;
}

bool dv_seeds_read(const DvSeeds *seeds, int index, float *values, GError **error)
{
    g_assert(index >= 0 && index < seeds->count);
    const char *remark = NULL;
    if (!seeds->kind->read(seeds, index, values, &remark, error))
        return false;
    if (!remark && !seeds->features)
        remark = dv_remark_on_pixels(values, seeds->shape);
    if (remark)
        dv_remarks_make(seeds->remarks, remark, dv_seeds_get_file(seeds, index), index);
    return true;
}

bool dv_seeds_read_input(const DvSeeds *seeds, int index, DvInput *input, GError **error)
{
    if (!seeds->features)
        return dv_seeds_read(seeds, index, input->pixels, error);
    g_clear_pointer(&input->vector, dv_vector_unref);
    input->vector = dv_vector_ref(seeds->vectors->pdata[index]);
    return true;
}
