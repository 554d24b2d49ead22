#include "findings/catalog.h"

#include <math.h>

#include "base/file.h"
#include "base/shared.h"
#include "findings/lines.h"
#include "findings/run-seeds.h"
#include "io/feature-list.h"
#include "search/task/values.h"

/* Two findings are near-duplicates if the same model makes the same mistake, and the cosine between their
 * signatures is at least this. Each joins the most alike of the groups so far. */
#define LEAST_LIKENESS 0.75F
#define MOST_GROUPS_PER_MISTAKE 64

typedef struct {
    float direction[DV_SIGNATURE_LENGTH];
    int index;
} Leader;

static Leader read_signature(const cJSON *line, int index)
{
    const char *letters = dv_json_peek_string(line, "signature", "");
    Leader leader = {.index = index};
    float squares = 0;
    for (int i = 0; i < DV_SIGNATURE_LENGTH && letters[i]; i++) {
        leader.direction[i] = (float)(letters[i] - DV_SIGNATURE_ZERO);
        squares += leader.direction[i] * leader.direction[i];
    }
    for (int i = 0; i < DV_SIGNATURE_LENGTH; i++)
        leader.direction[i] = squares > 0 ? leader.direction[i] / sqrtf(squares) : 1.0F / DV_SIGNATURE_SIDE;
    return leader;
}

static int find_group(DvCatalog *catalog, const DvFinding *finding, const cJSON *line)
{
    char mistake[40];
    g_snprintf(mistake, sizeof mistake, "%d %d %d", finding->dissenter, finding->others_say,
               finding->dissenter_says);
    GArray *leaders = g_hash_table_lookup(catalog->leaders, mistake);
    if (!leaders) {
        leaders = g_array_new(false, false, sizeof(Leader));
        g_hash_table_insert(catalog->leaders, g_string_chunk_insert(catalog->texts, mistake), leaders);
    }

    const Leader own = read_signature(line, finding->index);
    float best = leaders->len < MOST_GROUPS_PER_MISTAKE ? LEAST_LIKENESS : -2;
    int group = own.index;
    for (guint n = 0; n < leaders->len; n++) {
        const Leader *leader = &g_array_index(leaders, Leader, n);
        float likeness = 0;
        for (int i = 0; i < DV_SIGNATURE_LENGTH; i++)
            likeness += leader->direction[i] * own.direction[i];
        group = likeness > best ? leader->index : group;
        best = MAX(best, likeness);
    }
    if (group == own.index)
        g_array_append_val(leaders, own);
    return group;
}

/* The answer that most of the other models give. */
static int find_others_answer(const DvFinding *finding, int n_models)
{
    int best = finding->dissenter_says;
    int most = 0;
    for (int k = 0; k < n_models; k++) {
        int votes = finding->classes[k] == finding->seed_class;
        for (int other = 0; other < n_models; other++)
            votes += 2 * (finding->classes[other] == finding->classes[k]);
        if (finding->classes[k] != finding->dissenter_says && votes > most) {
            most = votes;
            best = finding->classes[k];
        }
    }
    return best;
}

/* Ids become the names of exported files. */
static bool is_plain(const char *id)
{
    return strlen(id) <= 64 && id[strspn(id, G_CSET_DIGITS G_CSET_a_2_z G_CSET_A_2_Z "-_")] == '\0';
}

static bool read_classes(DvFinding *finding, const cJSON *line, const DvDescription *run)
{
    bool ok =
        dv_json_get_int(line, "seed_class", DV_REQUIRED, 0, run->n_classes - 1, &finding->seed_class, NULL) &&
        dv_json_get_ints(line, "classes", run->n_models, finding->classes, NULL);
    for (int k = 0; ok && k < run->n_models; k++)
        ok = finding->classes[k] < run->n_classes;
    finding->dissenter_says = finding->classes[finding->dissenter];
    finding->others_say = finding->oracle == DV_ORACLE_DISAGREEMENT
                              ? find_others_answer(finding, run->n_models)
                              : finding->seed_class;
    finding->sureness = cJSON_GetNumberValue(
        cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(line, "probabilities"), finding->dissenter));
    return ok;
}

static bool read_tags(DvFinding *finding, const cJSON *line, const DvDescription *run)
{
    finding->tags = dv_tag_sets_read(line, run->n_models, dv_tags_count(run->n_classes), NULL);
    bool ok = finding->tags && read_classes(finding, line, run);
    const int tag = dv_answer_get_tag(finding->seed_class);
    for (int k = 0; ok && k < run->n_models; k++)
        ok = finding->classes[k] == dv_tag_get_answer(tag, dv_tag_sets_have(finding->tags, k, tag));
    return ok;
}

static bool read_values(DvFinding *finding, const cJSON *line, const DvDescription *run)
{
    const int count = run->n_models;
    double first[DV_MAX_MODELS] = {0};
    finding->values = g_new0(double, count);
    if (!dv_values_read(line, "values", count, finding->values, NULL) ||
        (finding->oracle != DV_ORACLE_LABEL && !dv_values_read(line, "seed_values", count, first, NULL)) ||
        !dv_json_get_number(line, "truth", finding->oracle == DV_ORACLE_LABEL ? DV_REQUIRED : DV_OPTIONAL,
                            -G_MAXFLOAT, G_MAXFLOAT, &finding->truth, NULL))
        return false;
    finding->others_value = finding->oracle == DV_ORACLE_LABEL ? finding->truth
                            : finding->oracle == DV_ORACLE_SEED
                                ? first[finding->dissenter]
                                : dv_values_get_median(finding->values, count, finding->dissenter);
    if (finding->oracle == DV_ORACLE_DISAGREEMENT && !dv_finding_is_boundary_case(finding))
        finding->blamed = dv_values_blame(finding->values, count, finding->truth, finding->dissenter);
    finding->seed_value = dv_values_get_median(first, count, DV_UNSET);
    const double middle = (finding->values[finding->dissenter] + finding->others_value) / 2;
    for (int k = 0; k < count; k++)
        finding->classes[k] = finding->values[k] > middle ? DV_SIDE_HIGHER : DV_SIDE_LOWER;
    finding->dissenter_says = finding->classes[finding->dissenter];
    finding->others_say = !finding->dissenter_says;
    finding->sureness = fabs(finding->values[finding->dissenter] - finding->others_value);
    return true;
}

static bool read_finding(DvFinding *finding, const cJSON *line, const DvDescription *run)
{
    const cJSON *distances = NULL;
    bool ok =
        dv_json_get_string(line, "id", DV_REQUIRED, &finding->id, NULL) && is_plain(finding->id) &&
        dv_json_get_string(line, "file", DV_REQUIRED, &finding->file, NULL) &&
        dv_json_get_string(line, "seed_file", DV_REQUIRED, &finding->seed_file, NULL) &&
        dv_json_get_int(line, "seed", DV_REQUIRED, 0, G_MAXINT, &finding->seed, NULL) &&
        dv_json_get_int(line, "attempt", DV_OPTIONAL, 0, G_MAXINT, &finding->attempt, NULL) &&
        dv_json_get_int(line, "label", DV_OPTIONAL, 0, run->n_classes - 1, &finding->label, NULL) &&
        dv_json_get_int(line, "steps", DV_REQUIRED, 0, G_MAXINT, &finding->steps, NULL) &&
        dv_json_get_int(line, "new_neurons", DV_OPTIONAL, 0, G_MAXINT, &finding->new_neurons, NULL) &&
        dv_json_get_int(line, "dissenter", DV_REQUIRED, 0, run->n_models - 1, &finding->dissenter, NULL) &&
        dv_json_get_object(line, "distances", DV_REQUIRED, &distances, NULL) &&
        dv_json_get_int(distances, "l0", DV_REQUIRED, 0, G_MAXINT, &finding->distances.l0, NULL) &&
        dv_json_get_number(distances, "l1", DV_REQUIRED, 0, G_MAXINT, &finding->distances.l1, NULL) &&
        dv_json_get_number(distances, "l2", DV_REQUIRED, 0, G_MAXINT, &finding->distances.l2, NULL) &&
        dv_json_get_number(distances, "linf", DV_REQUIRED, 0, G_MAXINT, &finding->distances.linf, NULL);
    finding->blamed = finding->dissenter;
    finding->oracle = dv_record_get_oracle(line);
    finding->kind = dv_record_get_kind(line);
    finding->seed_name = dv_json_peek_string(line, "seed_name", NULL);
    const cJSON *focus = cJSON_GetObjectItemCaseSensitive(line, "focus");
    finding->pushed.layer = dv_json_peek_string(focus, "layer", "");
    finding->pushed.value = dv_json_peek_number(focus, "value", NAN);
    finding->pushed.high = dv_json_peek_number(focus, "training_high", NAN);
    return ok && (run->task.regress ? read_values
                  : run->task.tags  ? read_tags
                                    : read_classes)(finding, line, run);
}

static void finding_free(DvFinding *finding)
{
    g_free(finding->values);
    g_free(finding->tags);
    g_free(finding);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvFinding, finding_free)

static DvFinding *finding_new(const DvDescription *run)
{
    DvFinding *finding = g_malloc0(sizeof *finding + sizeof(int) * run->n_models);
    finding->label = DV_NO_LABEL;
    finding->truth = NAN;
    return finding;
}

bool dv_finding_read_mistake(const cJSON *line, const DvDescription *run, DvMistake *mistake)
{
    g_autoptr(DvFinding) finding = finding_new(run);
    const bool ok = read_finding(finding, line, run);
    *mistake = dv_finding_get_mistake(finding);
    return ok;
}

static bool add_finding(DvCatalog *catalog, const cJSON *line, goffset offset)
{
    g_autoptr(DvFinding) finding = finding_new(catalog->run);
    if (!read_finding(finding, line, catalog->run) || dv_catalog_find(catalog, finding->id))
        return false;

    char *id = g_string_chunk_insert(catalog->texts, finding->id);
    finding->id = id;
    finding->file = g_string_chunk_insert(catalog->texts, finding->file);
    finding->seed_file = g_string_chunk_insert(catalog->texts, finding->seed_file);
    finding->kind = g_string_chunk_insert_const(catalog->texts, finding->kind);
    finding->seed_name =
        finding->seed_name ? g_string_chunk_insert_const(catalog->texts, finding->seed_name) : NULL;
    finding->pushed.layer = g_string_chunk_insert_const(catalog->texts, finding->pushed.layer);
    finding->offset = offset;
    finding->index = (int)catalog->findings->len;
    finding->group = find_group(catalog, finding, line);
    g_hash_table_insert(catalog->by_id, id, finding);
    g_ptr_array_add(catalog->findings, g_steal_pointer(&finding));
    return true;
}

static bool add_miss(DvCatalog *catalog, const cJSON *line, goffset offset)
{
    const DvDescription *run = catalog->run;
    DvMiss miss = {offset, .outcome = dv_ascent_state_from_name(dv_json_peek_string(line, "outcome", "")),
                   .dissenter = DV_UNSET};
    const bool lacks_class =
        miss.outcome == DV_ASCENT_NOT_FINITE && dv_json_peek_number(line, "steps", 0) == 0;
    miss.seed_class = lacks_class ? DV_UNSET : 0;
    if (!dv_json_get_int(line, "seed", DV_REQUIRED, 0, G_MAXINT, &miss.seed, NULL) ||
        !dv_json_get_int(line, "attempt", DV_OPTIONAL, 0, G_MAXINT, &miss.attempt, NULL) ||
        !dv_json_get_int(line, "dissenter", DV_OPTIONAL, 0, run->n_models - 1, &miss.dissenter, NULL) ||
        !dv_json_get_number(cJSON_GetObjectItemCaseSensitive(line, "distances"), "l2", DV_OPTIONAL, 0,
                            G_MAXINT, &miss.distance, NULL) ||
        (!lacks_class && !dv_json_get_int(line, "seed_class", run->task.regress ? DV_OPTIONAL : DV_REQUIRED,
                                          0, run->n_classes - 1, &miss.seed_class, NULL)))
        return false;
    g_array_append_val(catalog->misses, miss);
    return true;
}

bool dv_catalog_read_on(DvCatalog *catalog, GCancellable *cancellable, GError **error)
{
    for (DvList list = 0; list < DV_N_LISTS; list++) {
        g_autoptr(DvLines) lines = dv_lines_open(catalog->run->folder, list, catalog->offsets[list], error);
        if (!lines)
            return false;
        for (;;) {
            g_autoptr(cJSON) line = NULL;
            if (dv_lines_next(lines, &line) >= DV_LINE_UNENDED)
                break;
            catalog->damaged += !line || !(list == DV_LIST_FINDINGS ? add_finding : add_miss)(
                                             catalog, line, catalog->offsets[list]);
            catalog->offsets[list] = lines->offset;
            if (g_cancellable_set_error_if_cancelled(cancellable, error))
                return false;
        }
    }
    return true;
}

/* The first release paired some kinds of labels with the wrong seeds, and its findings keep those. */
static void doubt_released_labels(const DvDescription *run)
{
    const DvSeedRules rules = {run->input, .n_classes = run->n_classes, .classes = run->classes,
                               .features = run->features, .regress = run->task.regress};
    g_autoptr(GError) error = NULL;
    g_autoptr(DvSeeds) seeds =
        run->seeds.released_count != 0 ? dv_seeds_open(&run->seeds, rules, &error) : NULL;
    if (seeds)
        dv_run_seeds_warn_of_pairing(run, seeds);
}

DvCatalog *dv_catalog_open(const char *folder, GCancellable *cancellable, GError **error)
{
    DvDescription *run = dv_description_open_run(folder, error);
    if (!run)
        return NULL;
    g_autoptr(DvCatalog) catalog = g_atomic_rc_box_new(DvCatalog);
    *catalog = (DvCatalog){
        .run = run,
        .findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free),
        .misses = g_array_new(false, false, sizeof(DvMiss)),
        .texts = g_string_chunk_new(1 << 16),
        .by_id = g_hash_table_new(g_str_hash, g_str_equal),
        .leaders = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref),
    };
    if (!dv_catalog_read_on(catalog, cancellable, error))
        return NULL;
    doubt_released_labels(run);
    return g_steal_pointer(&catalog);
}

static void catalog_clear(DvCatalog *catalog)
{
    g_hash_table_unref(catalog->by_id);
    g_hash_table_unref(catalog->leaders);
    g_ptr_array_unref(catalog->findings);
    g_array_unref(catalog->misses);
    g_string_chunk_free(catalog->texts);
    dv_description_free(catalog->run);
}

DV_DEFINE_SHARED(DvCatalog, catalog, catalog_clear)

char *dv_catalog_describe_damage(const DvCatalog *catalog)
{
    const gint64 lacking = MAX(catalog->run->totals.found + dv_totals_count_others(&catalog->run->totals) -
                                   catalog->findings->len - catalog->misses->len,
                               catalog->damaged);
    if (lacking <= 0)
        return NULL;
    return g_strdup_printf(
        ngettext(
            "%s: %.0f line of %s or %s is missing or damaged. For a campaign, resuming makes it again.",
            "%s: %.0f lines of %s or %s are missing or damaged. For a campaign, resuming makes them again.",
            lacking),
        catalog->run->folder, (double)lacking, dv_list_get_file(DV_LIST_FINDINGS),
        dv_list_get_file(DV_LIST_OTHERS));
}

DvFinding *dv_catalog_find(const DvCatalog *catalog, const char *id)
{
    return g_hash_table_lookup(catalog->by_id, id);
}

cJSON *dv_finding_load_record(const DvFinding *finding, const DvDescription *run, GError **error)
{
    g_autoptr(DvLines) lines = dv_lines_open(run->folder, DV_LIST_FINDINGS, finding->offset, error);
    g_autoptr(cJSON) line = NULL;
    if (!lines)
        return NULL;
    dv_lines_next(lines, &line);
    if (g_str_equal(dv_json_peek_string(line, "id", ""), finding->id))
        return g_steal_pointer(&line);
    return dv_refuse_null(error, _("%s: The folder has changed or moved since it was opened. Open it again."),
                          run->folder);
}

GBytes *dv_finding_load_file(const char *file, const DvDescription *run, GError **error)
{
    g_autofree char *path = dv_path_inside(run->folder, file, error);
    return path ? dv_file_read(path, DV_MAX_FILE_BYTES, error) : NULL;
}

bool dv_finding_load_input(const char *file, const DvDescription *run, DvInput *input, GError **error)
{
    g_autofree char *path = dv_path_inside(run->folder, file, error);
    return path && dv_input_load(input, path, error);
}

static bool gather(const char *file, const DvDescription *run, DvFeatures *features, GError **error)
{
    g_autofree char *path = dv_path_inside(run->folder, file, error);
    return path && dv_feature_list_gather(path, features, error);
}

bool dv_finding_gather(const DvFinding *finding, const DvDescription *run, DvFeatures *features,
                       GError **error)
{
    return gather(finding->file, run, features, error) && gather(finding->seed_file, run, features, error);
}

bool dv_finding_load_pair(const DvFinding *finding, const DvDescription *run, DvInput *seed, DvInput *input,
                          GError **error)
{
    g_autoptr(DvFeatures) own = run->features && run->features->listed ? dv_features_new(true) : NULL;
    if (own && !dv_finding_gather(finding, run, own, error))
        return false;
    *seed = dv_input_make(own ? dv_shape_flat(own->count) : run->input, own ? own : run->features);
    *input = dv_input_make(seed->shape, seed->features);
    return dv_finding_load_input(finding->seed_file, run, seed, error) &&
           dv_finding_load_input(finding->file, run, input, error);
}

int dv_finding_get_label(const DvFinding *finding, const DvMarks *marks)
{
    const int verdict = dv_marks_get(marks, finding->id).verdict;
    return verdict != DV_NO_VERDICT        ? verdict
           : finding->label != DV_NO_LABEL ? finding->label
                                           : finding->seed_class;
}

double dv_finding_get_value(const DvFinding *finding, const DvMarks *marks)
{
    const int verdict = dv_marks_get(marks, finding->id).verdict;
    if (verdict == DV_NO_VERDICT)
        return isnan(finding->truth) ? finding->seed_value : finding->truth;
    return verdict == DV_NOT_FAIR               ? NAN
           : verdict == finding->dissenter_says ? finding->values[finding->dissenter]
                                                : finding->others_value;
}
