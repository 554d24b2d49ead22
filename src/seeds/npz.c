/* Which arrays of a .npz file are the seeds and their labels. */
#include "base/limits.h"
#include "base/text.h"
#include "io/archive.h"
#include "seeds/kinds.h"

/* Each is looked into, which takes a walk through the zip's directory. */
#define MOST_ARRAYS 100

/* In the order in which they are preferred. */
typedef enum {
    SPLIT_TRAIN,
    SPLIT_NONE,
    SPLIT_VALIDATION,
    SPLIT_TEST,
} Split;

typedef struct {
    const char *file;
    char *name;
    DvArray array; /* Its rank is 0 if it does not hold plain numbers */
    Split split;
    bool names_labels;
} Member;

typedef struct {
    GBytes *zip;
    GStrv files;
    int count;
    Member members[MOST_ARRAYS];
} Npz;

static void npz_free(Npz *npz)
{
    for (int i = 0; i < npz->count; i++)
        g_free(npz->members[i].name);
    g_strfreev(npz->files);
    g_bytes_unref(npz->zip);
    g_free(npz);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Npz, npz_free)

static bool matches(const char *pattern, const char *name)
{
    return g_regex_match_simple(pattern, name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool add_member(Npz *npz, const char *file, GError **error)
{
    gsize size = 0;
    if (npz->count == MOST_ARRAYS)
        return dv_refuse(error, _("It holds over %d arrays. Stack the images into one."), MOST_ARRAYS);
    g_autoptr(GBytes) head = dv_archive_peek(npz->zip, file, DV_ARRAY_HEAD, &size, error);
    if (!head || (size > DV_MAX_FILE_BYTES && !dv_file_check_size(file, size, DV_MAX_FILE_BYTES, error)))
        return false;
    Member *member = &npz->members[npz->count++];
    member->file = file;
    member->name = g_utf8_make_valid(file, (gssize)(strlen(file) - strlen(".npy")));
    member->split = matches("test", member->name)        ? SPLIT_TEST
                    : matches("val(?!ue)", member->name) ? SPLIT_VALIDATION
                    : matches("train", member->name)     ? SPLIT_TRAIN
                                                         : SPLIT_NONE;
    member->names_labels = matches(
        "^(?!.*names)(.*label|.*target|(test|val[a-z]*?|train)?_?(ys?|class)_?(test|val[a-z]*|train)?$)",
        member->name);
    if (!dv_array_parse(head, size, file, &member->array, NULL))
        member->array.rank = 0;
    return true;
}

static bool list_members(Npz *npz, GError **error)
{
    npz->files = dv_archive_list(npz->zip, error);
    for (char **file = npz->files; file && *file; file++)
        if (g_str_has_suffix(*file, ".npy") && !g_str_has_prefix(*file, "__MACOSX/") &&
            !add_member(npz, *file, error))
            return false;
    return npz->files &&
           (npz->count > 0 ||
            dv_refuse(error, _("This zip file holds no .npy arrays. Unpack it, and name the folder.")));
}

/* Their names, with their sizes. Free the result. */
static char *describe(const GPtrArray *members)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < members->len; i++) {
        const Member *member = members->pdata[i];
        g_autofree char *sizes = dv_array_describe(&member->array);
        g_string_append_printf(text, "%s%s (%s)", i ? ", " : "", member->name,
                               member->array.rank ? sizes : _("not plain numbers"));
    }
    return g_string_free(text, FALSE);
}

/* A lone image may be the mean of the others, so it comes last. */
static const Member *choose_images(Npz *npz, const DvSeeds *seeds, const char *name, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GPtrArray) fitting = g_ptr_array_new();
    const Member *best = NULL;
    int best_rating = -1;
    for (Member *member = npz->members; member < npz->members + npz->count; member++) {
        DvArray images = member->array;
        g_ptr_array_add(all, member);
        if (images.rank < 2 || member->names_labels || !dv_seeds_arrange(&images, seeds->shape))
            continue;
        g_ptr_array_add(fitting, member);
        const int rating = images.rank > member->array.rank ? 0 : 1 + (int)member->split;
        best = rating > best_rating ? member : best;
        best_rating = MAX(rating, best_rating);
    }
    g_autofree char *list = describe(best ? fitting : all);
    if (!best)
        return dv_refuse_null(
            error, _("The models take images of %d×%d×%d, and it holds %s. Use images of that size."),
            seeds->shape.height, seeds->shape.width, seeds->shape.channels, list);
    if (fitting->len > 1)
        dv_warn(_("%s: Several arrays hold images: %s. “%s” is used. To use another, save it in a file of "
                  "its own."),
                name, list, best->name);
    return best;
}

static const Member *find_member(const Npz *npz, const char *name, GError **error)
{
    for (const Member *member = npz->members; member < npz->members + npz->count; member++)
        if (g_str_equal(member->name, name))
            return member;
    return dv_refuse_null(error, _("It holds no array called “%s”. Name one that it holds."), name);
}

/* One of the images' split that is named like labels. NumPy calls arrays without a name arr_0, arr_1 and so
 * on. */
static const Member *choose_labels(Npz *npz, const Member *images, int count, const char *name)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    g_autoptr(GPtrArray) fitting = g_ptr_array_new();
    for (Member *member = npz->members; member < npz->members + npz->count; member++) {
        if (member == images || member->split != images->split)
            continue;
        if (member->names_labels)
            g_ptr_array_add(named, member);
        else if (member->array.rank > 0 && member->array.rank <= 2 && member->array.sizes[0] == count)
            g_ptr_array_add(fitting, member);
    }
    const GPtrArray *candidates = named->len > 0 ? named : fitting;
    if (candidates->len == 0)
        return NULL;
    const Member *first = candidates->pdata[0];
    if (candidates->len == 1 && first->array.rank > 0 && first->array.rank <= 2 &&
        (first->names_labels || g_str_has_prefix(first->name, "arr_")))
        return first;
    g_autofree char *list = describe(candidates);
    dv_warn(
        _("%s: None of these was taken for the labels: %s. Name an array of numbers with --label-column."),
        name, list);
    return NULL;
}

static bool unpack(const Npz *npz, const Member *member, DvBlob **blob, DvArray *array, GError **error)
{
    g_autoptr(GBytes) bytes = dv_archive_read(npz->zip, member->file, DV_MAX_FILE_BYTES, error);
    if (!bytes)
        return false;
    if (member->array.rank == 0)
        return dv_refuse(error, _("%s: The array does not hold plain numbers. Save it as uint8 or float32."),
                         member->name);
    *array = member->array;
    *blob = dv_blob_new(g_steal_pointer(&bytes));
    return true;
}

static bool unpack_seeds(DvSeeds *seeds, Npz *npz, GError **error)
{
    const DvSource *source = &seeds->source;
    g_autofree char *name = g_filename_display_name(source->path);
    const Member *images = list_members(npz, error) ? choose_images(npz, seeds, name, error) : NULL;
    if (!images || !unpack(npz, images, &seeds->blob, &seeds->array, error))
        return false;
    dv_seeds_arrange(&seeds->array, seeds->shape);
    if (source->labels)
        return true;
    const Member *labels = source->label_column ? find_member(npz, source->label_column, error)
                                                : choose_labels(npz, images, seeds->array.sizes[0], name);
    return labels ? unpack(npz, labels, &seeds->own_labels, &seeds->own_label_array, error)
                  : !source->label_column;
}

bool dv_seeds_open_npz(DvSeeds *seeds, GBytes *head, GError **error)
{
    if (!dv_archive_is_zip(head))
        return false;
    g_autoptr(Npz) npz = g_new0(Npz, 1);
    npz->zip = dv_blob_read(seeds->blob, 0, DV_MAX_FILE_BYTES, error);
    g_clear_pointer(&seeds->blob, dv_blob_free);
    return npz->zip && (unpack_seeds(seeds, npz, error) || dv_error_name_file(error, seeds->source.path)) &&
           dv_seeds_take_array(seeds, error);
}
