#include "train/train.h"

#include <math.h>

#include "backend/devices.h"
#include "base/file.h"
#include "graph/cut.h"
#include "graph/twin.h"
#include "io/onnx/onnx.h"
#include "train/examples.h"
#include "train/sparse-layer.h"
#include "train/trainer.h"

typedef struct {
    const DvRecipe *recipe;
    DvSparseLayer *sparse;  /* Or NULL */
    DvTrainer *trainer;     /* Of the recipe's graph, or of what follows the sparse layer */
    const GArray *examples; /* Those in hand */
} Course;

static const DvVector *get_vector(const Course *course, int index)
{
    const DvExample *example = &g_array_index(course->examples, DvExample, index);
    return dv_seeds_get_vector(example->seeds, example->index);
}

static bool read_example(int index, float *input, double *answer, void *data, GError **error)
{
    const Course *course = data;
    const DvExample *example = &g_array_index(course->examples, DvExample, index);
    *answer = dv_example_get_answer(example, course->recipe);
    if (course->sparse)
        dv_sparse_layer_apply(course->sparse, get_vector(course, index), input);
    return course->sparse || dv_example_read(example, course->recipe, input, error);
}

static void update(Course *course, int first, int count, double rate)
{
    const DvAdamStep step = dv_trainer_update(course->trainer, rate, course->recipe->weight_decay);
    if (!course->sparse)
        return;
    for (int i = 0; i < count; i++)
        dv_sparse_layer_learn(course->sparse, get_vector(course, first + i),
                              dv_trainer_get_input_gradient(course->trainer, i));
    dv_sparse_layer_update(course->sparse, step);
}

static bool learn(Course *course, DvExamples *examples, DvRandom *random, DvTrainFunc func, void *data,
                  DvTrainStatus *status, GError **error)
{
    const DvRecipe *recipe = course->recipe;
    const int count = (int)examples->training->len;
    course->examples = examples->training;
    for (int epoch = 0; epoch < recipe->epochs; epoch++) {
        double loss = 0;
        dv_examples_shuffle(examples, recipe, random);
        for (int first = 0; first < count; first += recipe->batch) {
            const int size = MIN(recipe->batch, count - first);
            DvMarksheet sheet;
            if (!dv_trainer_run(course->trainer, first, size, (guint64)epoch * count + first + 1, &sheet,
                                error))
                return false;
            loss += sheet.loss;
            if (!isfinite(loss))
                return dv_refuse(
                    error, _("%s: The loss is no longer finite. Lower “learning_rate”, or check “std”."),
                    recipe->path);
            const double warmth = status->done < recipe->warm_up ? status->done / recipe->warm_up : 1;
            update(course, first, size, warmth * recipe->learning_rate * (1 + cos(G_PI * status->done)) / 2);
            *status = (DvTrainStatus){
                .epoch = epoch + 1,
                .done = (epoch + (double)(first + size) / count) / recipe->epochs,
                .loss = loss / (first + size),
            };
            if (func && !func(status, data, error))
                return false;
        }
    }
    return true;
}

static bool test(Course *course, const GArray *held_out, DvTrainStatus *status, GError **error)
{
    const DvRecipe *recipe = course->recipe;
    DvMarksheet sheet;
    course->examples = held_out;
    if (!dv_trainer_run(course->trainer, 0, (int)held_out->len, 0, &sheet, error))
        return false;
    status->tested = (int)held_out->len;
    status->correct = sheet.correct;
    status->error = sqrt(sheet.loss / status->tested);

    g_autofree int *counts = g_new0(int, dv_shape_size(recipe->graph->nodes[recipe->graph->output].shape));
    for (int i = 0; i < status->tested; i++) {
        const double answer = dv_example_get_answer(&g_array_index(held_out, DvExample, i), recipe);
        status->zero_error += answer * answer / status->tested;
        if (!recipe->task.regress && ++counts[(int)answer] > status->commonest)
            status->commonest++;
    }
    status->zero_error = sqrt(status->zero_error);
    return true;
}

static bool fit(DvRecipe *recipe, DvExamples *examples, const DvBackend *backend, int threads,
                DvTrainFunc func, void *data, DvTrainStatus *status, GError **error)
{
    DvRandom random = dv_random_stream(recipe->rng_seed, 0);
    DvGraph *whole = recipe->graph;
    const bool listed = recipe->features && recipe->features->listed;
    g_autoptr(DvSparseLayer) sparse = listed ? dv_sparse_layer_new(&whole->nodes[1], &random, error) : NULL;
    g_autoptr(DvGraph) rest = sparse ? dv_graph_cut(whole, 1, whole->n_nodes - 1, error) : NULL;
    DvGraph *graph = listed ? rest : whole;
    if (!graph)
        return false;
    dv_graph_draw_weights(graph, &random);
    Course course = {recipe, .sparse = sparse};
    const int node = recipe->task.regress ? graph->output : dv_graph_get_logits(graph);
    const DvLesson lesson = {graph, &recipe->task, node, listed ? recipe->batch : 0, read_example, &course};
    g_autoptr(DvTrainer) trainer = dv_trainer_new(lesson, backend, threads, error);
    course.trainer = trainer;
    if (!trainer || !learn(&course, examples, &random, func, data, status, error))
        return false;

    if (recipe->halves) {
        dv_twin_apply((DvTwin){.kind = DV_TWIN_FLOAT16}, graph);
        dv_trainer_reload(trainer);
    }
    if (listed) {
        dv_sparse_layer_finish(sparse, recipe->halves);
        dv_graph_paste(whole, 1, rest);
    }
    return examples->held_out->len == 0 || test(&course, examples->held_out, status, error);
}

bool dv_train(DvRecipe *recipe, const DvBackend *backend, int threads, DvTrainFunc func, void *data,
              DvTrainStatus *status, GError **error)
{
    *status = (DvTrainStatus){0};
    g_autoptr(DvExamples) examples = dv_examples_open(recipe, error);
    if (!examples || !fit(recipe, examples, backend, threads, func, data, status, error))
        return false;
    if (recipe->standardise)
        recipe->graph = dv_graph_with_preprocessing(recipe->graph, recipe->input, recipe->mean, recipe->std,
                                                    false, false, error);
    return recipe->graph != NULL;
}

static bool report(const DvTrainStatus *status, void *data, GError **error)
{
    return dv_run_context_report(data, _("Training a model"), status->done, error);
}

bool dv_train_to_file(DvRecipe *recipe, const char *path, DvRunContext context, GError **error)
{
    const DvBackend *backend = dv_backend_get_cpu(error);
    DvTrainStatus status;
    if (!backend || !dv_train(recipe, backend, context.threads, report, &context, &status, error))
        return false;
    g_autoptr(GBytes) model = dv_onnx_encode(recipe->graph, recipe->name, NULL, recipe->halves);
    return dv_file_write(path, model, error);
}
