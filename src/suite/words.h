/* The bundled suites' own words, in the reader's language. Files keep them in English. */
#pragma once

/* A suite's name, note or word for its seeds, or a download's title. Any other text comes back as it is. */
const char *dv_suite_translate(const char *text);
