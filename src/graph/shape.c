#include "graph/shape.h"

#include "base/limits.h"

bool dv_shape_parse(const char *text, DvShape *shape, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple(" *(?:x|×) *", text, G_REGEX_CASELESS, 0);
    gint64 sizes[3] = {0, 0, 3};
    bool good = parts && g_strv_length(parts) >= 2 && g_strv_length(parts) <= 3;
    for (int i = 0; good && parts[i]; i++)
        good = g_ascii_string_to_signed(parts[i], 10, 1, DV_MAX_PIXELS, &sizes[i], NULL);
    if (!good || sizes[0] * sizes[1] > DV_MAX_PIXELS || (sizes[2] != 1 && sizes[2] != 3))
        return dv_refuse(
            error, _("“%s” is no size. Give the width and the height, as in 224x224, or 28x28x1 for grey."),
            text);
    *shape = (DvShape){(int)sizes[1], (int)sizes[0], (int)sizes[2]};
    return true;
}
