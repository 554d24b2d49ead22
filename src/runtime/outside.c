#include "runtime/outside.h"

#include <math.h>

#include "base/file.h"
#include "base/install.h"
#include "base/random.h"
#include "runtime/dialogue.h"

#define PROTOCOL 1
#define LONGEST_GREETING (1 << 16)
#define LONGEST_NUMBER 64
#define QUOTED_CHARACTERS 60

/* So many made-up inputs tell whether it gives logits or probabilities. */
#define N_TRIALS 4
/* A probability of 0 stands for less than this, which is half a step of 8 bits. */
#define LEAST_PROBABILITY (1.0F / 512)

struct DvOutside {
    GStrv words;
    double seconds;
    const DvModel *model;
    char *request; /* The first line that it is sent */
    int n_inputs, n_outputs;
    char *name, *version;
    bool gives_probabilities;

    GMutex lock;
    DvDialogue *dialogue; /* NULL after a cancelled question, until the next */
    GError *failure;
};

static void outside_free(gpointer data)
{
    g_autofree DvOutside *self = data;
    g_clear_pointer(&self->dialogue, dv_dialogue_free);
    g_clear_error(&self->failure);
    g_mutex_clear(&self->lock);
    g_strfreev(self->words);
    g_free(self->request);
    g_free(self->name);
    g_free(self->version);
}

/* ---- The protocol ---- */

/* The answer may be {"error": …} in place of any other. */
static bool refuse_line(const char *line, const char *expected, GError **error)
{
    g_autoptr(cJSON) json = dv_json_parse(line, strlen(line), NULL);
    g_autofree char *start = g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), QUOTED_CHARACTERS));
    const char *complaint = dv_json_peek_string(json, "error", NULL);
    return complaint ? dv_fail(error, "%s", complaint)
                     : dv_fail(error, _("It said “%s”, where %s should be."), start, expected);
}

static bool greet(DvOutside *self, GCancellable *cancellable, GError **error)
{
    self->dialogue = dv_dialogue_start((const char *const *)self->words, self->seconds, error);
    if (!self->dialogue)
        return false;
    dv_dialogue_say(self->dialogue, self->request, strlen(self->request));
    g_autofree char *line = dv_dialogue_hear(self->dialogue, LONGEST_GREETING, cancellable, error);
    if (!line)
        return false;
    g_autoptr(cJSON) json = dv_json_parse(line, strlen(line), NULL);
    if (!*dv_json_peek_string(json, "name", "") || !dv_json_peek_string(json, "version", NULL))
        return refuse_line(line, _("a JSON object with its name and version"), error);
    if (!self->name) {
        self->name = g_strdup(dv_json_peek_string(json, "name", ""));
        self->version = g_strdup(dv_json_peek_string(json, "version", ""));
    }
    return true;
}

static bool read_numbers(const char *line, int count, float *values, GError **error)
{
    const char *next = line;
    int read = 0;
    for (char *end = NULL; read < count; read++, next = end) {
        values[read] = (float)g_ascii_strtod(next, &end);
        if (end == next || (*end && !g_ascii_isspace(*end)))
            break;
    }
    if (read == count && next[strspn(next, " \t\r")] == '\0')
        return true;
    g_autofree char *expected = g_strdup_printf(ngettext("%d number", "%d numbers", count), count);
    return refuse_line(line, expected, error);
}

static bool check_step(const DvOutside *self, GError **error)
{
    return !dv_dialogue_is_out_of_step(self->dialogue) ||
           dv_fail(error, _("It gave an answer that it had not been asked for."));
}

static bool converse(DvOutside *self, const float *inputs, int count, float *outputs,
                     GCancellable *cancellable, GError **error)
{
    G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);
    if ((!self->dialogue && !greet(self, cancellable, error)) || !check_step(self, error))
        return false;
    g_autofree char *heading = g_strdup_printf("%d\n", count);
    dv_dialogue_say(self->dialogue, heading, strlen(heading));
    dv_dialogue_say(self->dialogue, (const char *)inputs, sizeof(float) * self->n_inputs * count);
    for (int item = 0; item < count; item++) {
        g_autofree char *line = dv_dialogue_hear(
            self->dialogue, LONGEST_GREETING + (gsize)LONGEST_NUMBER * self->n_outputs, cancellable, error);
        if (!line || !read_numbers(line, self->n_outputs, outputs + (gsize)item * self->n_outputs, error))
            return false;
    }
    return check_step(self, error);
}

/* ---- What its answers mean ---- */

/* Rounding to 8 bits can lose most of a thousand small probabilities, but not most of a few. */
static bool could_be_probabilities(const float *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++) {
        if (values[i] < 0 || values[i] > 1.001F)
            return false;
        sum += values[i];
    }
    return count == 1 || !(fabs(sum - 1) > 0.02 + (double)count * LEAST_PROBABILITY);
}

static bool try_out(DvOutside *self, GCancellable *cancellable, GError **error)
{
    g_autofree float *inputs = g_new0(float, (gsize)N_TRIALS * self->n_inputs);
    g_autofree float *outputs = g_new0(float, (gsize)N_TRIALS * self->n_outputs);
    DvRandom random = dv_random_stream(0, 0);
    for (int trial = 0; trial < N_TRIALS; trial++)
        for (int i = 0; i < self->n_inputs; i++)
            inputs[(gsize)trial * self->n_inputs + i] = (float)dv_random_between(&random, -trial, trial + 1);
    if (!converse(self, inputs, N_TRIALS, outputs, cancellable, error))
        return false;
    self->gives_probabilities = true;
    for (int trial = 0; trial < N_TRIALS; trial++)
        self->gives_probabilities &=
            could_be_probabilities(outputs + (gsize)trial * self->n_outputs, self->n_outputs);
    return true;
}

static bool take_logits(const DvOutside *self, const float *outputs, float *logits, GError **error)
{
    const int count = self->n_outputs;
    const DvAdaptation *adaptation = &self->model->adaptation;
    if (self->gives_probabilities && !could_be_probabilities(outputs, count))
        return dv_fail(error, _("It gave probabilities at first, and now gives numbers that are none."));
    float floor = LEAST_PROBABILITY;
    for (int i = 0; i < count; i++)
        floor = outputs[i] > 0 ? MIN(floor, MAX(outputs[i] / 2, G_MINFLOAT)) : floor;
    for (int i = 0; i < count; i++) {
        const float rest = count == 1 ? MAX(1 - outputs[i], FLT_EPSILON / 4) : 1;
        if (!adaptation->has_background || i != adaptation->background)
            *logits++ =
                self->gives_probabilities ? logf((outputs[i] == 0 ? floor : outputs[i]) / rest) : outputs[i];
    }
    return true;
}

/* ---- Asking ---- */

/* Takes `trouble`. A cancelled question leaves the dialogue out of step, so that the next starts a new one.
 */
static bool give_up(DvOutside *self, GError *trouble, GError **error)
{
    g_clear_pointer(&self->dialogue, dv_dialogue_free);
    if (!g_error_matches(trouble, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        g_prefix_error(&trouble, _("The runtime “%s” has failed. "),
                       self->name ? self->name : self->words[0]);
        self->failure = g_error_copy(trouble);
    }
    g_propagate_error(error, trouble);
    return false;
}

bool dv_outside_ask(DvOutside *outside, const float *inputs, int count, float *logits,
                    GCancellable *cancellable, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&outside->lock);
    if (outside->failure) {
        g_propagate_error(error, g_error_copy(outside->failure));
        return false;
    }
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return false;
    const gsize each = outside->n_outputs;
    g_autofree float *outputs = g_new0(float, each *count);
    GError *trouble = NULL;
    bool ok = converse(outside, inputs, count, outputs, cancellable, &trouble);
    for (int item = 0; ok && item < count; item++)
        ok = take_logits(outside, outputs + item * each,
                         logits + item * (each - outside->model->adaptation.has_background), &trouble);
    return ok || give_up(outside, trouble, error);
}

bool dv_outside_has_failed(DvOutside *outside)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&outside->lock);
    return outside->failure != NULL;
}

const char *dv_outside_get_name(const DvOutside *outside)
{
    return outside->name;
}

const char *dv_outside_get_version(const DvOutside *outside)
{
    return outside->version;
}

/* ---- Starting ---- */

char *dv_runtime_choice_to_flags(const DvRuntimeChoice *choice)
{
    g_autofree char *command = choice->kind == DV_RUNTIME_COMMAND ? dv_path_quote(choice->command) : NULL;
    return command ? g_strconcat(" --runtime-command ", command, NULL)
                   : g_strdup(choice->kind == DV_RUNTIME_ONNX ? " --runtime onnxruntime" : "");
}

static GStrv list_words(const DvRuntimeChoice *choice, GError **error)
{
    GStrv words = NULL;
    if (choice->kind == DV_RUNTIME_COMMAND)
        return choice->command && g_shell_parse_argv(choice->command, NULL, &words, NULL)
                   ? words
                   : dv_refuse_null(
                         error,
                         _("The runtime's command is empty, or a quotation mark in it is not closed."));
    const char *python = g_getenv("DIVERGE_PYTHON");
    g_autofree char *data = dv_install_dup_data_dir();
    g_autofree char *script = g_build_filename(data, "data", "runtimes", "ask-onnxruntime.py", NULL);
    return g_strdupv((char **)(const char *[]){python && *python ? python : "python3", script, NULL});
}

static char *write_request(const DvSuite *suite, const DvOutside *self)
{
    const DvShape shape = self->model->graph->nodes[self->model->own_input].shape;
    const cJSON *entry =
        cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(suite->json, "models"), suite->n_models - 1);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "protocol", PROTOCOL);
    cJSON_AddStringToObject(json, "model", self->model->path);
    cJSON_AddItemToObject(json, "shape",
                          cJSON_CreateIntArray((const int[]){shape.height, shape.width, shape.channels}, 3));
    cJSON_AddNumberToObject(json, "outputs", self->n_outputs);
    if (dv_json_peek_string(entry, "output_name", NULL))
        cJSON_AddStringToObject(json, "output_name", dv_json_peek_string(entry, "output_name", NULL));
    return dv_json_print(json, false);
}

static void warn_of_rounding(const DvModel *model)
{
    bool rounds = false;
    for (const DvNode *node = model->graph->nodes; node < model->graph->nodes + model->graph->n_nodes; node++)
        rounds |= node->op == DV_OP_CURVE && node->curve.function == DV_FUNCTION_QUANTIZE;
    if (rounds)
        dv_warn(
            _("%s is quantised. Diverge follows the arithmetic that ONNX specifies, from which real int8 "
              "kernels may "
              "differ, so some findings may not hold where it is deployed. “--runtime” asks the real ones."),
            model->name);
}

bool dv_outside_attach(DvSuite *suite, const DvRuntimeChoice *choice, GCancellable *cancellable,
                       GError **error)
{
    const bool is_wanted = choice && choice->kind != DV_RUNTIME_OWN;
    const DvModel *model = &suite->models[suite->n_models - 1];
    for (const DvModel *own = suite->models; own < model + !is_wanted; own++)
        warn_of_rounding(own);
    if (!is_wanted)
        return true;
    if (suite->task.regress || suite->task.tags)
        return dv_refuse(error, _("A runtime can answer only for a model that gives one class."));
    if (model->is_twin)
        return dv_refuse(error,
                         _("%s has no file that a runtime could load. Save it with “diverge-cli twin”, and "
                           "use that file."),
                         model->name);
    GStrv words = list_words(choice, error);
    if (!words)
        return false;

    DvOutside *self = g_new(DvOutside, 1);
    *self =
        (DvOutside){words, choice->seconds > 0 ? choice->seconds : DV_RUNTIME_SECONDS, model,
                    .n_inputs = dv_shape_size(model->graph->nodes[model->own_input].shape),
                    .n_outputs = suite->n_classes - model->first_class + model->adaptation.has_background};
    g_mutex_init(&self->lock);
    self->request = write_request(suite, self);
    GError *trouble = NULL;
    if (!try_out(self, cancellable, &trouble)) {
        give_up(self, trouble, error);
        outside_free(self);
        return false;
    }
    suite->outside = self;
    suite->free_outside = outside_free;
    return true;
}
