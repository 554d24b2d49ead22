/* Findings as NumPy's arrays. */
#include "base/file.h"
#include "export/dataset.h"
#include "io/npy.h"

static DvNpy *create(const char *folder, const char *name, DvNpyType type, const int *shape, int rank,
                     GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return dv_npy_create(path, type, shape, rank, error);
}

static const char *get_file(const DvSelection *selection, guint place, bool of_seed)
{
    return of_seed ? dv_selection_get(selection, place)->seed_file : dv_selection_get(selection, place)->file;
}

static bool write_inputs(const DvSelection *selection, DvFeatures *features, bool seeds, const char *folder,
                         GCancellable *cancellable, GError **error)
{
    const DvDescription *run = selection->catalog->run;
    const DvShape shape = features ? dv_shape_flat(features->count) : run->input;
    const int sizes[] = {(int)selection->hits->len, features ? shape.channels : shape.height, shape.width,
                         shape.channels};
    g_autoptr(DvNpy) npy =
        create(folder, seeds ? "seeds.npy" : "inputs.npy",
               features && !features->listed ? DV_NPY_FLOAT64 : DV_NPY_UINT8, sizes, features ? 2 : 4, error);
    g_auto(DvInput) input = dv_input_make(shape, features);
    for (guint i = 0; npy && i < selection->hits->len; i++) {
        if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
            !dv_finding_load_input(get_file(selection, i, seeds), run, &input, error))
            return false;
        for (int v = 0; v < dv_shape_size(shape); v++)
            dv_npy_put(npy, features ? dv_vector_get(input.vector, v) : input.pixels[v]);
    }
    return npy && dv_npy_finish(npy, error);
}

/* Lists get a column for each name that occurs in them, and a file of those names. */
static DvFeatures *write_vocabulary(const DvSelection *selection, const char *folder, GError **error)
{
    g_autoptr(DvFeatures) features = dv_features_new(true);
    for (guint i = 0; i < selection->hits->len; i++)
        if (!dv_finding_gather(dv_selection_get(selection, i), selection->catalog->run, features, error))
            return NULL;
    GBytes *words = dv_features_encode_vocabulary(features);
    return dv_file_write_in(folder, "columns.txt", words, error) ? g_steal_pointer(&features) : NULL;
}

static bool write_answers(const DvSelection *selection, bool labels, const char *folder, GError **error)
{
    const int n_models = selection->catalog->run->n_models;
    const bool regress = selection->catalog->run->task.regress;
    g_autoptr(DvNpy) npy = create(folder,
                                  labels    ? "labels.npy"
                                  : regress ? "values.npy"
                                            : "classes.npy",
                                  regress ? DV_NPY_FLOAT64 : DV_NPY_INT64,
                                  (const int[]){(int)selection->hits->len, n_models}, labels ? 1 : 2, error);
    for (guint i = 0; npy && i < selection->hits->len; i++) {
        const DvFinding *finding = dv_selection_get(selection, i);
        if (labels)
            dv_npy_put(npy, regress ? dv_finding_get_value(finding, selection->marks)
                                    : MAX(dv_finding_get_label(finding, selection->marks), -1));
        for (int k = 0; !labels && k < n_models; k++)
            dv_npy_put(npy, regress ? finding->values[k] : finding->classes[k]);
    }
    return npy && dv_npy_finish(npy, error);
}

bool dv_dataset_write_arrays(const DvSelection *selection, const char *folder, GCancellable *cancellable,
                             GError **error)
{
    DvFeatures *features = selection->catalog->run->features;
    const bool listed = features && features->listed;
    g_autoptr(DvFeatures) words = listed ? write_vocabulary(selection, folder, error) : NULL;
    features = listed ? words : features;
    return (!listed || words) && write_inputs(selection, features, false, folder, cancellable, error) &&
           write_inputs(selection, features, true, folder, cancellable, error) &&
           write_answers(selection, true, folder, error) && write_answers(selection, false, folder, error) &&
           dv_dataset_write_csv(selection, folder, error);
}
