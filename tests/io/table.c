/* Text files, in each encoding that people save them in. */
#include "io/table.h"
#include "support/support.h"

#define BYTES(literal) literal, sizeof(literal) - 1

typedef struct {
    const char *bytes;
    gsize size;
    const char *text; /* NULL if the file must be refused */
} Case;

static void assert_cases(const Case *cases, gsize count)
{
    for (const Case *one = cases; one < cases + count; one++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *text = dv_table_load_text(
            dv_test_write_bytes("names.txt", (const guint8 *)one->bytes, one->size), &error);
        g_assert_cmpstr(text, ==, one->text);
        g_assert_true(text ? !error : strstr(error->message, "names.txt: This is not a text file") != NULL);
    }
}

static void test_utf8(void)
{
    static const Case cases[] = {
        {BYTES(""), ""},
        {BYTES("\xef\xbb\xbf"), ""},
        {BYTES("name,label\nM\xc3\xbcller,1\n"), "name,label\nMüller,1\n"},
        {BYTES("\xef\xbb\xbfth\xc3\xa9"), "thé"},
        {BYTES("it\xe2\x80\x99s"), "it’s"},
        {BYTES("\xe7\x8c\xab\n\xe7\x8b\x97"), "猫\n狗"},
        {BYTES("x\r\ny\rz\xc2\xa0z"), "x\ny\nz z"},
    };
    assert_cases(cases, G_N_ELEMENTS(cases));
}

static void test_utf16(void)
{
    static const Case cases[] = {
        {BYTES("\xff\xfet\0h\0\xe9\0"), "thé"},
        {BYTES("\xfe\xff\0t\0h\0\xe9"), "thé"},
        {BYTES("t\0h\0\xe9\0"), "thé"},
        {BYTES("\0t\0h\0\xe9"), "thé"},
        {BYTES("0\0\n\0"
               "1\0\n\0"),
         "0\n1\n"},
        {BYTES("\xff\xfe\x2b\x73\r\0\n\0\xd7\x72"), "猫\n狗"},
        {BYTES("\xfe\xff\xd8\x3d\xdc\x08"), "🐈"},
    };
    assert_cases(cases, G_N_ELEMENTS(cases));
}

static void test_western(void)
{
    static const Case cases[] = {
        {BYTES("\xe9"), "é"},
        {BYTES("a\xf1o,ni\xf1o\n"), "año,niño\n"},
        {BYTES("\x80 \x93\x9cuf\x94 \xb5m"), "€ “œuf” µm"},
        {BYTES("\xc6r\xf8 \xc5s \xe9l\xe8ve o\xf9 S\xe3o Gr\xf6\xdf"), "Ærø Ås élève où São Größ"},
        {BYTES("th\xe9\x81"), "thé\xc2\x81"}, /* Only Latin-1 has this last byte */
    };
    assert_cases(cases, G_N_ELEMENTS(cases));

    g_autofree char *plain = g_strnfill(100000, 'x');
    const char *bytes = dv_test_format("%s\xf1", plain);
    assert_cases(&(Case){bytes, strlen(bytes), dv_test_format("%sñ", plain)}, 1);
}

static void test_refusals(void)
{
    static const Case cases[] = {
        {BYTES("\x89PNG\r\n\x1a\n\0\0\0\r"), NULL},
        {BYTES("cat\0dog"), NULL},
        {BYTES("\xff\xfe\x2b\x73\xd7"), NULL},       /* UTF-16 that is cut short */
        {BYTES("\xff\xfe\0\0x\0\0\0y\0\0\0"), NULL}, /* UTF-32 */
    };
    assert_cases(cases, G_N_ELEMENTS(cases));
}

static void test_remarks(void)
{
    const char *path = dv_test_write_json("labels.csv", "# made today, by us\n#1.png,3\n'#2.png',4\n");
    g_test_expect_message(G_LOG_DOMAIN, G_LOG_LEVEL_MESSAGE, "*taken for remarks*");
    g_autoptr(GArray) rows = dv_table_load(path, NULL);
    g_test_assert_expected_messages();
    g_assert_cmpuint(rows->len, ==, 1);
    g_assert_cmpstr(g_array_index(rows, DvRow, 0).fields[0], ==, "#2.png");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/table/utf-8-is-read-with-or-without-a-mark", test_utf8);
    g_test_add_func("/table/utf-16-is-read-in-both-orders-with-or-without-a-mark", test_utf16);
    g_test_add_func("/table/windows-1252-is-read-however-few-its-accents", test_western);
    g_test_add_func("/table/what-is-no-text-is-refused", test_refusals);
    g_test_add_func("/table/a-row-that-is-taken-for-a-remark-gets-a-warning", test_remarks);
    return g_test_run();
}
