#include <math.h>

#include "base/shared.h"
#include "seeds/seeds-private.h"

static void seeds_clear(DvSeeds *seeds)
{
    dv_source_clear(&seeds->source);
    g_clear_pointer(&seeds->files, g_ptr_array_unref);
    if (seeds->own_labels != seeds->blob)
        g_clear_pointer(&seeds->own_labels, dv_blob_free);
    g_clear_pointer(&seeds->blob, dv_blob_free);
    g_clear_pointer(&seeds->pictures, dv_image_reader_free);
    dv_remarks_free(seeds->remarks);
    g_clear_pointer(&seeds->features, dv_features_unref);
    g_clear_pointer(&seeds->vectors, g_ptr_array_unref);
    g_clear_pointer(&seeds->rows, g_ptr_array_unref);
    g_clear_pointer(&seeds->tables, g_ptr_array_unref);
    dv_seeds_clear_labels(seeds);
}

DV_DEFINE_SHARED(DvSeeds, seeds, seeds_clear)

const DvSource *dv_seeds_get_source(const DvSeeds *seeds)
{
    return &seeds->source;
}

int dv_seeds_count(const DvSeeds *seeds)
{
    return seeds->count;
}

char *dv_seeds_describe_strays(const DvSeeds *seeds)
{
    g_autofree char *name = g_filename_display_basename(seeds->source.path);
    return seeds->passed_over == 0
               ? NULL
               : g_strdup_printf(
                     seeds->features
                         ? ngettext("%s: %d file that holds no seeds was passed over.",
                                    "%s: %d files that hold no seeds were passed over.", seeds->passed_over)
                         : ngettext("%s: %d file that is no image was passed over.",
                                    "%s: %d files that are no images were passed over.", seeds->passed_over),
                     name, seeds->passed_over);
}

bool dv_seeds_have_labels(const DvSeeds *seeds)
{
    return seeds->labels != NULL;
}

int dv_seeds_get_label(const DvSeeds *seeds, int index)
{
    return seeds->labels && !seeds->regress && !isnan(seeds->labels[index]) ? (int)seeds->labels[index]
                                                                            : DV_NO_LABEL;
}

double dv_seeds_get_truth(const DvSeeds *seeds, int index)
{
    return seeds->labels && seeds->regress ? seeds->labels[index] : NAN;
}

double dv_seeds_get_answer(const DvSeeds *seeds, int index)
{
    return seeds->labels ? seeds->labels[index] : NAN;
}

DvVector *dv_seeds_get_vector(const DvSeeds *seeds, int index)
{
    return seeds->vectors ? seeds->vectors->pdata[index] : NULL;
}

const char *dv_seeds_get_file(const DvSeeds *seeds, int index)
{
    return seeds->files  ? seeds->files->pdata[index]
           : seeds->rows ? ((const DvFeatureRow *)seeds->rows->pdata[index])->path
                         : seeds->source.path;
}

char *dv_seeds_dup_name(const DvSeeds *seeds, int index)
{
    const char *file = dv_seeds_get_file(seeds, index);
    if (!seeds->files && g_str_equal(file, seeds->source.path))
        return NULL;
    g_autoptr(GFile) folder = g_file_new_for_path(seeds->source.path);
    g_autoptr(GFile) own = g_file_new_for_path(file);
    g_autofree char *inside = g_file_get_relative_path(folder, own);
    return inside ? g_filename_display_name(inside) : g_filename_display_basename(file);
}
