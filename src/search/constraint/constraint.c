#include "search/constraint/constraint.h"

#include "search/feasible-set.h"

const DvPiece *const dv_constraint_pieces[] = {DV_CONSTRAINTS(DV_ROW_PIECE) NULL};

const DvConstraintPiece *dv_constraint_get_chosen(const DvSettings *settings)
{
    return (const DvConstraintPiece *)dv_constraint_pieces[dv_settings_get_constraint(settings)];
}

const DvConstraintPiece *dv_constraint_get(const DvSuite *suite, const DvSettings *settings)
{
    const DvConstraintPiece *piece = dv_constraint_get_chosen(settings);
    return piece->for_lists && suite->features->listed ? piece->for_lists : piece;
}

void dv_constraint_return_to_seed(DvAscent *ascent)
{
    dv_block_clear(&ascent->blocks[DV_SLOT_CONSTRAINT]);
    dv_block_clear(&ascent->blocks[DV_SLOT_CHANGE]);
}

void dv_constraint_adapt(DvAscent *ascent, const DvSettings *before, const DvSettings *now)
{
    const DvConstraintPiece *piece = dv_constraint_get(ascent->suite, now);
    if (piece == dv_constraint_get(ascent->suite, before)) {
        if (piece->adapt)
            piece->adapt(ascent, before, now);
    } else if (piece->starts_from_seed) {
        dv_constraint_return_to_seed(ascent);
    } else {
        dv_block_clear(&ascent->blocks[DV_SLOT_CONSTRAINT]);
    }
}

DvRect dv_constraint_get_window(const DvAscent *ascent, const DvSettings *settings)
{
    const DvConstraintPiece *piece = dv_constraint_get(ascent->suite, settings);
    DvRect window;
    return piece->get_window && piece->get_window(ascent, settings, &window) ? window : (DvRect){0};
}

const char *dv_constraint_announce(const DvAscent *ascent)
{
    const DvSettings *settings = dv_ascent_get_settings(ascent);
    const DvConstraintPiece *piece = settings ? dv_constraint_get(ascent->suite, settings) : NULL;
    const char *sentence = piece && piece->announce ? piece->announce(ascent) : NULL;
    return sentence ? _(sentence) : NULL;
}

void dv_constraint_describe(const DvAscent *ascent, cJSON *record)
{
    const DvSettings *settings = dv_ascent_get_settings(ascent);
    const DvConstraintPiece *piece = dv_constraint_get(ascent->suite, settings);
    g_autofree char *name = dv_setting_format(dv_setting_find("constraint"), settings->constraint);
    cJSON_AddStringToObject(record, "constraint", name);
    if (piece->describe)
        piece->describe(ascent, record);
}

bool dv_constraint_check(const DvClaim *claim, GError **error)
{
    const DvConstraintPiece *piece = dv_constraint_get(claim->suite, claim->settings);
    g_autofree char *name = dv_setting_format(dv_setting_find("constraint"), claim->settings->constraint);
    if (!g_str_equal(dv_json_peek_string(claim->record, "constraint", ""), name))
        return dv_refuse(error, _("Its “%s” is not the run's."), "constraint");
    return dv_feasible_set_check(claim->settings, claim->seed, claim->input, error) &&
           (!piece->check || piece->check(claim, error));
}
