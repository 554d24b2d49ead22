#include "export/width.h"

#include <math.h>

#include "base/text.h"

#define LEAST_PIXELS 200
#define MOST_PIXELS 6000
#define PRINTED_DPI 300.0

/* Small text is then about 8.5 points in print, or 22 pixels on a slide. */
#define LAYOUT_PER_POINT 1.5
#define LAYOUT_PER_PIXEL 0.6
#define LEAST_LAYOUT 340

bool dv_width_parse(const char *text, DvWidth *width, GError **error)
{
    static const char *const units[] = {"", "px", "mm", "cm", "in", "pt", NULL};
    static const double per_inch[] = {0, 0, 25.4, 2.54, 1, 72};
    char *end = NULL;
    const double amount = g_ascii_strtod(text, &end);
    const int unit = dv_text_index(units, end + strspn(end, " "));
    const bool is_length = unit >= 0 && per_inch[unit] > 0;
    const double pixels = round(is_length ? amount / per_inch[unit] * PRINTED_DPI : amount);
    if (unit < 0 || !(pixels >= LEAST_PIXELS && pixels <= MOST_PIXELS))
        return dv_refuse(error,
                         _("The width cannot be “%s”. Give %d to %d pixels, or a length of 17 to 508 mm such "
                           "as 85mm or 3.3in."),
                         text, LEAST_PIXELS, MOST_PIXELS);
    const double points = is_length ? 72 * amount / per_inch[unit] : 0.75 * pixels;
    *width =
        (DvWidth){(int)pixels, points,
                  (int)MAX(is_length ? LAYOUT_PER_POINT * points : LAYOUT_PER_PIXEL * pixels, LEAST_LAYOUT)};
    return true;
}
