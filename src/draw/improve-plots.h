/* Retraining and pollution, as drawings. */
#pragma once

#include "draw/chart.h"
#include "improve/pollution.h"
#include "improve/retrain.h"
#include "io/input.h"

/* Each arm's mean by epoch, with the range over the random seeds. Free the result. */
DvChart *dv_plot_retraining(const DvStandings *standings, DvExam exam);

/* "98.12%", an error, or a dash. Free the results. */
char *dv_standings_format(const DvStandings *standings, double score);
char *dv_fresh_search_format(DvFreshSearch search);

/* What was trained on what, as a sentence. Free the result. */
char *dv_standings_describe(const DvStandings *standings);

/* The likeliest samples, as DvInput. Free the result. */
GArray *dv_suspects_load(const DvPollution *pollution, int most, GError **error);

/* Draws those that fall within the clip, in rows from the top left of `box`. */
void dv_suspects_draw(const DvCanvas *canvas, DvBox box, const DvPollution *pollution, const GArray *inputs);
double dv_suspects_get_height(double width, double em, int count);

/* The place of the one at a point, which may be beyond the last. */
int dv_suspects_locate(double width, double em, double x, double y);

/* Any input in a small box: an image, or its number. */
void dv_thumbnail_draw(const DvCanvas *canvas, DvBox box, DvInput input, int number);
