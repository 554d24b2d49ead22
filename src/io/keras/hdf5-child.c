#include "io/keras/hdf5-child.h"

#include <hdf5.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"

/* An attribute's strings, of fixed or any length, with NULL after the last. NULL if it cannot be read. */
static char **read_strings(hid_t owner, const char *name)
{
    const hid_t attribute = H5Aopen(owner, name, H5P_DEFAULT);
    const hid_t type = H5Aget_type(attribute);
    const hssize_t count = H5Sget_simple_extent_npoints(H5Aget_space(attribute));
    const size_t width = H5Tget_size(type);
    char **strings = count >= 0 && count <= DV_MAX_NODES ? calloc(count + 1, sizeof *strings) : NULL;
    if (!strings || count == 0)
        return strings;
    if (H5Tget_class(type) != H5T_STRING || width * count > DV_MAX_JSON_BYTES)
        return NULL;
    if (H5Tis_variable_str(type) > 0)
        return H5Aread(attribute, type, strings) < 0 ? NULL : strings;
    char *packed = malloc(width * count + 1);
    if (!packed || H5Aread(attribute, type, packed) < 0)
        return NULL;
    for (hssize_t i = 0; i < count; i++)
        strings[i] = strndup(packed + i * width, width);
    return strings;
}

static bool send_record(FILE *out, DvHdf5Record record, const char *layer, const char *name, const char *data)
{
    record.layer_size = strlen(layer) + 1;
    record.name_size = strlen(name) + 1;
    return fwrite(&record, sizeof record, 1, out) == 1 &&
           fwrite(layer, 1, record.layer_size, out) == record.layer_size &&
           fwrite(name, 1, record.name_size, out) == record.name_size &&
           fwrite(data, 1, record.data_size, out) == record.data_size;
}

/* Sends an attribute, if it is there. */
static bool send_text(FILE *out, DvHdf5Kind kind, hid_t owner, const char *layer, const char *name)
{
    if (H5Aexists(owner, name) == 0)
        return true;
    char **texts = read_strings(owner, name);
    return texts && *texts &&
           send_record(out, (DvHdf5Record){kind, .data_size = strlen(*texts)}, layer, name, *texts);
}

/* HDF5 has no bfloat16, so Keras saves that as two opaque bytes. */
static bool read_floats(hid_t set, char *data, size_t count)
{
    const hid_t type = H5Dget_type(set);
    if (H5Tget_class(type) != H5T_OPAQUE)
        return H5Dread(set, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0;
    char **names = read_strings(set, "dtype");
    if (!names || !*names || strcmp(*names, "bfloat16") != 0 || H5Tget_size(type) != 2 ||
        H5Dread(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) < 0)
        return false;
    while (count-- > 0) {
        const uint32_t bits =
            (uint32_t)(uint8_t)data[2 * count + 1] << 24 | (uint32_t)(uint8_t)data[2 * count] << 16;
        memcpy(data + sizeof bits * count, &bits, sizeof bits);
    }
    return true;
}

static bool send_tensor(FILE *out, hid_t group, const char *layer, const char *name)
{
    const hid_t set = H5Dopen2(group, name, H5P_DEFAULT);
    const hid_t properties = H5Dget_create_plist(set);
    if (H5Pget_external_count(properties) != 0 || H5Pget_layout(properties) == H5D_VIRTUAL)
        return false;
    const hid_t space = H5Dget_space(set);
    DvHdf5Record record = {DV_HDF5_TENSOR, .rank = H5Sget_simple_extent_ndims(space)};
    hsize_t sizes[H5S_MAX_RANK];
    double count = 1;
    if (record.rank < 0 || record.rank > DV_HDF5_RANK || H5Sget_simple_extent_dims(space, sizes, NULL) < 0)
        return false;
    for (int axis = 0; axis < record.rank; axis++) {
        count *= (double)sizes[axis];
        record.sizes[axis] = (int32_t)MIN(sizes[axis], G_MAXINT32);
    }

    /* A tensor that was never written would read as any amount of zeros. */
    if (count > DV_MAX_ELEMENTS || count > 1000.0 * (double)H5Dget_storage_size(set))
        return false;
    record.data_size = sizeof(float) * (size_t)count;
    char *data = malloc(record.data_size + 1);
    const bool sent =
        data && read_floats(set, data, (size_t)count) && send_record(out, record, layer, name, data);
    free(data);
    return sent;
}

/* Keras cuts a long list into "NAME0", "NAME1" and so on. */
static bool send_listed(FILE *out, hid_t group, const char *layer)
{
    const char *list = layer ? "weight_names" : "layer_names";
    const bool whole = H5Aexists(group, list) > 0;
    for (int piece = 0; piece == 0 || !whole; piece++) {
        char name[32];
        snprintf(name, sizeof name, "%s%d", list, piece);
        if (!whole && H5Aexists(group, name) <= 0)
            return piece > 0;
        char **names = read_strings(group, whole ? list : name);
        if (!names)
            return false;
        for (; *names; names++)
            if (layer ? !send_tensor(out, group, layer, *names)
                      : !send_listed(out, H5Gopen2(group, *names, H5P_DEFAULT), *names))
                return false;
    }
    return true;
}

/* A .weights.h5 has a layer's tensors as "GROUP/vars/0" and so on. It also has what only training needs. */
static herr_t send_link(hid_t root, const char *path, const H5L_info_t *info, void *out)
{
    static const char *const unwanted[] = {"optimizer", "metric", "loss", "seed_generator"};
    for (size_t i = 0; i < G_N_ELEMENTS(unwanted); i++)
        if (strstr(path, unwanted[i]))
            return 0;
    char *group = strdup(path);
    char *last = group ? strrchr(group, '/') : NULL;
    if (!last)
        return group ? 0 : -1;
    *last = '\0';
    if (strcmp(last + 1, "vars") == 0)
        return send_text(out, DV_HDF5_TITLE, H5Oopen(root, path, H5P_DEFAULT), group, "name") ? 0 : -1;
    last = strrchr(group, '/');
    if (strcmp(last ? last + 1 : group, "vars") != 0)
        return 0;
    *(last ? last : group) = '\0';
    return send_tensor(out, root, group, path) ? 0 : -1;
}

DvHdf5Status dv_hdf5_send(const void *image, size_t size, int fd)
{
    /* The file may lead to no other: neither to a filter's plug-in nor through a link. */
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5PLset_loading_state(0);
    H5Lunregister(H5L_TYPE_EXTERNAL);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, 1 << 20, false);
    H5Pset_file_image(access, (void *)image, size);
    const hid_t file = H5Fopen("/dev/null/in-memory", H5F_ACC_RDONLY, access);
    FILE *out = fdopen(fd, "w");
    if (file < 0 || !out)
        return DV_HDF5_DAMAGED;

    const hid_t root = H5Gopen2(
        file, H5Lexists(file, "model_weights", H5P_DEFAULT) > 0 ? "model_weights" : "/", H5P_DEFAULT);
    const bool is_listed = H5Aexists(root, "layer_names") != 0 || H5Aexists(root, "layer_names0") != 0;
    if (!is_listed && H5Lexists(root, "vars", H5P_DEFAULT) <= 0 &&
        H5Lexists(root, "layers", H5P_DEFAULT) <= 0)
        return DV_HDF5_NOT_KERAS;
    const bool sent = send_text(out, DV_HDF5_ATTRIBUTE, file, "", "model_config") &&
                      send_text(out, DV_HDF5_ATTRIBUTE, file, "", "keras_version") &&
                      send_text(out, DV_HDF5_ATTRIBUTE, file, "", "backend") &&
                      (is_listed ? send_listed(out, root, NULL)
                                 : send_record(out, (DvHdf5Record){.kind = DV_HDF5_BY_CLASS}, "", "", "") &&
                                       H5Lvisit(root, H5_INDEX_NAME, H5_ITER_INC, send_link, out) >= 0);
    return sent && fflush(out) == 0 ? DV_HDF5_DONE : DV_HDF5_DAMAGED;
}
