/* What the tests share. Whatever these functions return is freed when the test ends. */
#pragma once

#include "backend/devices.h"
#include "campaign/campaign.h"
#include "folders.h"

/* A folder that cannot be made. */
#define DV_TEST_NOWHERE "/dev/null/nowhere"

/* Makes warnings fatal, and the checkout's suites the bundled ones. */
void dv_test_init(int *argc, char ***argv);

/* A path in the test's folder. Folders on the way to it are made. */
const char *dv_test_path(const char *name);

/* A path in the checkout. */
const char *dv_test_source(const char *name);

/* A path in tests/io/samples. */
const char *dv_test_sample(const char *name);

/* A path in the outside data. If that is missing, skips the test and returns NULL. */
const char *dv_test_outside(const char *name);

const char *dv_test_format(const char *format, ...) G_GNUC_PRINTF(1, 2);
const char *dv_test_read(const char *path);
GBytes *dv_test_read_bytes(const char *path);

/* These write a file in the test's folder, and return its path. In JSON, ' stands for ". */
const char *dv_test_write_bytes(const char *name, const guint8 *data, gsize size);
const char *dv_test_write_json(const char *name, const char *json);
const char *dv_test_write_png(const char *name, DvShape shape, const float *pixels);
const char *dv_test_copy(const char *from, const char *name, gsize most_bytes);

/* Replaces the first `old` in a text file, which must hold it. */
void dv_test_edit(const char *path, const char *old, const char *new);

const cJSON *dv_test_parse(const char *json);

/* Follows a path such as "models.0.name", which must exist. */
const cJSON *dv_test_at(const cJSON *json, const char *path);
double dv_test_number(const cJSON *json, const char *path);

void dv_test_assert_contains(const char *text, const char *part);

/* Checks for bad input whose message holds both parts, and clears the error. */
void dv_test_assert_refused(GError **error, const char *part, const char *other_part);

/* Whether DIVERGE_CUDA_PLUGIN names a card to test. If so, the list is `plain` and that, and else the CPU's.
 */
bool dv_test_has_gpu(void);
int dv_test_list_backends(const DvBackend *backends[DV_MAX_BACKENDS]);

/* A graph from a recipe's "layers", with random weights. */
DvGraph *dv_test_build_graph(DvShape input, const char *layers);
float *dv_test_random_floats(gsize count, float low, float high, int stream);

/* The tolerance is a share of the largest expected value. */
void dv_test_assert_close(const float *actual, const float *expected, int count, float tolerance);

/* A suite that is ready to run. */
typedef struct {
    DvSuite *suite;
    DvSeeds *seeds;
    DvRunner *runner;
} DvTestSuite;

DvTestSuite dv_test_open(const char *where);

/* Settings from words such as "constraint=free lambda2=3". */
DvChoices dv_test_choices(const char *words);
DvSettings dv_test_settings(const DvSuite *suite, const char *words);

/* What a campaign gave. */
typedef struct {
    GPtrArray *ascents; /* DvAscent */
    DvTotals totals;
    const DvCoverage *coverage;
} DvTestCampaign;

DvTestCampaign dv_test_campaign(DvTestSuite on, const char *words, int first);

/* Runs a program, or diverge-cli, in the test's folder. */
typedef struct {
    int status;
    const char *out, *err;
} DvTestCall;

DvTestCall dv_test_spawn(const char *line);
DvTestCall dv_test_cli(const char *format, ...) G_GNUC_PRINTF(1, 2);
