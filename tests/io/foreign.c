/* Files that are taken for models. The first bytes of each are those that its own library writes. */
#include "io/model.h"
#include "support/runs.h"
#include "support/zip.h"

static void assert_named(const char *path, const char *format, const char *way_on)
{
    GError *error = NULL;
    g_auto(DvModelFile) file = {0};
    g_assert_false(dv_model_file_load(&file, path, &error));
    dv_test_assert_refused(&error, format, way_on);
}

#define WRITE(text) dv_test_write_bytes("model.onnx", (const guint8 *)(text), sizeof(text) - 1)

static void test_files(void)
{
    assert_named(dv_test_source("tests/cases/models/header-only.tflite"), "TensorFlow Lite", "tf2onnx");
    assert_named(dv_test_source("tests/cases/models/plain.onnx.gz"), "gzip", "gunzip");
    assert_named(dv_test_sample("labels.npy"), "NumPy", "seeds");
    assert_named(dv_test_sample("noise.png"), "image", "seed");
    assert_named(dv_test_sample("configuration.json"), "JSON", "architecture");
    assert_named(WRITE(""), "empty", "again");
    assert_named(WRITE("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"), "Git LFS",
                 "git lfs pull");
    assert_named(WRITE("\n\n<!DOCTYPE html>\n<title>404</title>"), "HTML", "raw link");
    assert_named(WRITE("<?xml version=\"1.0\"?>\n<net name=\"m\" version=\"11\">"), "OpenVINO", "ONNX");
    assert_named(WRITE("\x80\x02\x8a\x0al\xfc\x9c"
                       "F\xf9 j\xa8P\x19."),
                 "PyTorch", "torch.onnx.export");
    assert_named(WRITE("\x80\x04\x95\x05\0\0\0\0\0\0\0]\x94K\1a."), "pickle", "ONNX");
    assert_named(WRITE("\x08\x01\x12\x11\n\x0f\x12\x0d\n\x0bPlaceholder"), "SavedModel", "tf2onnx");
    assert_named(WRITE("\n\x10\n\x01x\x12\x0bPlaceholder"), "frozen graph", "tf2onnx");
    assert_named(WRITE("\x08\x04\x12\x09\n\x07\n\x05image"), "Core ML", "ONNX");
    assert_named(WRITE("\n\x05LeNet\xa2\x06\x10\n\x01x\x12\x0b"
                       "Convolution"),
                 "Caffe", "ONNX");
}

static const char *write_zip(const char *member)
{
    g_autoptr(GBytes) data = g_bytes_new_static("x", 1);
    return dv_test_write_zip("model.zip", (DvTestMember[]){{member, .data = data}, {0}});
}

static void test_containers(void)
{
    assert_named(write_zip("model/data.pkl"), "PyTorch", "torch.onnx.export");
    assert_named(write_zip("weights.npy"), "NumPy", "ONNX");
    assert_named(write_zip("model.onnx"), "archive", "Unpack it");
    dv_test_write_json("saved/saved_model.pb", "");
    assert_named(dv_test_path("saved"), "SavedModel", "tf2onnx");
}

static void test_cut(void)
{
    for (gsize size = 1; size < 24; size++)
        assert_named(dv_test_copy(dv_test_sample("residual.onnx"), "cut.onnx", size), "cut short", "");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/foreign/a-format-is-named-with-the-way-on", test_files);
    g_test_add_func("/foreign/a-zip-or-folder-is-named-by-what-it-holds", test_containers);
    g_test_add_func("/foreign/an-onnx-file-that-is-cut-short-is-taken-for-no-other-format", test_cut);
    return g_test_run();
}
