#include "export/dataset.h"

#include <errno.h>

#include "base/file.h"
#include "io/csv.h"
#include "io/npy.h"

/* ---- CSV ---- */

static void add_class(GString *text, const DvDescription *run, int class)
{
    if (class >= 0)
        dv_csv_add_number(text, class);
    else
        dv_csv_add_text(text, "");
    dv_csv_add_text(text, class >= 0 ? run->classes[class] : "");
}

static void add_row(GString *text, const DvSelection *selection, const DvFinding *finding)
{
    const DvDescription *run = selection->catalog->run;
    const DvMark mark = dv_marks_get(selection->marks, finding->id);
    dv_csv_add_text(text, finding->id);
    dv_csv_add_number(text, finding->seed);
    dv_csv_add_text(text, finding->file);
    add_class(text, run, dv_finding_get_label(finding, selection->marks));
    dv_csv_add_text(text, mark.verdict == DV_NOT_FAIR ? "not_fair"
                          : mark.verdict >= 0         ? "verdict"
                          : finding->label >= 0       ? "seed"
                                                      : "majority");
    dv_csv_add_number(text, finding->dissenter);
    dv_csv_add_text(text, run->model_names[finding->dissenter]);
    add_class(text, run, finding->others_say);
    add_class(text, run, finding->dissenter_says);
    for (int k = 0; k < run->n_models; k++)
        dv_csv_add_number(text, finding->classes[k]);

    const double numbers[] = {
        finding->steps,          finding->distances.l0, finding->distances.l1, finding->distances.l2,
        finding->distances.linf, finding->new_neurons,  finding->group,        mark.star};
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        dv_csv_add_number(text, numbers[i]);
    dv_csv_add_text(text, mark.note);
    dv_csv_add_text(text, dv_setting_find("oracle")->choices[finding->oracle]);
    dv_csv_end_row(text);
}

GBytes *dv_dataset_encode_csv(const DvSelection *selection)
{
    GString *text = g_string_new(
        "id,seed,file,label,label_name,label_source,dissenter,dissenter_name,others_say,others_say_name,"
        "dissenter_says,dissenter_says_name,");
    for (int k = 0; k < selection->catalog->run->n_models; k++)
        g_string_append_printf(text, "class_%d,", k);
    g_string_append(text, "steps,l0,l1,l2,linf,new_neurons,group,star,note,oracle,");
    dv_csv_end_row(text);
    for (guint i = 0; i < selection->hits->len; i++)
        add_row(text, selection, dv_selection_get(selection, i));
    return g_string_free_to_bytes(text);
}

static bool write_in(const char *folder, const char *name, GBytes *bytes, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return dv_file_write(path, bytes, error);
}

static bool write_csv(const DvSelection *selection, const char *folder, GError **error)
{
    g_autoptr(GBytes) csv = dv_dataset_encode_csv(selection);
    return write_in(folder, "findings.csv", csv, error);
}

/* ---- Images ---- */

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

bool dv_dataset_write_images(const DvSelection *selection, const char *folder, GCancellable *cancellable,
                             GError **error)
{
    const DvDescription *run = selection->catalog->run;
    g_autoptr(GHashTable) folders = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < selection->hits->len; i++) {
        const DvFinding *finding = dv_selection_get(selection, i);
        const int label = dv_finding_get_label(finding, selection->marks);
        char *inner = g_hash_table_lookup(folders, GINT_TO_POINTER(label));
        if (!inner) {
            g_autofree char *name = name_folder(run, label);
            inner = g_build_filename(folder, name, NULL);
            g_hash_table_insert(folders, GINT_TO_POINTER(label), inner);
            if (g_mkdir_with_parents(inner, 0777) != 0)
                return dv_file_write_failed(inner, errno, error);
        }

        g_autofree char *name = g_strconcat(finding->id, ".png", NULL);
        g_autoptr(GBytes) png = dv_finding_load_file(finding->file, run, error);
        if (!png || g_cancellable_set_error_if_cancelled(cancellable, error) ||
            !write_in(inner, name, png, error))
            return false;
    }
    return write_csv(selection, folder, error);
}

/* ---- Arrays ---- */

static bool write_pixels(const DvSelection *selection, bool seeds, const char *folder,
                         GCancellable *cancellable, GError **error)
{
    const DvDescription *run = selection->catalog->run;
    const DvShape shape = run->input;
    const int size = dv_shape_size(shape);
    g_autofree char *path = g_build_filename(folder, seeds ? "seeds.npy" : "inputs.npy", NULL);
    g_autoptr(DvNpy) npy = dv_npy_create(
        path, DV_NPY_UINT8,
        (const int[]){(int)selection->hits->len, shape.height, shape.width, shape.channels}, 4, error);
    g_autofree float *values = g_new(float, size);
    for (guint i = 0; npy && i < selection->hits->len; i++) {
        const DvFinding *finding = dv_selection_get(selection, i);
        if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
            !dv_finding_load_image(seeds ? finding->seed_file : finding->file, run, values, error))
            return false;
        for (int v = 0; v < size; v++)
            dv_npy_put(npy, (gint64)values[v]);
    }
    return npy && dv_npy_finish(npy, error);
}

static bool write_classes(const DvSelection *selection, bool labels, const char *folder, GError **error)
{
    const int n_models = selection->catalog->run->n_models;
    g_autofree char *path = g_build_filename(folder, labels ? "labels.npy" : "classes.npy", NULL);
    g_autoptr(DvNpy) npy = dv_npy_create(
        path, DV_NPY_INT64, (const int[]){(int)selection->hits->len, n_models}, labels ? 1 : 2, error);
    for (guint i = 0; npy && i < selection->hits->len; i++) {
        const DvFinding *finding = dv_selection_get(selection, i);
        for (int k = 0; k < (labels ? 1 : n_models); k++)
            dv_npy_put(npy, labels ? MAX(dv_finding_get_label(finding, selection->marks), -1)
                                   : finding->classes[k]);
    }
    return npy && dv_npy_finish(npy, error);
}

bool dv_dataset_write_arrays(const DvSelection *selection, const char *folder, GCancellable *cancellable,
                             GError **error)
{
    return write_pixels(selection, false, folder, cancellable, error) &&
           write_pixels(selection, true, folder, cancellable, error) &&
           write_classes(selection, true, folder, error) && write_classes(selection, false, folder, error) &&
           write_csv(selection, folder, error);
}
