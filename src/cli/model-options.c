#include "cli/model-options.h"

#include "io/architecture.h"

DvFlag dv_size_flag(char **size)
{
    return (DvFlag){"size", N_("The input's size, for a model that leaves it open."),
                    N_("WIDTHxHEIGHT[xCHANNELS]"), .text = size};
}

DvFlag dv_architecture_flag(char **architecture)
{
    return (DvFlag){"architecture", N_("A recipe for the layers, if the file holds weights alone."),
                    N_("RECIPE"), .path = architecture};
}

DvFlag dv_output_name_flag(char **output)
{
    return (DvFlag){"output-name", N_("The output that holds the scores, if several could."), N_("NAME"),
                    .text = output};
}

bool dv_model_options_apply(const DvModelOptions *options, DvModelFile *file, char **located, GError **error)
{
    file->output = options->output;
    file->architecture = *located =
        options->architecture ? dv_architecture_locate(NULL, options->architecture) : NULL;
    return !options->size || dv_shape_parse(options->size, &file->wanted, error);
}
