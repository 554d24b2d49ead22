/* Builds a page. Every string that goes in through a format is escaped, so names from files stay text. */
#pragma once

#include "export/figure.h"

/* Up to and including <body>. */
GString *dv_html_begin(const char *title);
GBytes *dv_html_end(GString *page);

void dv_html_add(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* An <img> with the data inside it. Takes the bytes. */
void dv_html_add_image(GString *page, const char *type, GBytes *taken, const char *description);

/* Takes the chart. */
void dv_html_add_chart(GString *page, DvChart *chart);
