#include "io/foreign.h"

#define PYTORCH                                                                                              \
    N_("This is a PyTorch file, which only PyTorch can run. Export the model with torch.onnx.export(), or "  \
       "save its "                                                                                           \
       "weights as safetensors and name a recipe.")
#define TENSORFLOW                                                                                           \
    N_("This is a TensorFlow SavedModel or frozen graph. Convert it to ONNX with tf2onnx, or save the "      \
       "Keras model as .keras.")
#define CORE_ML N_("This is a Core ML model. Export the model that it was made from as ONNX.")
#define PACKED                                                                                               \
    N_("This is a compressed file or an archive (zip, tar, xz or the like). Unpack it, and name the "        \
       "model's own file.")
#define NUMPY                                                                                                \
    N_("This is a NumPy file, which has no layers. Give it as the seeds, or export the model as ONNX.")
#define IMAGE N_("This is an image. Give it as a seed, and name the model's own file.")
#define PAGE                                                                                                 \
    N_("This is a web page (HTML), which a download can give in place of the model. Download the file "      \
       "itself, by its "                                                                                     \
       "raw link.")

/* ---- By the first bytes ---- */

typedef struct {
    const char *bytes;
    gsize length, offset;
    const char *message;
} Signature;

#define AT(offset, bytes, message)                                                                           \
    {                                                                                                        \
        bytes, sizeof(bytes) - 1, offset, message                                                            \
    }

static const Signature signatures[] = {
    AT(4, "TFL3",
       N_("This is a TensorFlow Lite model. Convert it to ONNX with tf2onnx (--tflite), or use the model "
          "that it was made from.")),
    AT(4, "ORTM",
       N_("This is a model in ONNX Runtime's own ORT format. Use the .onnx file that it was made from.")),
    AT(4, "ET12", PYTORCH),
    AT(0, "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46", PYTORCH),
    AT(0, "\x80",
       N_("This is a Python pickle, which only Python can read. Load it there, and export the model as "
          "ONNX.")),
    AT(0, "GGUF",
       N_("This is a GGUF file, for llama.cpp and its kin. Export the model that it was made from as ONNX.")),
    AT(0, "version https://git-lfs",
       N_("This is a Git LFS pointer, which stands in for the model. Fetch the model with “git lfs pull”.")),
    AT(0, "\x1f\x8b",
       N_("This file is compressed with gzip. Unpack it with gunzip, and name the model's own file.")),
    AT(0, "BZh", PACKED),
    AT(0, "\xfd\x37zXZ", PACKED),
    AT(0, "\x28\xb5\x2f\xfd", PACKED),
    AT(0, "7z\xbc\xaf", PACKED),
    AT(0, "Rar!", PACKED),
    AT(257, "ustar", PACKED),
    AT(0, "\x93NUMPY", NUMPY),
    AT(0, "\x89PNG", IMAGE),
    AT(0, "\xff\xd8\xff", IMAGE),
};

static bool holds(const char *data, gsize size, const char *text)
{
    return memmem(data, size, text, strlen(text)) != NULL;
}

static const char *describe_text(const char *data, gsize size)
{
    g_autofree char *copy = g_ascii_strdown(data, (gssize)MIN(size, 1024));
    const char *text = g_strchug(copy + (g_str_has_prefix(copy, "\xef\xbb\xbf") ? 3 : 0));
    if (*text == '<' && strstr(text, "<net "))
        return N_("This is an OpenVINO model. Export the model that it was made from as ONNX.");
    if (*text == '<' && (strstr(text, "<html") || strstr(text, "<!doctype html")))
        return PAGE;
    if (*text == '{' && g_ascii_isprint(text[1 + strspn(text + 1, "\r\n\t")]) && strchr(text, '"'))
        return N_("This is JSON, which holds no weights. Name an ONNX or Keras model, or a file of weights "
                  "with a recipe or Keras's JSON as its architecture.");
    return NULL;
}

/* Protocol buffers have no signature. ONNX starts with a number, which the name of its producer may follow.
 * In a SavedModel and in Core ML a message follows that number, and the other two start with a name or a
 * message. */
static const char *describe_protobuf(const char *data, gsize size)
{
    gsize inner = 3;
    while (inner < MIN(size, 8) && data[inner] & 0x80)
        inner++;
    const bool nests =
        inner + 1 < size && data[0] == 8 && data[2] == 0x12 && data[3] != 0 && data[inner + 1] == '\n';
    if ((nests || data[0] == '\n') && holds(data, size, "Placeholder"))
        return TENSORFLOW;
    if (data[0] == '\n' && (holds(data, size, "Convolution") || holds(data, size, "InnerProduct")))
        return N_("This is a Caffe model. Convert it to ONNX.");
    return nests ? CORE_ML : NULL;
}

const char *dv_foreign_describe(GBytes *bytes)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size == 0)
        return _("The file is empty. Save or download the model again.");
    /* An ONNX file starts with 8, and may hold anything further on. */
    for (const Signature *known = signatures; data[0] != 8 && known < signatures + G_N_ELEMENTS(signatures);
         known++)
        if (size >= known->offset + known->length &&
            memcmp(data + known->offset, known->bytes, known->length) == 0)
            return _(known->message);
    const char *message = describe_text(data, size);
    message = message ? message : describe_protobuf(data, size);
    return message ? _(message) : NULL;
}

/* ---- By the names inside ---- */

const char *dv_foreign_describe_zip(const char *const *names)
{
    for (const char *const *name = names; *name; name++) {
        if (g_str_has_suffix(*name, "/data.pkl") || g_str_has_suffix(*name, "/archive_format"))
            return _(PYTORCH);
        if (g_str_has_suffix(*name, "saved_model.pb"))
            return _(TENSORFLOW);
    }
    return *names && g_str_has_suffix(*names, ".npy") ? _(NUMPY) : _(PACKED);
}

const char *dv_foreign_describe_folder(const char *path)
{
    static const struct {
        const char *name, *message;
    } marks[] = {
        {"saved_model.pb", TENSORFLOW},
        {"Data/com.apple.CoreML", CORE_ML},
        {"model.weights.h5", N_("This is an unpacked Keras archive. Name the model.weights.h5 in it, with "
                                "its config.json as the architecture.")},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(marks); i++) {
        g_autofree char *inside = g_build_filename(path, marks[i].name, NULL);
        if (g_file_test(inside, G_FILE_TEST_EXISTS))
            return _(marks[i].message);
    }
    return NULL;
}
