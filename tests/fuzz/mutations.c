/* Damages each reader's samples at random. A reader must give an answer or a message. */
#include "base/file.h"
#include "fuzz/readers.h"
#include "support/runs.h"

#define TRIALS 1500
#define PROCESS_TRIALS 60

static GBytes *damage(GBytes *whole, DvRandom *random)
{
    static const guint8 extremes[] = {0, 1, 0x7f, 0x80, 0xff, '-', '9', '"', ',', '['};
    gsize size = 0;
    const guint8 *original = g_bytes_get_data(whole, &size);
    guint8 *data = g_memdup2(original, size);
    for (int count = 1 + dv_random_below(random, 3); count > 0; count--) {
        const gsize at = dv_random_below(random, (int)size);
        const gsize from = dv_random_below(random, (int)size);
        const int way = dv_random_below(random, 8);
        if (way == 0)
            size = at + 1;
        else if (way == 1)
            memmove(data + at, original + from, MIN(8, size - MAX(at, from)));
        else
            data[at] = way < 5 ? extremes[from % sizeof extremes] : data[at] ^ 1 << from % 8;
    }
    GBytes *damaged = g_bytes_new(data, size);
    g_free(data);
    return damaged;
}

static void test_reader(gconstpointer data)
{
    const DvReader *reader = data;
    g_autofree char *folder = dv_readers_make_folder();
    DvRandom random = dv_random_stream(1, 0);
    for (const char *const *sample = reader->samples; *sample; sample++) {
        GBytes *whole = dv_test_read_bytes(dv_test_sample(*sample));
        GError *error = NULL;
        reader->read(whole, folder, &error);
        g_assert_no_error(error);
        int refused = 0;
        for (int probe = g_str_equal(reader->name, "hdf5") ? PROCESS_TRIALS : TRIALS; probe > 0; probe--) {
            g_autoptr(GBytes) damaged = damage(whole, &random);
            if (reader->read(damaged, folder, &error)) {
                g_assert_no_error(error);
            } else {
                dv_test_assert_refused(&error, "", "");
                refused++;
            }
        }
        g_assert_cmpint(refused, >, 0);
    }
    dv_file_remove_tree(folder);
}

static void test_capped(void)
{
#ifdef __SANITIZE_ADDRESS__
    const char *cap = "true"; /* ASan reserves terabytes */
#else
    const char *cap = "ulimit -v 4194304";
#endif
    DvRandom random = dv_random_stream(2, 0);
    const char *const models[] = {dv_test_source("models/digits/lenet1.onnx"),
                                  dv_test_sample("residual.onnx"), dv_test_sample("functional.h5"),
                                  dv_test_sample("absurd-expansion.onnx")};
    for (gsize probe = 0; probe < 10 * G_N_ELEMENTS(models); probe++) {
        g_autoptr(GBytes) damaged = damage(dv_test_read_bytes(models[probe / 10]), &random);
        dv_test_write_bytes("model.onnx", g_bytes_get_data(damaged, NULL), g_bytes_get_size(damaged));
        const DvTestCall call =
            dv_test_shell("%s && $CLI suite model.onnx '%s'", cap, dv_test_sample("noise.png"));
        g_assert_true(call.status == 0 || call.status == 2);
        dv_test_assert_contains(call.status == 0 ? call.out : call.err, "model");
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    for (const DvReader *reader = dv_readers; reader->name; reader++) {
        g_autofree char *name =
            g_strdup_printf("/mutations/damaged-%s-gets-an-answer-or-a-message", reader->name);
        g_test_add_data_func(name, reader, test_reader);
    }
    g_test_add_func("/mutations/so-does-a-damaged-model-in-four-gigabytes", test_capped);
    return g_test_run();
}
