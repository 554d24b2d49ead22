#include "assistant/harmony.h"

#include <math.h>

#include "base/text.h"
#include "seeds/wordnet.h"

/* ---- Inputs ---- */

static const DvFraming *get_framing(const DvMember *member)
{
    return member->config && member->config->has_preprocessing && member->size.channels > 0
               ? &member->config->preprocessing.framing
               : NULL;
}

/* The share of a picture that it sees, in whole pixels; `otherwise` if its config does not say. */
static double get_share(const DvMember *member, double otherwise)
{
    const DvFraming *framing = get_framing(member);
    return framing ? member->size.width / dv_framing_scale_side(member->size.width, framing->share)
                   : otherwise;
}

/* The one that would have the most pixels if it saw the whole picture, or NULL. */
static const DvMember *find_finest(const DvMember *members, int count, double widest)
{
    const DvMember *finest = NULL;
    double most = 0;
    for (const DvMember *member = members; member < members + count; member++) {
        const double pixels = dv_shape_positions(member->size) / pow(get_share(member, widest), 2);
        finest = pixels > most ? member : finest;
        most = MAX(most, pixels);
    }
    return finest;
}

/* By as much on either side, so that the middle is a crop of whole pixels. */
static int widen(int length, double share, double wider)
{
    const double margin = ceil(length * (wider / share - 1) / 2 - 1e-6);
    return length + 2 * (int)MIN(margin, floor(length * (1 / share - 1) / 2 + 1e-6));
}

/* The input shows all that any model sees, as finely as any model sees it. */
DvShape dv_harmony_fit_inputs(const DvMember *members, int count, DvFraming *framing)
{
    const DvFraming *stated = NULL;
    double widest = 0;
    for (const DvMember *member = members; member < members + count; member++) {
        const DvFraming *own = get_framing(member);
        widest = MAX(widest, get_share(member, 0));
        stated = own && (!stated || (own->fit == DV_FIT_CROP && stated->fit != DV_FIT_CROP)) ? own : stated;
    }
    widest = stated ? widest : 1;
    const DvMember *finest = find_finest(members, count, widest);
    if (!finest)
        return (DvShape){0};

    const double finest_share = get_share(finest, widest);
    const DvShape input = {widen(finest->size.height, finest_share, widest),
                           widen(finest->size.width, finest_share, widest), finest->size.channels};
    const double share = MIN(finest_share * input.width / finest->size.width, 1);
    if (stated) {
        *framing = *(get_framing(finest) ? get_framing(finest) : stated);
        framing->fit = stated->fit;
        framing->share = dv_round_to_digits(share, "%.6g");
    }
    for (const DvMember *member = members; member < members + count; member++) {
        const DvFraming *own = get_framing(member);
        const double seen = get_share(member, share) / share;
        DvAdaptation *adaptation = member->adaptation;
        adaptation->share = round(seen * input.width) < input.width ? dv_round_to_digits(seen, "%.6g") : 1;
        adaptation->interpolation = own ? own->interpolation : DV_INTERPOLATION_BILINEAR;
        adaptation->resizes = member->size.channels == input.channels &&
                              (adaptation->share < 1 || !dv_shape_equal(member->size, input));
    }
    return input;
}

void dv_harmony_warn_of_fits(const DvMember *members, int count, DvFit fit)
{
    for (const DvMember *member = members; member < members + count; member++)
        if (get_framing(member) && get_framing(member)->fit != fit)
            dv_warn(fit == DV_FIT_CROP
                        ? _("%s: Its config stretches a picture of other proportions, but this suite crops "
                            "it for all models.")
                        : _("%s: Its config crops a picture of other proportions, but this suite stretches "
                            "it for all models."),
                    member->name);
}

/* ---- Classes ---- */

static const char *const *get_names(const DvMember *member)
{
    return member->config && member->n_classes == member->config->n_classes
               ? (const char *const *)member->config->classes
               : NULL;
}

/* By its name; or the first of 1,001, as in the ImageNet models from TensorFlow; or −1. */
static int find_background(const DvMember *member)
{
    const char *const *names = get_names(member);
    for (int i = 0; names && names[i]; i++)
        if (g_regex_match_simple("^[\\W_]*background[\\W_]*$", names[i], G_REGEX_CASELESS, 0))
            return i;
    return member->n_classes == DV_IMAGENET_CLASSES + 1 ? 0 : -1;
}

void dv_harmony_find_backgrounds(const DvMember *members, int count)
{
    int fewest = G_MAXINT;
    for (const DvMember *member = members; member < members + count; member++)
        fewest = member->n_classes > 0 ? MIN(fewest, member->n_classes) : fewest;
    for (const DvMember *member = members; member < members + count; member++) {
        const int background = member->n_classes - 1 == fewest ? find_background(member) : -1;
        member->adaptation->has_background = background >= 0;
        member->adaptation->background = MAX(background, 0);
    }
}

/* Without the background. With `as_keys`, each is folded and cut at its first comma. */
static GStrv dup_names(const DvMember *member, bool as_keys)
{
    const char *const *names = get_names(member);
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (int i = 0; names[i]; i++) {
        g_autofree char *key = dv_text_fold(names[i]);
        key[strcspn(key, ",")] = '\0';
        if (!member->adaptation->has_background || i != member->adaptation->background)
            g_strv_builder_add(list, as_keys ? key : names[i]);
    }
    return g_strv_builder_end(list);
}

/* A name that both have, and never in the same place, shows another order. */
static bool check_order(const DvMember *first, const DvMember *other, GError **error)
{
    g_auto(GStrv) ours = dup_names(first, true);
    g_auto(GStrv) theirs = dup_names(other, true);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    int count = 0;
    int same = 0;
    for (; ours[count] && theirs[count]; count++)
        g_hash_table_insert(places, ours[count], GINT_TO_POINTER(count + 1));
    for (int i = 0; i < count; i++)
        if (g_str_equal(ours[i], theirs[i])) {
            g_hash_table_remove(places, ours[i]);
            same++;
        }
    for (int i = 0; i < count; i++)
        if (g_hash_table_contains(places, theirs[i]))
            return dv_refuse(error,
                             _("“%s” is class %d of %s, and class %d of %s. Use models that have their "
                               "classes in the same order."),
                             theirs[i], GPOINTER_TO_INT(g_hash_table_lookup(places, theirs[i])) - 1,
                             first->name, i, other->name);
    if (2 * same < count)
        dv_warn(_("%s and %s give most of their classes different names. Check that they do the same task."),
                first->name, other->name);
    return true;
}

bool dv_harmony_name_classes(const DvMember *members, int count, GStrv *classes, GError **error)
{
    const DvMember *first = NULL;
    for (const DvMember *member = members; member < members + count; member++) {
        if (get_names(member) && first && !check_order(first, member, error))
            return false;
        first = !first && get_names(member) ? member : first;
    }
    if (first)
        *classes = dup_names(first, false);
    return true;
}
