#include "io/hub/config.h"

bool dv_hub_set_size(DvHubConfig *config, DvShape size, GError **error)
{
    if (MIN(size.width, size.height) < 1 || MAX(size.width, size.height) > DV_HUB_LONGEST_SIDE ||
        (size.channels != 1 && size.channels != 3))
        return dv_refuse(error,
                         _("It gives the input as %d×%d×%d. A side must have from 1 to %d pixels, and an "
                           "image 1 or 3 channels."),
                         size.width, size.height, size.channels, DV_HUB_LONGEST_SIDE);
    config->size = size;
    return true;
}

void dv_hub_config_free(DvHubConfig *config)
{
    cJSON_Delete(config->json);
    g_strfreev(config->classes);
    g_free(config->doubt);
    g_free(config);
}
