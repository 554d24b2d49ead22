/* Constraints: how a gradient becomes a change that is allowed, and whether a saved finding keeps its rule.
 * Each is a file here and a row in settings/pieces.h. */
#pragma once

#include "search/constraint/projection.h"
#include "search/step-args.h"

typedef struct DvConstraintPiece DvConstraintPiece;
typedef struct DvImageModel DvImageModel; /* See parametric.h */

#define DV_MAX_HANDLES 9

/* A parameter of the change that a person can set by hand. */
typedef struct {
    const char *label; /* Untranslated */
    const char *unit;  /* As it follows a number */
    int parameter;     /* The constraint's own number for it */
    double low, high, value;
} DvHandle;

typedef struct {
    int count;
    DvHandle all[DV_MAX_HANDLES];
} DvHandles;

struct DvConstraintPiece {
    DvPiece piece;
    const char *sentence;               /* For Slowly, untranslated: what it leaves of a gradient */
    const DvConstraintPiece *for_lists; /* Optional: the one that stands in for it if the inputs are lists */

    /* Takes one step, and notes the allowed point that it left from. Whatever the change was before, it then
     * keeps this constraint and the feasible set. */
    DvMove (*move)(const DvStepArgs *step);
    /* Sets the ascent's `input` to the point `along` its last step, from 0 to 1. If `valid`, as it would be
     * saved. */
    void (*make_input)(DvAscent *ascent, const DvSettings *settings, float along, bool valid);
    /* Whether other inputs lie between two points along the last step. */
    bool (*can_divide)(const DvAscent *ascent, float from, float to);
    /* How far the last step took each value, in grey levels or deviations. */
    void (*measure_step)(const DvAscent *ascent, float *step);

    /* For `nearest`, it has either of these. The first moves as projection.h says, and returns the rating.
     * The second is for changes that all lie on one line: it moves to the whole notch nearest to the one
     * asked for, and returns that. The seed is at 0. */
    double (*project)(const DvStepArgs *step, DvProjection projection);
    int (*slide)(const DvStepArgs *step, int notch);

    /* The rest is optional. */
    const DvImageModel *image_model;
    bool is_rough;          /* The gradient says little about where a step of it will arrive */
    bool is_unbounded;      /* Only a budget keeps its change small */
    bool starts_from_seed;  /* It cannot take over the change that another constraint has made */
    bool retries_from_seed; /* When the search turns to another model */
    /* Refuses a finding that breaks its rule. The feasible set has been checked already. */
    bool (*check)(const DvClaim *claim, GError **error);
    /* Adds what it settled on to a finding's record. */
    void (*describe)(const DvAscent *ascent, cJSON *record);
    /* Forgets what no longer holds when its settings go from `before` to `now`. */
    void (*adapt)(DvAscent *ascent, const DvSettings *before, const DvSettings *now);
    /* The parameters that made the ascent's input, and a move to other values of them. */
    DvHandles (*get_handles)(const DvAscent *ascent, const DvSettings *settings);
    void (*pose)(const DvStepArgs *step, const DvHandles *handles);
    /* What the last step did, untranslated, if it did not simply go on from the one before. Or NULL. */
    const char *(*announce)(const DvAscent *ascent);
    /* Sets the only part of the gradient that the next move will look at, if it knows that. */
    bool (*get_window)(const DvAscent *ascent, const DvSettings *settings, DvRect *window);
};

#define DV_DECLARE_CONSTRAINT(id, name, label, piece) extern const DvConstraintPiece piece;
DV_CONSTRAINTS(DV_DECLARE_CONSTRAINT)

/* The second is the one that stands in for it in a suite, if any does. */
const DvConstraintPiece *dv_constraint_get_chosen(const DvSettings *settings);
const DvConstraintPiece *dv_constraint_get(const DvSuite *suite, const DvSettings *settings);

/* Forgets the change, and whatever the constraint has settled on. */
void dv_constraint_return_to_seed(DvAscent *ascent);

/* These call the piece's own, where it has one. An empty window is the whole gradient. */
void dv_constraint_adapt(DvAscent *ascent, const DvSettings *before, const DvSettings *now);
DvRect dv_constraint_get_window(const DvAscent *ascent, const DvSettings *settings);
const char *dv_constraint_announce(const DvAscent *ascent); /* Translated */
void dv_constraint_describe(const DvAscent *ascent, cJSON *record);

/* Checks a finding against the feasible set and its constraint. */
bool dv_constraint_check(const DvClaim *claim, GError **error);
