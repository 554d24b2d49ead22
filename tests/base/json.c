#include "base/json.h"
#include "support/support.h"

static void test_bad_text(void)
{
    g_autofree char *opening = g_strnfill(100000, '[');
    g_autofree char *closing = g_strnfill(99, ']');
    const struct {
        const char *text, *expected;
    } cases[] = {
        {"", "cut short"},
        {"{\n'format': 1,\n'a': ", "ine 3"},
        {"{'format': 1} {}", "ine 1"},
        {"[1]", "object"},
        {"{'a': 1}", "format"},
        {"{'format': 2}", "Upgrade"},
        {dv_test_format("{'a': %.99s%s}", opening, closing), "64"},
        {dv_test_format("{'a': %s", opening), "ine 1"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        g_assert_null(dv_json_load(dv_test_write_json("bad.json", cases[i].text), 1, &error));
        dv_test_assert_refused(&error, "bad.json", cases[i].expected);
    }
}

static void test_getters(void)
{
    const cJSON *json = dv_test_parse("{'half': 1.5, 'huge': 1e99, 'word': '3', 'good': 3}");
    GError *error = NULL;
    int value = 9;
    for (const char *const *key = (const char *const[]){"half", "huge", "word", "absent", NULL}; *key;
         key++) {
        g_assert_false(dv_json_get_int(json, *key, DV_REQUIRED, 0, 5, &value, &error));
        dv_test_assert_refused(&error, *key, "");
    }
    g_assert_true(dv_json_get_int(json, "absent", DV_OPTIONAL, 0, 5, &value, NULL));
    g_assert_cmpint(value, ==, 9);
    g_assert_true(dv_json_get_int(json, "good", DV_REQUIRED, 0, 5, &value, NULL));
    g_assert_cmpint(value, ==, 3);
}

static void test_keys(void)
{
    const char *const known[] = {"models", "seeds", NULL};
    GError *error = NULL;
    g_assert_true(dv_json_check_keys(dv_test_parse("{'models': 1, 'comment': 2}"), known, NULL));
    g_assert_false(dv_json_check_keys(dv_test_parse("{'modles': 1}"), known, &error));
    dv_test_assert_refused(&error, "modles", "models");
    g_assert_false(dv_json_check_keys(dv_test_parse("{'seeds': 1, 'seeds': 2}"), known, &error));
    dv_test_assert_refused(&error, "seeds", "twice");
}

static void test_floats(void)
{
    const float *values = dv_test_random_floats(500, -1e-3F, 40, 0);
    g_autoptr(cJSON) array = cJSON_CreateArray();
    for (int i = 0; i < 500; i++)
        dv_json_append_float(array, values[i]);
    g_autofree char *text = dv_json_print(array, false);
    const cJSON *read = dv_test_parse(text);
    for (int i = 0; i < 500; i++)
        g_assert_cmpfloat((float)cJSON_GetArrayItem(read, i)->valuedouble, ==, values[i]);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/json/bad-text-is-refused-with-its-file-and-place", test_bad_text);
    g_test_add_func("/json/a-value-of-the-wrong-kind-is-refused-by-its-key", test_getters);
    g_test_add_func("/json/a-misspelt-or-repeated-key-is-refused", test_keys);
    g_test_add_func("/json/floats-come-back-exactly", test_floats);
    return g_test_run();
}
