#include "teach/lesson.h"
#include "base/random.h"
#include "support/support.h"

#define BEGIN "<lesson format='1'>\n<title>A lesson</title>\n"
#define GOOD                                                                                                 \
    "<?xml version='1.0' encoding='UTF-8'?>\n" BEGIN                                                         \
    "<scene point='play'><do>lambda1(2)</do><say>Größe  &amp;\n   λ</say><ask until='found "              \
    "steps>1'>Go</ask>\n"                                                                                    \
    "<show>play</show><reply when='!found'>No</reply><reply>{steps} of "                                     \
    "{before.steps}</reply></scene></lesson>\n"

static DvLesson *load_bytes(const char *text, gsize size, GError **error)
{
    const DvVocabulary vocabulary = {
        (const char *const[]){"found", "steps", NULL}, (const char *const[]){"play", NULL},
        (const char *const[]){"play", "lambda1", NULL}, (const char *const[]){"", "d", NULL}};
    return dv_lesson_load(dv_test_write_bytes("own.lesson", (const guint8 *)text, size), &vocabulary, error);
}

static void assert_good(const char *text, gsize size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DvLesson) lesson = load_bytes(text, size, &error);
    g_assert_no_error(error);
    const DvScene *scene = lesson->scenes->pdata[0];
    g_assert_cmpstr(lesson->id, ==, "own");
    g_assert_cmpstr(scene->say, ==, "Größe & λ");
    g_assert_cmpstr(scene->setup->pdata[0], ==, "lambda1(2.0)");
    g_autofree char *reply =
        dv_scene_reply(scene, dv_test_parse("{\"found\": 1, \"steps\": 2.456, \"before\": {\"steps\": 7}}"));
    g_assert_cmpstr(reply, ==, "2.46 of 7");
}

static void test_reading(void)
{
    g_autoptr(GString) windows = g_string_new("\xef\xbb\xbf" GOOD);
    g_string_replace(windows, "\n", "\r\n", 0);
    gsize size = 0;
    g_autofree char *wide = g_convert(windows->str, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);
    assert_good(GOOD, strlen(GOOD));
    assert_good(windows->str, windows->len);
    assert_good(wide, size);
}

static void test_refusals(void)
{
    static const char *const cases[][3] = {
        {"", "own.lesson", "empty"},
        {"<lesson format='2' new='x'/>", "format 2", "newer"},
        {"<lesson/>", "line 1", "format"},
        {"<scene/>", "line 1", "lesson"},
        {BEGIN "</lesson>", "line 3", "<scene>"},
        {BEGIN "<say>Hello</say></lesson>", "line 3", "title, scene"},
        {BEGIN "<scene>\n<say>Hello <b>you</b></say>", "line 4", "“b”"},
        {BEGIN "<scene>\n<say>{step}</say>", "line 4", "Did you mean “steps”"},
        {BEGIN "<scene point='door'>", "line 3", "door"},
        {BEGIN "<scene><do>export-to('x')</do>", "line 3", "no action “export-to”"},
        {BEGIN "<scene><do>lambda1('x')</do>", "line 3", "wrong parameter"},
        {BEGIN "<scene><do>play(1)</do>", "line 3", "wrong parameter"},
        {BEGIN "<scene><ask until='steps > 3'>Go</ask>", "line 3", "is no test"},
        {BEGIN "<scene><ask until='steps>before.gone'>Go</ask>", "line 3", "gone"},
        {BEGIN "<scene><say>A</say><ask>Go</ask></scene>", "line 3", "until"},
        {BEGIN "<scene><say>A</say><say>B</say>", "line 3", "once"},
        {BEGIN "<scene><say>A</say></scene>", "own.lesson", "line 3"},
        {BEGIN "\xe4", "own.lesson", "UTF-8"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        g_assert_null(load_bytes(cases[i][0], strlen(cases[i][0]), &error));
        dv_test_assert_refused(&error, cases[i][1], cases[i][2]);
    }
}

static void test_damage(void)
{
    DvRandom random = dv_random_stream(3, 0);
    for (int round = 0; round < 400; round++) {
        g_autoptr(GString) text = g_string_new(GOOD);
        const int from = dv_random_below(&random, (int)text->len - 30);
        const int to = dv_random_below(&random, (int)text->len - 30);
        const int length = dv_random_below(&random, 30);
        if (round % 2)
            g_string_erase(text, from, length);
        else
            g_string_insert_len(text, to, &GOOD[from], length);
        g_autoptr(GError) error = NULL;
        g_autoptr(DvLesson) lesson = load_bytes(text->str, text->len, &error);
        g_assert_true(lesson ? !error : strstr(error->message, "own.lesson") != NULL);
    }
}

static void test_conditions(void)
{
    const cJSON *facts =
        dv_test_parse("{\"found\": 0, \"steps\": 3, \"lens\": \"map\", \"before\": {\"steps\": 5}}");
    for (const char *const *holds =
             (const char *const[]){"", "steps", "!found", "!gone", "steps=3 steps>=3 steps<=3", "steps>2.5",
                                   "steps!=4", "lens=map", "lens!=draw", "steps<before.steps",
                                   "before.steps=5", NULL};
         *holds; holds++)
        g_assert_true(dv_condition_holds(*holds, facts));
    for (const char *const *fails =
             (const char *const[]){"found", "steps found", "steps>3", "steps<3", "steps!=3", "lens=draw",
                                   "gone=1", "gone!=1", "steps>before.found", "steps=three", NULL};
         *fails; fails++)
        g_assert_false(dv_condition_holds(*fails, facts));
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/lesson/is-read-as-any-editor-saves-it", test_reading);
    g_test_add_func("/lesson/a-mistake-is-named-with-its-line", test_refusals);
    g_test_add_func("/lesson/a-damaged-file-is-read-or-refused", test_damage);
    g_test_add_func("/lesson/conditions-compare-numbers-words-and-earlier-facts", test_conditions);
    return g_test_run();
}
