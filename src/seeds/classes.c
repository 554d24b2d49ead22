#include "seeds/classes.h"

#include "seeds/wordnet.h"

/* A WordNet id alone, or else the text with spaces for its underscores. */
static char *dup_alias(const char *text)
{
    return dv_wordnet_parse(text) >= 0 ? g_strndup(text, 1 + strspn(text + 1, G_CSET_DIGITS))
                                       : g_strdelimit(g_strdup(text), "_", ' ');
}

/* ImageNet's lists have lines such as "n01440764 tench, Tinca tinca". */
static void add_aliases(DvNameIndex *aliases, const char *name, int class)
{
    g_autofree char *whole = dup_alias(name);
    g_autofree char *rest = dup_alias(dv_wordnet_parse(name) >= 0 ? name + strlen(whole) : name);
    dv_name_index_add(aliases, whole, class);
    dv_name_index_add(aliases, g_strstrip(rest), class);
    rest[strcspn(rest, ",")] = '\0';
    dv_name_index_add(aliases, rest, class);
}

DvClasses dv_classes_make(const DvSeedRules *rules)
{
    DvClasses classes = {rules, .names = dv_name_index_new(), .aliases = dv_name_index_new()};
    for (int c = 0; rules->classes && c < rules->n_classes; c++) {
        double number = 0;
        classes.have_names |= !dv_text_to_number(rules->classes[c], &number) || number != c;
    }
    for (int c = 0; c < rules->n_classes; c++) {
        if (classes.have_names) {
            dv_name_index_add(classes.names, rules->classes[c], c);
            add_aliases(classes.aliases, rules->classes[c], c);
        }
        if (rules->class_ids)
            dv_name_index_add(classes.aliases, rules->class_ids[c], c);
    }
    return classes;
}

void dv_classes_clear(DvClasses *classes)
{
    g_clear_pointer(&classes->names, dv_name_index_free);
    g_clear_pointer(&classes->aliases, dv_name_index_free);
}

/* An export's folder may be called "3+name". */
static int find_exported(const char *text, int n_classes)
{
    const gsize digits = strspn(text, G_CSET_DIGITS);
    const guint64 index = g_ascii_strtoull(text, NULL, 10);
    return digits > 0 && text[digits] == '+' && index < (guint64)n_classes ? (int)index : DV_NAME_UNKNOWN;
}

/* TensorFlow's models have one more class, the background, which comes first. */
static int find_in_imagenet(const char *text, const DvSeedRules *rules)
{
    const int spare = rules->n_classes - DV_IMAGENET_CLASSES;
    const bool lists_ids = rules->class_ids || (rules->classes && dv_wordnet_parse(rules->classes[1]) >= 0);
    const int id = (spare == 0 || spare == 1) && !lists_ids ? dv_wordnet_parse(text) : -1;
    const int index = id >= 0 ? dv_wordnet_find_in_imagenet(id) : -1;
    return index >= 0 ? index + spare : DV_NAME_UNKNOWN;
}

int dv_classes_find(const DvClasses *classes, const char *text)
{
    const int n_classes = classes->rules->n_classes;
    /* An export puts an apostrophe before what a spreadsheet would take for a formula. */
    const bool is_guarded = *text == '\'' && text[1] && strchr("=+-@", text[1]);
    g_autofree char *alias = dup_alias(text + is_guarded);
    int class = dv_name_index_find(classes->names, text);
    if (class == DV_NAME_UNKNOWN)
        class = dv_name_index_find(classes->aliases, alias);
    if (class == DV_NAME_UNKNOWN)
        class = find_exported(text, n_classes);
    if (class == DV_NAME_UNKNOWN && n_classes >= DV_IMAGENET_CLASSES)
        class = find_in_imagenet(text, classes->rules);
    const bool is_true = g_ascii_strcasecmp(text, "true") == 0;
    return class == DV_NAME_UNKNOWN && n_classes == 2 && (is_true || g_ascii_strcasecmp(text, "false") == 0)
               ? is_true
               : class;
}

bool dv_classes_refuse(const DvClasses *classes, const char *text, GError **error)
{
    const DvSeedRules *rules = classes->rules;
    if (rules->regress)
        return dv_refuse(error, _("“%s” is no number. Give each seed's true value."), text);
    if (dv_classes_find(classes, text) == DV_NAME_AMBIGUOUS)
        return dv_refuse(error, _("Several classes are called “%s”. Give the class's number instead."), text);
    if (dv_wordnet_parse(text) >= 0)
        return dv_refuse(error,
                         _("“%s” is a WordNet id that no class has. Give the suite a list of classes with "
                           "their ids."),
                         text);
    const char *nearest = rules->classes ? dv_text_nearest(rules->classes, text) : NULL;
    return nearest && !dv_text_to_number(nearest, &(double){0})
               ? dv_refuse(error, _("“%s” is no class. Did you mean “%s”?"), text, nearest)
               : dv_refuse(error,
                           _("“%s” is no class. Use the suite's class names, or numbers from 0 to %d."), text,
                           rules->n_classes - 1);
}
