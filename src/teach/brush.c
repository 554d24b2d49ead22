#include "teach/brush.h"

void dv_brush_stroke(DvBrush brush, DvInput image, double from_x, double from_y, double to_x, double to_y)
{
    const DvShape shape = image.shape;
    const double dx = to_x - from_x;
    const double dy = to_y - from_y;
    const double grey = 0.299 * brush.ink[0] + 0.587 * brush.ink[1] + 0.114 * brush.ink[2];
    for (int p = 0; p < dv_shape_positions(shape); p++) {
        const div_t place = div(p, shape.width);
        const double x = place.rem + 0.5 - from_x;
        const double y = place.quot + 0.5 - from_y;
        const double along = CLAMP((x * dx + y * dy) / MAX(dx * dx + dy * dy, 1e-9), 0, 1);
        const double cover = MIN(brush.radius + 0.5 - hypot(x - along * dx, y - along * dy), 1);
        for (int c = 0; cover > 0 && c < shape.channels; c++) {
            float *value = &image.pixels[p * shape.channels + c];
            *value = (float)rint(*value + cover * ((shape.channels == 3 ? brush.ink[c] : grey) - *value));
        }
    }
}
