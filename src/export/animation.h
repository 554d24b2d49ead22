/* An ascent as an animated GIF. */
#pragma once

#include <gio/gio.h>

/* Each picture is dv_figure_of_step(). A long timeline is thinned out. `cancellable` may be NULL. */
GBytes *dv_animation_encode(const GPtrArray *frames, GCancellable *cancellable, GError **error);
