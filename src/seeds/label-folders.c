/* Labels that are the names of sub-folders, perhaps below such as train/ and test/. */
#include "seeds/file-index.h"
#include "seeds/labels-private.h"
#include "seeds/wordnet.h"

/* The folders at one depth below the source. */
typedef struct {
    GPtrArray *names;  /* Of each seed's, or NULL where it lies higher up */
    int count, splits; /* The different ones, and those of them that name a part of a data set */
} Level;

static void level_clear(Level *level)
{
    g_ptr_array_unref(level->names);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Level, level_clear)

/* Such as "train", "Validation" or "seg_test". */
static bool is_split(const char *name)
{
    return g_regex_match_simple(
        "(^|[^a-z])(train(ing|val)?|test(ing)?|val(id|idation)?|dev|eval)(set|data)?($|[^a-z])", name,
        G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static Level list_level(const DvSeeds *seeds, int depth)
{
    Level level = {.names = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < seeds->count; i++) {
        const char *rest = dv_seeds_get_inner_path(seeds, i);
        for (int k = 0; k < depth && strchr(rest, '/'); k++)
            rest = strchr(rest, '/') + 1;
        char *name = strchr(rest, '/') ? g_strndup(rest, strcspn(rest, "/")) : NULL;
        g_ptr_array_add(level.names, name);
        if (name && g_hash_table_add(seen, name)) {
            level.count++;
            level.splits += is_split(name);
        }
    }
    return level;
}

static void warn_of_unknown(const DvSeeds *seeds, const DvClasses *classes, const char *name, int count)
{
    g_autoptr(GError) why = NULL;
    dv_classes_refuse(classes, name, &why);
    dv_warn(ngettext("%s: %d seed gets no label from its sub-folder. %s",
                     "%s: %d seeds get no label from their sub-folders. %s", count),
            seeds->source.path, count, why->message);
}

/* Words are taken for the classes only because there are as many, and so there may be one level down. */
static void doubt_depth(const DvSeeds *seeds, const Level *level, int depth)
{
    g_auto(Level) inner = list_level(seeds, depth + 1);
    if (inner.count != level->count || 2 * inner.splits > inner.count)
        return;
    g_autoptr(GHashTable) parents = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < seeds->count; i++) {
        char *name = inner.names->pdata[i];
        const char *parent = name ? g_hash_table_lookup(parents, name) : NULL;
        if (parent && !g_str_equal(parent, level->names->pdata[i])) {
            g_autofree char *outer = g_filename_display_name(parent);
            g_autofree char *rival = g_filename_display_name(name);
            dv_warn(_("%s: Sub-folders such as “%s” give the labels, though those inside them, such as “%s”, "
                      "could too. To use those, name one sub-folder as the seeds."),
                    seeds->source.path, outer, rival);
            return;
        }
        if (name)
            g_hash_table_insert(parents, name, level->names->pdata[i]);
    }
}

/* Sub-folders of which none names a class are just folders. The seeds then have no labels. */
static bool read_level(DvSeeds *seeds, const DvClasses *classes, int depth, GError **error)
{
    g_auto(Level) level = list_level(seeds, depth);
    if (level.count == 0)
        return true;
    g_auto(DvLabelReading) reading = dv_label_reading_make(
        classes, level.names, (DvLabelStyle){DV_LABELS_IN_FOLDERS, '.', seeds->source.label_order});
    const bool are_splits = 2 * level.splits > level.count;
    if (are_splits || (level.count == 1 && reading.n_known == 0)) {
        if (!read_level(seeds, classes, depth + 1, error))
            return false;
        if (seeds->labels || reading.is_guess || reading.n_unknown > 0)
            return true;
    }

    const char *unknown = reading.n_unknown > 0 ? level.names->pdata[reading.first_unknown] : NULL;
    if (unknown && reading.n_known > 0 && depth == 0 && dv_wordnet_parse(unknown) < 0) {
        g_autofree char *name = g_filename_display_name(seeds->source.path);
        return dv_classes_refuse(classes, unknown, error) ||
               dv_refuse_at(error, _("%s: Sub-folders give the labels, and "), name);
    }
    if (unknown &&
        (reading.n_known > 0 || level.count == classes->rules->n_classes || dv_wordnet_parse(unknown) >= 0))
        warn_of_unknown(seeds, classes, unknown, reading.n_unknown);
    if (reading.is_guess)
        doubt_depth(seeds, &level, depth);
    if (reading.n_known > 0) {
        dv_seeds_begin_labels(seeds, &reading, seeds->source.path);
        memcpy(seeds->labels, reading.answers, seeds->count * sizeof(double));
    }
    return true;
}

bool dv_seeds_read_label_folders(DvSeeds *seeds, const DvClasses *classes, GError **error)
{
    return !seeds->files || read_level(seeds, classes, 0, error);
}
