#include "export/dataset.h"

#include <errno.h>
#include <math.h>

#include "base/file.h"
#include "io/csv.h"
#include "io/feature-table.h"
#include "io/npy.h"

/* ---- CSV ---- */

static void add_value(GString *text, double value)
{
    if (isnan(value))
        dv_csv_add_text(text, "");
    else
        dv_csv_add_number(text, value);
}

static void add_class(GString *text, const DvDescription *run, int class)
{
    add_value(text, class >= 0 ? (double)class : NAN);
    dv_csv_add_text(text, class >= 0 ? run->classes[class] : "");
}

/* The names of a model's tags, or with DV_SEED_TAGS those that the finding is labelled with. */
static void add_tags(GString *text, const DvDescription *run, const DvFinding *finding, int model,
                     int verdict)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int tag = 0; verdict != DV_NOT_FAIR && tag < finding->tags->n_tags; tag++)
        if (model == DV_SEED_TAGS ? dv_tag_sets_expect(finding->tags, tag, verdict)
                                  : dv_tag_sets_have(finding->tags, model, tag))
            g_string_append_printf(names, "%s%s", names->len > 0 ? "|" : "",
                                   run->classes[dv_tag_get_answer(tag, true)]);
    dv_csv_add_text(text, names->str);
}

static void add_tag_answers(GString *text, const DvDescription *run, const DvFinding *finding)
{
    const int tag = dv_answer_get_tag(finding->seed_class);
    dv_csv_add_number(text, tag);
    dv_csv_add_text(text, run->classes[dv_tag_get_answer(tag, true)]);
    dv_csv_add_number(text, dv_answer_gives_tag(finding->others_say));
    dv_csv_add_number(text, dv_answer_gives_tag(finding->dissenter_says));
    for (int k = 0; k < run->n_models; k++)
        add_tags(text, run, finding, k, DV_NO_VERDICT);
}

static void add_answers(GString *text, const DvDescription *run, const DvFinding *finding)
{
    if (finding->values) {
        add_value(text, finding->others_value);
        add_value(text, finding->values[finding->dissenter]);
    } else {
        add_class(text, run, finding->others_say);
        add_class(text, run, finding->dissenter_says);
    }
    for (int k = 0; k < run->n_models; k++)
        dv_csv_add_number(text, finding->values ? finding->values[k] : finding->classes[k]);
}

static void add_row(GString *text, const DvSelection *selection, const DvFinding *finding)
{
    const DvDescription *run = selection->catalog->run;
    const DvMark mark = dv_marks_get(selection->marks, finding->id);
    dv_csv_add_text(text, finding->id);
    dv_csv_add_number(text, finding->seed);
    dv_csv_add_text(text, finding->file);
    if (finding->values)
        add_value(text, dv_finding_get_value(finding, selection->marks));
    else if (finding->tags)
        add_tags(text, run, finding, DV_SEED_TAGS, mark.verdict);
    else
        add_class(text, run, dv_finding_get_label(finding, selection->marks));
    dv_csv_add_text(text, mark.verdict == DV_NOT_FAIR                     ? "not_fair"
                          : mark.verdict >= 0                             ? "verdict"
                          : finding->label >= 0 || !isnan(finding->truth) ? "seed"
                          : finding->values                               ? "seed_value"
                          : finding->tags                                 ? "seed_tags"
                                                                          : "seed_class");
    dv_csv_add_number(text, finding->dissenter);
    dv_csv_add_text(text, run->model_names[finding->dissenter]);
    (finding->tags ? add_tag_answers : add_answers)(text, run, finding);

    const double numbers[] = {
        finding->steps,          finding->distances.l0, finding->distances.l1, finding->distances.l2,
        finding->distances.linf, finding->new_neurons,  finding->group,        mark.star};
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        dv_csv_add_number(text, numbers[i]);
    dv_csv_add_text(text, mark.note);
    dv_csv_add_text(text, finding->kind);
    dv_csv_end_row(text);
}

GBytes *dv_dataset_encode_csv(const DvSelection *selection)
{
    const bool regress = selection->catalog->run->task.regress;
    const bool tags = selection->catalog->run->task.tags;
    GString *text = g_string_new(
        regress ? "id,seed,file,label,label_source,dissenter,dissenter_name,others_value,dissenter_value,"
        : tags ? "id,seed,file,label,label_source,dissenter,dissenter_name,tag,tag_name,others_say,dissenter_"
                 "says,"
               : "id,seed,file,label,label_name,label_source,dissenter,dissenter_name,others_say,"
                 "others_say_name,dissenter_says,dissenter_says_name,");
    for (int k = 0; k < selection->catalog->run->n_models; k++)
        g_string_append_printf(text, "%s_%d,", regress ? "value" : tags ? "tags" : "class", k);
    g_string_append(text, "steps,l0,l1,l2,linf,new_neurons,group,star,note,oracle,");
    dv_csv_end_row(text);
    for (guint i = 0; i < selection->hits->len; i++)
        add_row(text, selection, dv_selection_get(selection, i));
    return g_string_free_to_bytes(text);
}

/* ---- Files ---- */

/* The class's name if that is safe and its alone on any file system. If not, its index and what is safe of
 * the name. Only those and the unfair findings' folder have a "+", so no two come out alike. */
static char *name_folder(const DvDescription *run, int class)
{
    if (class == DV_NOT_FAIR)
        return g_strdup("+not-fair");

    const char *name = run->classes[class];
    g_autoptr(GString) safe = g_string_new(NULL);
    for (const char *c = name; *c && safe->len < 100; c = g_utf8_next_char(c)) {
        const bool plain = g_unichar_isalnum(g_utf8_get_char(c)) || (c > name && c[1] && strchr(" -_,", *c));
        g_string_append_unichar(safe, plain ? g_utf8_get_char(c) : '_');
    }

    bool own = *name && g_str_equal(safe->str, name);
    g_autofree char *folded = g_utf8_casefold(name, -1);
    for (int other = 0; own && other < run->n_classes; other++) {
        g_autofree char *other_folded = g_utf8_casefold(run->classes[other], -1);
        own = other == class || !g_str_equal(folded, other_folded);
    }
    return own ? g_strdup(name) : g_strdup_printf("%d+%s", class, safe->str);
}

/* Labels take one column, which is called `name`, or one for each tag. */
static void add_label_heading(GString *csv, const DvDescription *run, const char *name)
{
    if (!run->task.tags)
        dv_csv_add_text(csv, name);
    for (int tag = 0; run->task.tags && tag < dv_tags_count(run->n_classes); tag++)
        dv_csv_add_text(csv, run->classes[dv_tag_get_answer(tag, true)]);
    dv_csv_end_row(csv);
}

static void add_label(GString *csv, const DvSelection *selection, const DvFinding *finding)
{
    const int label = dv_finding_get_label(finding, selection->marks);
    if (finding->values)
        add_value(csv, dv_finding_get_value(finding, selection->marks));
    else if (!finding->tags)
        dv_csv_add_text(csv, selection->catalog->run->classes[label]);
    for (int tag = 0; finding->tags && tag < finding->tags->n_tags; tag++)
        dv_csv_add_number(csv, dv_tag_sets_expect(finding->tags, tag, label));
    dv_csv_end_row(csv);
}

/* A table's findings, as one file. Those that are not fair are left out. */
static bool write_table(const DvSelection *selection, const char *folder, GCancellable *cancellable,
                        GError **error)
{
    const DvDescription *run = selection->catalog->run;
    g_auto(DvInput) input = dv_input_make(run->input, run->features);
    g_autoptr(GString) csv = g_string_new(NULL);
    dv_feature_table_add_heading(csv, run->features);
    add_label_heading(csv, run,
                      run->features->label && *run->features->label  ? run->features->label
                      : dv_features_find(run->features, "label") < 0 ? "label"
                                                                     : "target");
    for (guint i = 0; i < selection->hits->len; i++) {
        const DvFinding *finding = dv_selection_get(selection, i);
        if (dv_finding_get_label(finding, selection->marks) == DV_NOT_FAIR)
            continue;
        if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
            !dv_finding_load_input(finding->file, run, &input, error))
            return false;
        dv_feature_table_add_row(csv, run->features, input.vector);
        add_label(csv, selection, finding);
    }
    return dv_file_write_in(folder, "inputs.csv", g_bytes_new_static(csv->str, csv->len), error);
}

/* Values and tags have no folders of their own, and are listed in a file. */
static bool lists_labels(const DvDescription *run)
{
    return run->task.regress || run->task.tags;
}

/* `folders` keeps the one of each label. */
static const char *find_folder(GHashTable *folders, const DvDescription *run, const char *top, int label,
                               GError **error)
{
    if (lists_labels(run) && label != DV_NOT_FAIR)
        return top;
    char *inner = g_hash_table_lookup(folders, GINT_TO_POINTER(label));
    if (inner)
        return inner;
    g_autofree char *name = name_folder(run, label);
    inner = g_build_filename(top, name, NULL);
    g_hash_table_insert(folders, GINT_TO_POINTER(label), inner);
    return g_mkdir_with_parents(inner, 0777) == 0 || dv_file_write_failed(inner, errno, error) ? inner : NULL;
}

static bool write_files(const DvSelection *selection, const char *folder, GCancellable *cancellable,
                        GError **error)
{
    const DvDescription *run = selection->catalog->run;
    g_autoptr(GHashTable) folders = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GString) values = g_string_new("file,");
    add_label_heading(values, run, "label");
    for (guint i = 0; i < selection->hits->len; i++) {
        const DvFinding *finding = dv_selection_get(selection, i);
        const char *inner =
            find_folder(folders, run, folder, dv_finding_get_label(finding, selection->marks), error);
        g_autofree char *name = g_strconcat(finding->id, ".", dv_input_get_ending(run->features), NULL);
        g_autoptr(GBytes) bytes = inner ? dv_finding_load_file(finding->file, run, error) : NULL;
        if (!bytes || g_cancellable_set_error_if_cancelled(cancellable, error) ||
            !dv_file_write_in(inner, name, g_steal_pointer(&bytes), error))
            return false;
        if (inner == folder) {
            dv_csv_add_text(values, name);
            add_label(values, selection, finding);
        }
    }
    return !lists_labels(run) ||
           dv_file_write_in(folder, DV_LABELS_FILE, g_bytes_new_static(values->str, values->len), error);
}

bool dv_dataset_write_images(const DvSelection *selection, const char *folder, GCancellable *cancellable,
                             GError **error)
{
    const DvFeatures *features = selection->catalog->run->features;
    return (features && !features->listed ? write_table : write_files)(selection, folder, cancellable, error);
}

/* ---- NumPy's arrays ---- */

static DvNpy *create(const char *folder, const char *name, DvNpyType type, const int *shape, int rank,
                     GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return dv_npy_create(path, type, shape, rank, error);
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
        const DvFinding *finding = dv_selection_get(selection, i);
        if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
            !dv_finding_load_input(seeds ? finding->seed_file : finding->file, run, &input, error))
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
    const char *name = labels ? "labels.npy" : regress ? "values.npy" : "classes.npy";
    g_autoptr(DvNpy) npy = create(folder, name, regress ? DV_NPY_FLOAT64 : DV_NPY_INT64,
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

/* A 0 or a 1 for each tag. The labels of a finding that is not fair are all −1. */
static bool write_tags(const DvSelection *selection, bool labels, const char *folder, GError **error)
{
    const DvDescription *run = selection->catalog->run;
    const int n_tags = dv_tags_count(run->n_classes);
    const int sizes[] = {(int)selection->hits->len, labels ? n_tags : run->n_models, n_tags};
    g_autoptr(DvNpy) npy =
        create(folder, labels ? "labels.npy" : "tags.npy", DV_NPY_INT64, sizes, labels ? 2 : 3, error);
    for (guint i = 0; npy && i < selection->hits->len; i++) {
        const DvFinding *finding = dv_selection_get(selection, i);
        const int label = dv_finding_get_label(finding, selection->marks);
        for (int tag = 0; labels && tag < n_tags; tag++)
            dv_npy_put(npy, label == DV_NOT_FAIR ? -1 : dv_tag_sets_expect(finding->tags, tag, label));
        for (int k = 0; !labels && k < run->n_models; k++)
            for (int tag = 0; tag < n_tags; tag++)
                dv_npy_put(npy, dv_tag_sets_have(finding->tags, k, tag));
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
    bool (*const write)(const DvSelection *, bool, const char *, GError **) =
        selection->catalog->run->task.tags ? write_tags : write_answers;
    return (!listed || words) && write_inputs(selection, features, false, folder, cancellable, error) &&
           write_inputs(selection, features, true, folder, cancellable, error) &&
           write(selection, true, folder, error) && write(selection, false, folder, error);
}
