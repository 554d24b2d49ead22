#include "suite/stand-in.h"

#include "base/file.h"
#include "base/limits.h"

const char *const dv_stand_in_nodes[] = {"mean", "zeros", NULL};

bool dv_stand_in_load(DvModelFile *file, const char *path, DvShape input, int outputs, GError **error)
{
    g_autoptr(GBytes) bytes = dv_file_read(path, DV_MAX_FILE_BYTES, error);
    file->graph = bytes ? dv_graph_new(input, error) : NULL;
    if (!file->graph)
        return false;
    file->checksum = dv_digest_new();
    dv_digest_add(file->checksum, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    file->input = input;
    file->layout = dv_shape_positions(input) > 1 ? DV_LAYOUT_NHWC : DV_LAYOUT_FLAT;
    const int mean = dv_graph_add(file->graph, dv_stand_in_nodes[0],
                                  &(DvNode){DV_OP_GLOBAL_POOL, .combine = DV_COMBINE_MEAN}, error);
    return mean >= 0 && dv_graph_add(file->graph, dv_stand_in_nodes[1],
                                     &(DvNode){DV_OP_DENSE, .inputs = {mean}, .units = outputs}, error) >= 0;
}
