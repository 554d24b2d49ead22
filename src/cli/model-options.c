#include "cli/model-options.h"

#include "io/architecture.h"

bool dv_parse_size(const char *text, DvShape *shape, GError **error)
{
    return !text || dv_shape_parse(text, shape, error);
}

bool dv_model_options_apply(DvModelOptions *options, DvModelFile *file, GError **error)
{
    g_autofree char *given = g_steal_pointer(&options->architecture);
    file->architecture = options->architecture = given ? dv_architecture_locate(NULL, given) : NULL;
    return dv_parse_size(options->size, &file->wanted, error);
}

void dv_model_options_clear(DvModelOptions *options)
{
    g_free(options->size);
    g_free(options->architecture);
}
