#include "seeds/label-reading.h"

#include <math.h>

#include "io/cell.h"
#include "seeds/wordnet.h"

enum {
    NO_CLASS = -1,  /* The text stands for none, and is refused */
    LEFT_OPEN = -2, /* It says that the seed has no label */
};

/* One of the different labels in the list. */
typedef struct {
    const char *text;
    double number; /* NAN for a word */
    int named;     /* The class that has this name, or less than 0 */
    int class;
} Code;

typedef struct {
    const DvClasses *classes;
    DvLabelStyle style;
    int n_classes;
    GPtrArray *codes;
    GHashTable *by_text;
    int words, named, whole, fitting, wordnet_ids; /* How many codes are of each kind */
} Survey;

static bool is_empty(const char *text, const DvClasses *classes, DvLabelPlace place)
{
    static const char *const missing[] = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", NULL};
    return !text || !*text ||
           (place != DV_LABELS_IN_FOLDERS && dv_text_index(missing, text) >= 0 &&
            dv_classes_find(classes, text) == DV_NAME_UNKNOWN);
}

static double read_number(const char *text, char decimal)
{
    double number = 0;
    return !g_ascii_isalpha(*text) && dv_cell_to_number(text, decimal, &number) ? number + 0.0 : NAN;
}

static int get_index(const Survey *survey, const Code *code)
{
    if (isnan(code->number))
        return MAX(code->named, NO_CLASS);
    if (code->number == DV_NO_LABEL && survey->style.place == DV_LABELS_IN_ARRAY)
        return LEFT_OPEN;
    return code->number >= 0 && code->number < survey->n_classes && code->number == floor(code->number)
               ? (int)code->number
               : NO_CLASS;
}

/* 1 and 1.0 share a code, which the table has under both spellings. */
static void add_code(Survey *survey, const char *text)
{
    char plain[G_ASCII_DTOSTR_BUF_SIZE];
    const double number = read_number(text, survey->style.decimal);
    const char *key = isnan(number) ? text : dv_text_from_number(plain, number);
    Code *code = g_hash_table_lookup(survey->by_text, key);
    if (!code) {
        const int named = dv_classes_find(survey->classes, text);
        code = g_new(Code, 1);
        *code = (Code){text, number, named >= 0 ? named : dv_classes_find(survey->classes, key), NO_CLASS};
        g_ptr_array_add(survey->codes, code);
        g_hash_table_insert(survey->by_text, g_strdup(key), code);
        survey->words += isnan(number) != 0;
        survey->named += code->named >= 0;
        survey->whole += number == floor(number);
        survey->fitting += get_index(survey, code) != NO_CLASS;
        survey->wordnet_ids += dv_wordnet_parse(text) >= 0;
    }
    g_hash_table_insert(survey->by_text, g_strdup(text), code);
}

static Code *get_code(const Survey *survey, int place)
{
    return survey->codes->pdata[place];
}

static bool has_code(const Survey *survey, const char *text)
{
    return g_hash_table_contains(survey->by_text, text);
}

/* ---- The readings. Each returns false if it does not apply. ---- */

static int compare_texts(gconstpointer a, gconstpointer b)
{
    return strcmp((*(Code *const *)a)->text, (*(Code *const *)b)->text);
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    const double difference = (*(Code *const *)a)->number - (*(Code *const *)b)->number;
    return (difference > 0) - (difference < 0);
}

/* Returns the first place at which that changes a class, or -1. */
static int number_in_order(const Survey *survey, GCompareFunc compare)
{
    int changed = -1;
    g_ptr_array_sort(survey->codes, compare);
    for (int c = 0; c < (int)survey->codes->len; c++) {
        changed = changed < 0 && get_code(survey, c)->class != c ? c : changed;
        get_code(survey, c)->class = c;
    }
    return changed;
}

/* torchvision and Keras sort folders as text, so that 10 comes before 2. */
static bool read_numbered_folders(const Survey *survey, DvLabelReading *reading)
{
    const int count = (int)survey->codes->len;
    if (survey->style.place != DV_LABELS_IN_FOLDERS || survey->classes->have_names ||
        count != survey->n_classes || survey->words > 0)
        return false;
    const DvLabelOrder order = survey->style.order;
    const bool by_number =
        order == DV_LABEL_ORDER_NUMERIC || (order != DV_LABEL_ORDER_ALPHABETICAL && survey->fitting == count);
    number_in_order(survey, by_number ? compare_texts : compare_numbers);
    const int changed = number_in_order(survey, by_number ? compare_numbers : compare_texts);
    reading->has_orders = changed >= 0;
    if (changed >= 0 && order == DV_LABEL_ORDER_AUTO)
        reading->doubt = g_strdup_printf(
            by_number
                ? _("The sub-folders are taken in numeric order, so “%s” is class %d. torchvision and Keras "
                    "take them in alphabetical order. Choose with --label-order alphabetical or "
                    "--label-order numeric.")
                : _("The sub-folders are taken in alphabetical order, as in torchvision and Keras, so “%s” "
                    "is class %d. "
                    "Choose with --label-order numeric or --label-order alphabetical."),
            get_code(survey, changed)->text, changed);
    return true;
}

/* Such as -1, 0 and 1 for three classes. */
static bool could_count_from_minus_one(const Survey *survey)
{
    for (int i = 0; i < (int)survey->codes->len; i++)
        if (get_code(survey, i)->number == survey->n_classes - 1)
            return false;
    return (int)survey->codes->len == survey->n_classes && has_code(survey, "-1");
}

/* Classes may be called by numbers, and then a label could be either a name or an index. */
static bool read_names_or_indices(const Survey *survey, DvLabelReading *reading)
{
    const int count = (int)survey->codes->len;
    const bool in_array = survey->style.place == DV_LABELS_IN_ARRAY;
    const bool by_name =
        survey->named == count && !(in_array && survey->fitting == count && !has_code(survey, "-1"));
    if (!by_name && survey->fitting < count)
        return false;
    for (int i = 0; i < count; i++) {
        Code *code = get_code(survey, i);
        code->class = by_name ? code->named : get_index(survey, code);
        if (survey->named == count && code->class != code->named && !reading->doubt)
            reading->doubt =
                g_strdup_printf(_("The labels are read as indices, though they could be the classes' "
                                  "names. So %s is the class “%s”. Names count first in a CSV file."),
                                code->text, survey->classes->rules->classes[code->class]);
    }
    if (!by_name && !reading->doubt && could_count_from_minus_one(survey))
        reading->doubt =
            g_strdup(_("The label -1 is read as no label, and no seed has the last class. If -1 is "
                       "the first class, add 1 to every label."));
    return true;
}

static bool read_signs(const Survey *survey, DvLabelReading *reading)
{
    if (survey->n_classes != 2 || survey->codes->len != 2 || !has_code(survey, "-1") ||
        !has_code(survey, "1"))
        return false;
    number_in_order(survey, compare_numbers);
    for (int i = 0; survey->named == 2 && i < 2; i++)
        get_code(survey, i)->class = get_code(survey, i)->named;
    if (survey->style.place == DV_LABELS_IN_ARRAY && survey->named < 2)
        reading->doubt =
            g_strdup(_("The labels -1 and 1 are read as the two classes. If -1 stands for no label, save NaN "
                       "in its place."));
    return true;
}

/* Labels that cannot be indices: 1 to n, or a number for each class, such as 2 and 4. */
static bool read_shifted(const Survey *survey, DvLabelReading *reading)
{
    const int count = (int)survey->codes->len;
    if (survey->whole < count || survey->named > 0)
        return false;
    g_ptr_array_sort(survey->codes, compare_numbers);
    const Code *low = get_code(survey, 0);
    const Code *high = get_code(survey, count - 1);
    const bool spans = high->number - low->number == survey->n_classes - 1;
    const bool is_whole = count == survey->n_classes;
    if (!(spans && (is_whole || low->number == 1)) && !(is_whole && count == 2 && low->number > 0))
        return false;
    for (int i = 0; i < count; i++)
        get_code(survey, i)->class = is_whole ? i : (int)get_code(survey, i)->number - 1;
    if (!(spans && is_whole && low->number == 1))
        reading->doubt =
            g_strdup_printf(_("The labels are not the numbers 0 to %d, so %s is read as the first class "
                              "and %s as the last."),
                            survey->n_classes - 1, low->text, high->text);
    return true;
}

/* A word for each class is numbered as scikit-learn, torchvision and Keras do. */
static bool read_words(const Survey *survey, DvLabelReading *reading)
{
    const int count = (int)survey->codes->len;
    const bool in_folders = survey->style.place == DV_LABELS_IN_FOLDERS;
    const bool have_names = survey->classes->have_names;
    if (count != survey->n_classes || survey->named > 0 || survey->words < (in_folders ? 1 : count) ||
        (have_names && survey->wordnet_ids < count))
        return false;
    number_in_order(survey, compare_texts);
    reading->is_guess = true;
    if (survey->classes->rules->classes && (have_names || !in_folders))
        reading->doubt = g_strdup_printf(
            _("The labels name no class, so they are numbered in alphabetical order, and “%s” is "
              "the first. Give the suite a list of classes that has them."),
            get_code(survey, 0)->text);
    return true;
}

/* Whatever is left over gets refused. */
static bool read_each_alone(const Survey *survey, DvLabelReading *reading)
{
    for (int i = 0; i < (int)survey->codes->len; i++) {
        Code *code = get_code(survey, i);
        code->class = code->named >= 0 ? code->named : get_index(survey, code);
    }
    return true;
}

/* ---- The list ---- */

/* Labels that are one for each class, and more than its index, give it a name. */
static GStrv suggest_names(const Survey *survey)
{
    if (survey->classes->have_names || (int)survey->codes->len != survey->n_classes)
        return NULL;
    g_autofree const char **names = g_new0(const char *, survey->n_classes + 1);
    bool tells = false;
    for (int i = 0; i < survey->n_classes; i++) {
        const Code *code = get_code(survey, i);
        if (code->class < 0 || names[code->class] || !g_utf8_validate(code->text, -1, NULL))
            return NULL;
        names[code->class] = code->text;
        tells |= code->number != code->class;
    }
    return tells ? g_strdupv((GStrv)names) : NULL;
}

static void note(DvLabelReading *reading, int place, double answer)
{
    reading->answers[place] = answer;
    reading->n_known += !isnan(answer);
    if (isnan(answer) && reading->n_unknown++ == 0)
        reading->first_unknown = place;
}

static void read_values(DvLabelReading *reading, const DvClasses *classes, const GPtrArray *texts,
                        DvLabelStyle style)
{
    for (guint i = 0; i < texts->len; i++) {
        double value = 0;
        if (!is_empty(texts->pdata[i], classes, style.place))
            note(reading, (int)i,
                 dv_cell_to_number(texts->pdata[i], style.decimal, &value) && fabs(value) <= G_MAXFLOAT
                     ? value
                     : NAN);
    }
}

static void read_classes(DvLabelReading *reading, const DvClasses *classes, const GPtrArray *texts,
                         DvLabelStyle style)
{
    static bool (*const readings[])(const Survey *, DvLabelReading *) = {
        read_numbered_folders, read_signs, read_names_or_indices, read_shifted, read_words, read_each_alone};
    g_autoptr(GPtrArray) codes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Survey survey = {classes, style, classes->rules->n_classes, codes, .by_text = by_text};
    for (guint i = 0; i < texts->len; i++)
        if (texts->pdata[i] && !has_code(&survey, texts->pdata[i]) &&
            !is_empty(texts->pdata[i], classes, style.place))
            add_code(&survey, texts->pdata[i]);
    for (gsize i = 0; codes->len > 0 && i < G_N_ELEMENTS(readings); i++)
        if (readings[i](&survey, reading))
            break;

    for (guint i = 0; i < texts->len; i++) {
        const Code *code = texts->pdata[i] ? g_hash_table_lookup(by_text, texts->pdata[i]) : NULL;
        if (code && code->class != LEFT_OPEN)
            note(reading, (int)i, code->class >= 0 ? (double)code->class : NAN);
    }
    reading->has_names = classes->have_names && survey.words > 0 && survey.named > 0;
    reading->names = suggest_names(&survey);
}

DvLabelReading dv_label_reading_make(const DvClasses *classes, const GPtrArray *texts, DvLabelStyle style)
{
    DvLabelReading reading = {.answers = g_new(double, texts->len + 1)};
    for (guint i = 0; i < texts->len; i++)
        reading.answers[i] = NAN;
    (classes->rules->regress ? read_values : read_classes)(&reading, classes, texts, style);
    return reading;
}

void dv_label_reading_clear(DvLabelReading *reading)
{
    g_free(reading->answers);
    g_strfreev(reading->names);
    g_free(reading->doubt);
    *reading = (DvLabelReading){0};
}
