#include "findings/run-seeds.h"

#include <math.h>

#include "findings/fingerprint.h"
#include "findings/lines.h"

DvSource dv_run_seeds_locate(const DvDescription *run, const DvSuite *suite, const DvSource *moved)
{
    DvSource was = run->seeds.path ? run->seeds : suite->seeds;
    DvSource choices = *moved;
    was.path = moved->path ? moved->path : was.path;
    was.labels = moved->labels ? moved->labels : was.labels;
    choices.path = choices.labels = NULL;
    return dv_source_override(&was, &choices);
}

bool dv_run_seeds_check_inputs(const DvDescription *run, const DvSuite *suite, const DvSeeds *seeds,
                               GError **error)
{
    const char *path = dv_seeds_get_source(seeds)->path;
    const double count = dv_json_peek_number(run->json, "seed_count", 0);
    if (dv_seeds_count(seeds) != count)
        return dv_refuse(
            error,
            _("%s: It holds %d seeds, and the run began with %.0f. Put back the ones that it began with."),
            path, dv_seeds_count(seeds), count);
    g_autofree char *checksum = run->seeds_checksum ? dv_fingerprint_seeds(suite, seeds) : NULL;
    return g_strcmp0(checksum, run->seeds_checksum) == 0 ||
           dv_refuse(error,
                     _("%s: The seeds, or the suite's “resize”, have changed since the run began. Put back "
                       "what it began with."),
                     path);
}

bool dv_run_seeds_check_labels(const DvDescription *run, const DvSeeds *seeds, GError **error)
{
    const DvSource *source = dv_seeds_get_source(seeds);
    g_autofree char *checksum = run->labels_checksum ? dv_fingerprint_labels(seeds) : NULL;
    return g_strcmp0(checksum, run->labels_checksum) == 0 ||
           dv_refuse(error,
                     _("%s: The labels have changed since the run began. Put back the ones that it began "
                       "with, or name them with --labels."),
                     source->labels ? source->labels : source->path);
}

bool dv_run_seeds_check_line(const DvSeeds *seeds, const cJSON *line, GError **error)
{
    int seed = 0;
    if (!dv_json_get_int(line, "seed", DV_REQUIRED, 0, dv_seeds_count(seeds) - 1, &seed, error))
        return false;
    const cJSON *label = cJSON_GetObjectItemCaseSensitive(line, "label");
    const double recorded =
        cJSON_GetNumberValue(label ? label : cJSON_GetObjectItemCaseSensitive(line, "truth"));
    const double own = dv_seeds_get_answer(seeds, seed);
    if (isnan(own))
        return isnan(recorded) ||
               dv_refuse(error, _("It records the label %g, and its seed has none."), recorded);
    if (isnan(recorded))
        return dv_refuse(error, _("It records no label, and its seed has the label %g."), own);
    return fabs(recorded - own) <= 1e-12 * fabs(own) ||
           dv_refuse(error, _("It records the label %g, and its seed has the label %g."), recorded, own);
}

int dv_run_seeds_count_relabelled(const DvDescription *run, const DvSeeds *seeds)
{
    int count = 0;
    for (DvList list = 0; list < DV_N_LISTS; list++) {
        g_autoptr(DvLines) lines = dv_lines_open(run->folder, list, 0, NULL);
        for (DvLineState state = DV_LINE_GOOD; lines && state < DV_LINE_UNENDED;) {
            g_autoptr(cJSON) line = NULL;
            state = dv_lines_next(lines, &line);
            count += cJSON_HasObjectItem(line, "seed") && !dv_run_seeds_check_line(seeds, line, NULL);
        }
    }
    return count;
}

bool dv_run_seeds_may_be_paired_otherwise(const DvDescription *run, const DvSeeds *seeds)
{
    return run->is_released && run->seeds.path && !dv_seeds_labels_are_as_released(seeds);
}

bool dv_run_seeds_warn_of_pairing(const DvDescription *run, const DvSeeds *seeds)
{
    const int count =
        dv_run_seeds_may_be_paired_otherwise(run, seeds) ? dv_run_seeds_count_relabelled(run, seeds) : 0;
    if (count > 0)
        dv_warn(_("%s: An earlier version made this run, and may have paired its labels with other seeds: on "
                  "%d of its lines, the label is not the one that the seed has now. Exports use the recorded "
                  "labels."),
                run->folder, count);
    return count > 0;
}
