#include "train/examples.h"

#include "base/file.h"

#include <errno.h>
#include <math.h>

/* Gives each source that is made up its files. */
static bool synthesize(DvExamples *examples, DvRecipe *recipe, GError **error)
{
    for (int i = 0; i < recipe->n_data; i++) {
        DvRecipeData *data = &recipe->data[i];
        if (data->source.path)
            continue;
        examples->made = examples->made ? examples->made : g_dir_make_tmp("diverge-XXXXXX", NULL);
        if (!examples->made)
            return dv_file_write_failed(g_get_tmp_dir(), errno, error);
        data->source.path = g_strdup_printf("%s/%d", examples->made, i);
        if (!dv_synthesize(&data->synthesis, data->source.path, error))
            return false;
    }
    return true;
}

static bool gather_vocabulary(DvRecipe *recipe, GError **error)
{
    if (!recipe->features || recipe->features->count > 0)
        return true;
    for (int i = 0; i < recipe->n_data; i++)
        if (!dv_seeds_gather_vocabulary(&recipe->data[i].source, recipe->features, error))
            return false;
    return dv_recipe_rebuild(recipe, error);
}

/* Features go by their digest, so that two equal inputs cannot be on different sides. */
static bool is_held_out(const DvRecipeData *data, const DvSeeds *seeds, int index)
{
    const DvVector *vector = data->block == 1 ? dv_seeds_get_vector(seeds, index) : NULL;
    const guint64 place = vector ? dv_vector_digest(vector) : (guint64)(index / data->block);
    return data->hold_out > 0 && place % data->hold_out == (guint64)data->hold_out - 1;
}

static bool add_source(DvExamples *examples, const DvRecipe *recipe, const DvRecipeData *data, GError **error)
{
    const DvSeedRules rules = {
        .shape = recipe->input,
        .n_classes = recipe->task.regress ? DV_N_SIDES
                                          : recipe->graph->nodes[dv_graph_get_logits(recipe->graph)].units,
        .classes = (const char *const *)recipe->classes,
        .features = recipe->features,
        .regress = recipe->task.regress,
    };
    DvSeeds *seeds = dv_seeds_open(&data->source, rules, error);
    if (!seeds)
        return false;
    g_ptr_array_add(examples->sources, seeds);
    for (DvExample example = {.seeds = seeds}; example.index < dv_seeds_count(seeds); example.index++) {
        if (isnan(dv_seeds_get_answer(seeds, example.index)))
            return dv_refuse(
                error, _("%s: It has no label, and training needs one for every example. Give “labels”."),
                dv_seeds_get_file(seeds, example.index));
        g_array_append_val(is_held_out(data, seeds, example.index) ? examples->held_out : examples->training,
                           example);
    }
    return true;
}

static void standardise(const GArray *training, DvRecipe *recipe)
{
    g_autoptr(GPtrArray) vectors = g_ptr_array_new();
    for (const DvExample *example = &g_array_index(training, DvExample, 0); vectors->len < training->len;
         example++)
        g_ptr_array_add(vectors, dv_seeds_get_vector(example->seeds, example->index));
    for (int i = 0; i < recipe->features->count; i++) {
        const DvSpread spread = dv_vectors_measure(vectors, i);
        recipe->mean[i] = (float)spread.mean;
        recipe->std[i] = (float)spread.deviation;
    }
}

DvExamples *dv_examples_open(DvRecipe *recipe, GError **error)
{
    g_autoptr(DvExamples) examples = g_new(DvExamples, 1);
    *examples = (DvExamples){g_array_new(false, false, sizeof(DvExample)),
                             g_array_new(false, false, sizeof(DvExample)),
                             g_ptr_array_new_with_free_func((GDestroyNotify)dv_seeds_unref), NULL};
    if (!synthesize(examples, recipe, error) || !gather_vocabulary(recipe, error))
        return NULL;
    for (int i = 0; i < recipe->n_data; i++)
        if (!add_source(examples, recipe, &recipe->data[i], error))
            return NULL;
    if (recipe->most_examples > 0)
        g_array_set_size(examples->training, MIN(examples->training->len, (guint)recipe->most_examples));
    if (examples->training->len == 0)
        return dv_refuse_null(error, _("%s: All of it is held out for testing. Give more data."),
                              recipe->data[0].source.path);
    recipe->n_examples = (int)examples->training->len;
    if (recipe->standardise)
        standardise(examples->training, recipe);
    return g_steal_pointer(&examples);
}

void dv_examples_free(DvExamples *examples)
{
    g_array_unref(examples->training);
    g_array_unref(examples->held_out);
    g_ptr_array_unref(examples->sources);
    g_clear_pointer(&examples->made, dv_temporary_remove);
    g_free(examples);
}

/* Its middle may lie anywhere in the image. */
static DvRect draw_rect(DvShape shape, double most, DvRandom *random)
{
    const int width = dv_random_below(random, (int)(most * shape.width) + 1);
    const int height = dv_random_below(random, (int)(most * shape.height) + 1);
    const int x = dv_random_below(random, shape.width) - width / 2;
    return (DvRect){x, dv_random_below(random, shape.height) - height / 2, width, height};
}

void dv_examples_shuffle(DvExamples *examples, const DvRecipe *recipe, DvRandom *random)
{
    DvExample *all = &g_array_index(examples->training, DvExample, 0);
    const int count = (int)examples->training->len;
    const int shift = recipe->features ? 0 : recipe->shift;
    for (int i = 0; i < count; i++) {
        const int other = i + dv_random_below(random, count - i);
        DvExample example = all[other];
        all[other] = all[i];
        example.right = dv_random_below(random, 2 * shift + 1) - shift;
        example.down = dv_random_below(random, 2 * shift + 1) - shift;
        example.mirrored = recipe->mirror && !recipe->features && dv_random_below(random, 2);
        if (recipe->brightness > 0 && !recipe->features)
            example.brighter = (float)recipe->brightness * dv_random_between(random, -1, 1);
        if (recipe->erase > 0 && !recipe->features) {
            example.erased = draw_rect(recipe->input, recipe->erase, random);
            example.grey = dv_random_between(random, 0, 255);
        }
        all[i] = example;
    }
}

bool dv_example_read(const DvExample *example, const DvRecipe *recipe, float *input, GError **error)
{
    g_autofree float *stored = g_new(float, dv_shape_size(recipe->input));
    if (!dv_seeds_read(example->seeds, example->index, stored, error))
        return false;

    /* Black comes in at the edge of a shifted image. */
    const DvShape shape = recipe->input;
    const DvRect whole = dv_shape_area(shape);
    for (int y = -example->down; y < shape.height - example->down; y++) {
        for (int x = -example->right; x < shape.width - example->right; x++) {
            const int start =
                (y * shape.width + (example->mirrored ? shape.width - 1 - x : x)) * shape.channels;
            for (int c = 0; c < shape.channels; c++) {
                const float value = dv_rect_contains(example->erased, x, y) ? example->grey
                                    : dv_rect_contains(whole, x, y)         ? stored[start + c]
                                                                            : 0;
                const float lit = example->brighter == 0 ? value : MIN(value * (1 + example->brighter), 255);
                *input++ = (lit - recipe->mean[c]) / recipe->std[c];
            }
        }
    }
    return true;
}

double dv_example_get_answer(const DvExample *example, const DvRecipe *recipe)
{
    return dv_seeds_get_answer(example->seeds, example->index) *
           (example->mirrored && recipe->task.steering ? -1 : 1);
}
