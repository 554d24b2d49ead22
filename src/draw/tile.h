/* A saved finding, drawn from its record and its images alone: as a tile of a gallery, and as a card. */
#pragma once

#include "draw/canvas.h"
#include "findings/query.h"

#define DV_TILE_SIDE 84
#define DV_TILE_HEIGHT (DV_TILE_SIDE + 22)

/* `thumbnail` is DV_TILE_SIDE wide and high, or NULL. If the `query` groups, the tile says how many it stands
 * for. Its figure is the distance, or the sureness if the `query` sorts by that. */
void dv_tile_draw(const DvCanvas *canvas, double x, const DvDescription *run, DvHit hit, DvMark mark,
                  const DvQuery *query, cairo_surface_t *thumbnail);
/* Reads a finding's image, on any thread. One that cannot be read is crossed out. */
cairo_surface_t *dv_tile_load_thumbnail(const DvDescription *run, const DvFinding *finding, int scale);

/* The seed, the finding and the change over each model's answer. Features come as a table. The inputs may be
 * NULL. */
void dv_card_draw(const DvCanvas *canvas, double width, const DvDescription *run, const DvFinding *finding,
                  const DvInput *seed, const DvInput *input);
double dv_card_get_height(double width, double em, const DvDescription *run);

/* The models' paths over a finding's picture, if they steer. */
void dv_finding_draw_paths(const DvCanvas *canvas, DvBox picture, const DvDescription *run,
                           const DvFinding *finding, const DvInput *seed, const DvInput *input);

/* "LeNet-4 says 8, where the others say 3". Free the result. */
char *dv_finding_narrate(const DvDescription *run, const DvFinding *finding);
