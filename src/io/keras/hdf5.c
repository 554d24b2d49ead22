/* The HDF5 library can crash or loop on a damaged file, and is not safe across threads. So it runs only in a
 * child process, with a limit on its time, and what that sends is checked like any file. */
#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/limits.h"
#include "config.h"
#include "io/keras/hdf5-child.h"
#include "io/keras/keras.h"

bool dv_hdf5_is_known(GBytes *bytes)
{
    return g_bytes_get_size(bytes) >= 8 && memcmp(g_bytes_get_data(bytes, NULL), "\x89HDF\r\n\x1a\n", 8) == 0;
}

#ifndef DV_HAVE_HDF5

DvWeights *dv_hdf5_decode(GBytes *bytes, GError **error)
{
    return dv_refuse_null(error,
                          _("This copy of Diverge was built without HDF5. Install that and build again, "
                            "or export the model as ONNX."));
}

#else

static bool refuse_damaged(GError **error)
{
    return dv_refuse(
        error,
        _("The HDF5 file is cut short or damaged, or keeps its data in other files. Save or copy it again."));
}

static void G_NORETURN be_child(const guint8 *data, gsize size, int fd)
{
    const rlim_t seconds = 3 + size / (20 << 20);
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alarm(20 * seconds);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    _exit(dv_hdf5_send(data, size, fd));
}

/* Stops early if there is more than the memory allows, which ends the child. */
static GBytes *receive(int fd)
{
    GByteArray *bytes = g_byte_array_new();
    guint8 chunk[1 << 16];
    for (gssize got = -1; got != 0 && bytes->len < DV_MAX_FILE_BYTES - sizeof chunk &&
                          dv_check_memory(4.0 * bytes->len, NULL);) {
        got = read(fd, chunk, sizeof chunk);
        if (got < 0 && errno != EINTR)
            break;
        g_byte_array_append(bytes, chunk, (guint)MAX(got, 0));
    }
    close(fd);
    return g_byte_array_free_to_bytes(bytes);
}

/* Keras 2.13 had another name for "layers", and on Windows Keras 2 parted groups with a backslash. */
static char *copy_path(const DvWeights *weights, const char *data, gsize size)
{
    g_autofree char *text = g_strndup(data, size);
    GString *path = g_string_new(text);
    if (weights->naming == DV_NAMED_BY_CLASS) {
        g_strdelimit(path->str, "\\", '/');
        g_string_replace(path, "_layer_checkpoint_dependencies/", "layers/", 0);
    }
    return g_string_free(path, FALSE);
}

static void keep_text(DvWeights *weights, DvHdf5Kind kind, const char *group, const char *name,
                      const char *text)
{
    if (kind == DV_HDF5_BY_CLASS)
        weights->naming = DV_NAMED_BY_CLASS;
    else if (kind == DV_HDF5_TITLE)
        g_hash_table_insert(weights->titles, g_strdup(group), g_strdup(text));
    else if (g_str_equal(name, "model_config") && !weights->configuration)
        weights->configuration = g_strdup(text);
    else
        dv_weights_set_origin(weights, g_str_equal(name, "keras_version") ? text : NULL,
                              g_str_equal(name, "backend") ? text : NULL);
}

/* Keras 1 does not save its back end. But TensorFlow calls a kernel "LAYER_W:0", and Theano "LAYER_W". */
static void detect_theano(DvWeights *weights)
{
    for (guint i = 0; i < weights->list->len; i++) {
        const DvWeight *weight = &g_array_index(weights->list, DvWeight, i);
        if (weight->dims.rank == 4 && g_str_has_suffix(weight->name, "_W")) {
            weights->origin.backend = DV_KERAS_ON_THEANO;
            dv_warn(_(
                "A Keras 1 file does not name its back end. By its tensors' names it was saved from Theano, "
                "so its "
                "kernels are turned by 180°, as Theano does. Check the model's accuracy on labelled seeds."));
            return;
        }
    }
}

static bool read_records(DvWeights *weights, GError **error)
{
    bool has_backend = false;
    gsize size = 0;
    const char *data = g_bytes_get_data(weights->bytes, &size);
    for (gsize at = 0; at < size;) {
        DvHdf5Record record;
        if (size - at < sizeof record)
            return refuse_damaged(error);
        memcpy(&record, data + at, sizeof record);
        const gsize names = at + sizeof record;
        const gsize start = names + record.layer_size + record.name_size;
        at = start + record.data_size;
        if (at > size || record.rank < 0 || record.rank > DV_MAX_RANK)
            return refuse_damaged(error);
        g_autofree char *layer = copy_path(weights, data + names, record.layer_size);
        g_autofree char *name = copy_path(weights, data + names + record.layer_size, record.name_size);
        if (record.kind != DV_HDF5_TENSOR) {
            g_autofree char *text = g_strndup(data + start, record.data_size);
            keep_text(weights, record.kind, layer, name, text);
            has_backend |= g_str_equal(name, "backend");
            continue;
        }
        DvWeight weight = {layer, name, .dims.rank = record.rank, .type.size = sizeof(float)};
        memcpy(weight.dims.sizes, record.sizes, sizeof(int) * record.rank);
        if (!dv_weights_add(weights, weight, (double)start, record.data_size, error))
            return false;
    }
    if (!has_backend)
        detect_theano(weights);
    return true;
}

DvWeights *dv_hdf5_decode(GBytes *bytes, GError **error)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return NULL;
    const pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        be_child(data, size, ends[1]);
    }
    if (child < 0)
        g_set_error(error, DV_ERROR, DV_ERROR_FAILED, _("No process could be started to read it (%s)."),
                    g_strerror(errno));
    close(ends[1]);
    g_autoptr(GBytes) sent = receive(ends[0]);
    if (child < 0)
        return NULL;
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;

    if (WIFEXITED(status) && WEXITSTATUS(status) == DV_HDF5_NOT_KERAS)
        return dv_refuse_null(error, _("This HDF5 file is not laid out as Keras's model.save() or "
                                       "model.save_weights() writes it. Save it that way."));
    g_autoptr(DvWeights) weights = dv_weights_new(sent, DV_NAMED_BY_LAYER);
    return (status == 0 ? read_records(weights, error) : refuse_damaged(error)) ? g_steal_pointer(&weights)
                                                                                : NULL;
}

#endif
