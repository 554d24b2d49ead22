/* Tasks: what the models' answers mean. A suite's models give classes, values or tags. */
#pragma once

#include "search/task/answers.h"
#include "search/task/conditions.h"

/* What other models make of a finding. */
typedef enum {
    DV_FATE_STANDS,
    DV_FATE_MENDED,
    DV_FATE_AGREED_WRONGLY,
} DvFate;

/* A person has said that a finding has no right answer. */
#define DV_ANY_ANSWER (-2)

typedef struct {
    /* At the seed, once the oracle is set: settles what later answers are held against. `speaker` is the
     * model whose answer counts, or DV_UNSET for that of the most. */
    void (*begin)(DvAscent *ascent, int speaker);
    /* Sets the ascent's `margins`, `is_finding`, `dissenter` and `dissenter_says` from its answers. */
    void (*read_answers)(const DvStepArgs *step);
    /* Whether they make a finding under the settings' `stop`, with enough to spare for other runtimes. */
    bool (*is_clear_finding)(const DvAscent *ascent, const DvSettings *settings);
    /* Who dissents among other answers than the ascent's, or DV_UNSET if those agree. */
    int (*find_dissenter)(const DvAscent *ascent, const DvAnswer *answers);
    float margin_unit;       /* What a `margin` of 1 is among the ascent's `margins` */
    bool can_cross_together; /* All the models can give up the seed's answer in one step, and still agree */

    /* One model's share of the paper's obj1, and the loss that FGSM raises in a model. */
    void (*add_score)(const DvStepArgs *step, DvTermList *list);
    void (*add_loss)(const DvStepArgs *step, DvTermList *list);
    const char *(*explain_score)(const DvSettings *settings); /* A translated sentence for Slowly */
    /* How far the target still is from where it is being pushed. */
    float (*measure_target)(const DvStepArgs *step);
    /* Appends one model's outputs to an array of floats, on the scale of logits. */
    void (*list_outputs)(const DvStepArgs *step, int model, GArray *outputs);

    /* For aims. The first sets the conditions, and returns how many there are. */
    int (*list_conditions)(const DvStepArgs *step, DvAim aim, DvCondition *conditions);
    void (*add_output)(const DvStepArgs *step, DvTermList *list, int output, double weight);
    /* The answer that would be no mistake in the place of `answer`, or DV_UNSET. */
    int (*get_right_answer)(const DvAscent *ascent, int answer);
    /* The least `margin` that its answers, which make a finding, would not meet. */
    double (*measure_sureness)(const DvAscent *ascent);
    bool judges_one_model; /* An aim that does not isolate needs the answer of no other */

    /* Adds the answers to a record. */
    void (*describe)(const DvAscent *ascent, cJSON *record);
    void (*describe_finding)(const DvAscent *ascent, cJSON *record); /* Optional: more, for a finding */
    /* Sets `model` to one whose answer is not the record's, or to DV_UNSET. It does not look at the seed. */
    bool (*compare)(const DvClaim *claim, int *model, GError **error);
    /* Refuses a finding that the run's own models do not bear out. */
    bool (*check)(const DvClaim *claim, GError **error);
    /* For any models whose answers are finite. `verdict` is the class that a person has given the finding,
     * DV_UNSET or DV_ANY_ANSWER.
     */
    DvFate (*judge_again)(const DvClaim *claim, int verdict);
} DvTaskPiece;

extern const DvTaskPiece dv_classes_task, dv_values_task, dv_tags_task;

/* Sets the ascent's `is_finding`, `dissenter` and `dissenter_says` from the classes of its answers. */
void dv_classes_judge(DvAscent *ascent);

static inline const DvTaskPiece *dv_task_get_piece(const DvSuite *suite)
{
    return suite->task.regress ? &dv_values_task : suite->task.tags ? &dv_tags_task : &dv_classes_task;
}
