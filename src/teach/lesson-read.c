/* Finding and reading lessons' files. */
#include <gio/gio.h>

#include "base/file.h"
#include "base/install.h"
#include "base/text.h"
#include "suite/suite.h"
#include "teach/lesson.h"

#define MOST_BYTES (1 << 20)

typedef struct {
    DvLesson *lesson;
    const DvVocabulary *vocabulary;
    const char *folder;
    GString *text; /* Of the element that is open */
    bool begun;
} Reader;

static void reply_free(gpointer data)
{
    DvReply *reply = data;
    g_free(reply->when);
    g_free(reply->text);
    g_free(reply);
}

static void scene_free(gpointer data)
{
    DvScene *scene = data;
    g_free(scene->point);
    g_free(scene->say);
    g_free(scene->ask);
    g_free(scene->until);
    g_ptr_array_unref(scene->setup);
    g_ptr_array_unref(scene->shown);
    g_ptr_array_unref(scene->replies);
    g_free(scene);
}

void dv_lesson_free(DvLesson *lesson)
{
    g_free(lesson->id);
    g_free(lesson->title);
    g_free(lesson->suite);
    g_free(lesson->picture);
    g_ptr_array_unref(lesson->scenes);
    g_free(lesson);
}

static DvScene *get_scene(const Reader *reader)
{
    return reader->lesson->scenes->pdata[reader->lesson->scenes->len - 1];
}

static bool check_name(const char *name, const char *const *known, GError **error)
{
    g_autofree char *list = dv_text_join(known);
    if (!*known)
        return dv_refuse(error, _("“%s” cannot stand here. Take it out."), name);
    return dv_text_index(known, name) >= 0 ||
           dv_refuse(error, _("“%s” cannot stand here. Choose from: %s."), name, list);
}

static const char *find_attribute(const char **names, const char **values, const char *name)
{
    const int index = dv_text_index(names, name);
    return index >= 0 ? values[index] : NULL;
}

static const char *get_root(const Reader *reader)
{
    return reader->lesson->plays ? "scene" : "lesson";
}

static bool begin_lesson(Reader *reader, const char *format, const char *suite, GError **error)
{
    gint64 number = 0;
    if (!format || !g_ascii_string_to_signed(format, 10, 1, G_MAXINT, &number, NULL))
        return dv_refuse(error, _("Begin the file with <%s format=\"1\">."), get_root(reader));
    if (number > DV_LESSON_FORMAT)
        return dv_refuse(error, _("This lesson has format %s, which needs a newer Diverge."), format);
    g_auto(GStrv) bundled = dv_suite_list_bundled();
    reader->begun = true;
    reader->lesson->suite = !suite || g_strv_contains((const char *const *)bundled, suite)
                                ? g_strdup(suite)
                                : dv_path_resolve(reader->folder, suite);
    return true;
}

static bool begin_scene(const Reader *reader, const char *point, GError **error)
{
    DvScene *scene = g_new(DvScene, 1);
    *scene = (DvScene){g_strdup(point), .setup = g_ptr_array_new_with_free_func(g_free),
                       .shown = g_ptr_array_new_with_free_func(g_free),
                       .replies = g_ptr_array_new_with_free_func(reply_free)};
    g_ptr_array_add(reader->lesson->scenes, scene);
    return !point || check_name(point, reader->vocabulary->controls, error);
}

/* Before the name of a rule that holds instead in a scene's own file. */
#define ALONE "alone "

static const struct {
    const char *name;
    const char *children[6], *attributes[4];
} grammar[] = {
    {"", {"lesson"}, {NULL}},
    {"lesson", {"title", "scene"}, {"format", "suite"}},
    {"scene", {"do", "say", "ask", "show", "reply"}, {"point"}},
    {ALONE, {"scene"}, {NULL}},
    {ALONE "scene", {"title", "say", "do", "show", "reply"}, {"format", "suite", "picture"}},
    {"ask", {NULL}, {"until"}},
    {"reply", {NULL}, {"when"}},
    {NULL, {NULL}, {NULL}}, /* All others */
};

static int find_rule(const Reader *reader, const char *name)
{
    g_autofree char *own =
        g_strconcat(reader->lesson->plays && (!*name || g_str_equal(name, "scene")) ? ALONE : "", name, NULL);
    int rule = 0;
    while (grammar[rule].name && !g_str_equal(grammar[rule].name, own))
        rule++;
    return rule;
}

static bool check_place(const Reader *reader, const GSList *open, bool follows_lesson,
                        const char **attributes, GError **error)
{
    const char *const *siblings = grammar[find_rule(reader, open->next ? open->next->data : "")].children;
    const char *const *known = grammar[find_rule(reader, open->data)].attributes;
    if (!open->next && follows_lesson)
        return dv_refuse(error, _("“%s” cannot stand here. Take it out."), (const char *)open->data);
    if (!check_name(open->data, siblings, error))
        return false;
    for (int i = 0; attributes[i]; i++)
        if (!check_name(attributes[i], known, error))
            return false;
    return true;
}

static void on_start(GMarkupParseContext *context, const char *name, const char **names, const char **values,
                     gpointer data, GError **error)
{
    Reader *reader = data;
    g_string_truncate(reader->text, 0);

    /* A newer format may have attributes that this one lacks. */
    const bool is_first = !reader->begun && g_str_equal(name, get_root(reader));
    if (is_first && !begin_lesson(reader, find_attribute(names, values, "format"),
                                  find_attribute(names, values, "suite"), error))
        return;
    if (!check_place(reader, g_markup_parse_context_get_element_stack(context), !is_first && reader->begun,
                     names, error))
        return;

    const char *condition = g_str_equal(name, "ask") || g_str_equal(name, "reply") ? values[0] : NULL;
    if (condition && !dv_condition_check(condition, reader->vocabulary->facts, error))
        return;
    if (g_str_equal(name, "scene")) {
        const char *picture = find_attribute(names, values, "picture");
        reader->lesson->picture = picture ? dv_path_resolve(reader->folder, picture) : NULL;
        begin_scene(reader, find_attribute(names, values, "point"), error);
    } else if (g_str_equal(name, "ask")) {
        g_free(get_scene(reader)->until);
        get_scene(reader)->until = g_strdup(condition);
    } else if (g_str_equal(name, "reply")) {
        g_ptr_array_add(get_scene(reader)->replies,
                        g_memdup2(&(DvReply){g_strdup(condition), NULL}, sizeof(DvReply)));
    }
}

/* Runs of white space become one space, as they do for the translators. */
static void on_text(GMarkupParseContext *context, const char *text, gsize length, gpointer data,
                    GError **error)
{
    GString *so_far = ((Reader *)data)->text;
    for (gsize i = 0; i < length; i++)
        if (!g_ascii_isspace(text[i]) || (so_far->len > 0 && so_far->str[so_far->len - 1] != ' '))
            g_string_append_c(so_far, g_ascii_isspace(text[i]) ? ' ' : text[i]);
}

/* Adds it with its parameter in the action's own type, so that a teacher may write lambda1(2). */
static bool add_action(const DvVocabulary *vocabulary, const char *text, GPtrArray *actions, GError **error)
{
    g_autofree char *name = g_strndup(text, strcspn(text, "("));
    const int index = dv_text_index(vocabulary->actions, name);
    if (index < 0)
        return dv_refuse(error, _("A lesson has no action “%s”. The manual's page on teaching lists them."),
                         name);

    const char *type = vocabulary->types[index];
    const char *rest = text + strlen(name);
    g_autoptr(GVariant) parameter =
        *type && g_str_has_suffix(rest, ")")
            ? g_variant_parse(G_VARIANT_TYPE(type), rest + 1, rest + strlen(rest) - 1, NULL, NULL)
            : NULL;
    if (*type ? !parameter : *rest)
        return dv_refuse(
            error,
            _("“%s” has the wrong parameter. Write as in play, seed(3), lambda1(2.5) or constraint('dirt')."),
            text);
    g_ptr_array_add(actions, g_action_print_detailed_name(name, parameter));
    return true;
}

static bool set_text(const Reader *reader, const char *name, char **place, GError **error)
{
    if (*place || !*reader->text->str)
        return dv_refuse(error, _("Give “%s” once, with a text."), name);
    *place = g_strdup(reader->text->str);
    return dv_lesson_check_text(*place, reader->vocabulary->facts, error);
}

static bool end_scene(const DvScene *scene, GError **error)
{
    if (!scene->say)
        return dv_refuse(error, _("Give “%s” once, with a text."), "say");
    return !scene->ask || scene->until ||
           dv_refuse(error, _("Say when the scene is done, as in <ask until=\"found\">."));
}

static void on_end(GMarkupParseContext *context, const char *name, gpointer data, GError **error)
{
    Reader *reader = data;
    g_strchomp(reader->text->str);
    if (reader->lesson->plays && g_str_equal(name, "scene") && !reader->lesson->title) {
        dv_set_input_error(error, _("Give “%s” once, with a text."), "title");
        return;
    }
    if (g_str_equal(name, "lesson")) {
        if (!reader->lesson->title || reader->lesson->scenes->len == 0)
            dv_set_input_error(error, _("Give the lesson a <title> and at least one <scene>."));
        return;
    }
    if (g_str_equal(name, "title")) {
        set_text(reader, name, &reader->lesson->title, error);
        return;
    }
    DvScene *scene = get_scene(reader);
    if (g_str_equal(name, "scene"))
        end_scene(scene, error);
    else if (g_str_equal(name, "do") || g_str_equal(name, "show"))
        add_action(reader->vocabulary, reader->text->str, *name == 'd' ? scene->setup : scene->shown, error);
    else if (g_str_equal(name, "reply"))
        set_text(reader, name, &((DvReply *)scene->replies->pdata[scene->replies->len - 1])->text, error);
    else
        set_text(reader, name, g_str_equal(name, "say") ? &scene->say : &scene->ask, error);
}

bool dv_lesson_has_known_name(const char *path)
{
    return g_str_has_suffix(path, DV_LESSON_SUFFIX) || g_str_has_suffix(path, DV_SCENE_SUFFIX);
}

DvLesson *dv_lesson_load(const char *path, const DvVocabulary *vocabulary, GError **error)
{
    static const GMarkupParser parser = {on_start, on_end, .text = on_text};
    g_autoptr(GBytes) bytes = dv_file_read(path, MOST_BYTES, error);
    if (!bytes)
        return NULL;
    /* Editors on Windows save with a byte-order mark, and some as UTF-16. */
    g_autofree char *text = dv_text_decode(bytes, DV_UNICODE);
    if (!text)
        return dv_refuse_null(error, _("%s: Save the lesson as UTF-8 text."), path);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_filename_display_basename(path);
    g_autoptr(DvLesson) lesson = g_new(DvLesson, 1);
    *lesson = (DvLesson){
        g_strndup(name, dv_lesson_has_known_name(name) ? (gsize)(strrchr(name, '.') - name) : strlen(name)),
        .plays = g_str_has_suffix(name, DV_SCENE_SUFFIX),
        .scenes = g_ptr_array_new_with_free_func(scene_free)};
    g_autoptr(GString) element = g_string_new(NULL);
    Reader reader = {lesson, vocabulary, folder, .text = element};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &reader, NULL);
    g_autoptr(GError) trouble = NULL;
    if (g_markup_parse_context_parse(context, text, -1, &trouble) &&
        g_markup_parse_context_end_parse(context, &trouble) &&
        (reader.begun || begin_lesson(&reader, NULL, NULL, &trouble)))
        return g_steal_pointer(&lesson);

    /* GMarkup has read one character on, and its own messages have the line. */
    int line = 0;
    int column = 0;
    g_markup_parse_context_get_position(context, &line, &column);
    if (trouble->domain != DV_ERROR)
        return dv_refuse_null(error, "%s: %s", path, trouble->message);
    return dv_refuse_null(error, _("%s, line %d: %s"), path, MAX(line - (column == 1), 1), trouble->message);
}

/* Lesson 10 comes after lesson 9. */
static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

GStrv dv_lessons_list(bool scenes)
{
    g_autofree char *data = dv_install_dup_data_dir();
    g_autofree char *bundled = g_build_filename(data, "data", scenes ? "scenes" : "lessons", NULL);
    g_autofree char *own =
        g_build_filename(g_get_user_data_dir(), "diverge", scenes ? "scenes" : "lessons", NULL);
    GPtrArray *all = g_ptr_array_new();
    for (const char *const *path = (const char *const[]){bundled, own, NULL}; *path; path++) {
        g_autoptr(GDir) folder = g_dir_open(*path, 0, NULL);
        GPtrArray *files = g_ptr_array_new();
        for (const char *name = folder ? g_dir_read_name(folder) : NULL; name; name = g_dir_read_name(folder))
            if (g_str_has_suffix(name, scenes ? DV_SCENE_SUFFIX : DV_LESSON_SUFFIX) && *name != '.')
                g_ptr_array_add(files, g_build_filename(*path, name, NULL));
        g_ptr_array_sort(files, compare_paths);
        g_ptr_array_extend_and_steal(all, files);
    }
    g_ptr_array_add(all, NULL);
    return (GStrv)g_ptr_array_free(all, FALSE);
}
