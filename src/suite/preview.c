#include "suite/preview.h"

#include "suite/suite.h"

#define LEAST_POSITIONS (64 * 64)

DvInput dv_suite_preview(const char *where)
{
    g_autofree char *path = dv_suite_locate(where, NULL, NULL);
    g_autoptr(cJSON) json = path ? dv_json_load(path, DV_SUITE_FORMAT, NULL) : NULL;
    if (!json || !g_str_equal(dv_json_peek_string(cJSON_GetObjectItem(json, "input"), "type", ""), "image"))
        return (DvInput){0};
    g_autofree char *base = g_path_get_dirname(path);
    g_auto(DvSource) source = {0};
    DvSeedRules rules = {0};
    int first = 0;
    if (!dv_input_read_kind(json, base, &rules.shape, &rules.features, NULL) ||
        dv_shape_positions(rules.shape) <= LEAST_POSITIONS || !dv_framing_read(json, &rules.framing, NULL) ||
        !dv_json_get_int(json, "first_seed", DV_OPTIONAL, 0, G_MAXINT, &first, NULL) ||
        !dv_source_from_json(&source, json, "seeds", DV_REQUIRED, base, NULL))
        return (DvInput){0};
    g_autoptr(DvSeeds) seeds = dv_seeds_open(&source, rules, NULL);
    DvInput seed = dv_input_make(rules.shape, NULL);
    if (seeds && first < dv_seeds_count(seeds) && dv_seeds_read(seeds, first, seed.pixels, NULL))
        return seed;
    dv_input_clear(&seed);
    return (DvInput){0};
}
