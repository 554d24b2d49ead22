#include "cli/model-options.h"

bool dv_parse_size(const char *text, DvShape *shape, GError **error)
{
    return !text || dv_shape_parse(text, shape, error);
}

bool dv_model_options_apply(const DvModelOptions *options, DvModelFile *file, GError **error)
{
    file->architecture = options->architecture;
    return dv_parse_size(options->size, &file->wanted, error);
}

void dv_model_options_clear(DvModelOptions *options)
{
    g_free(options->size);
    g_free(options->architecture);
}
