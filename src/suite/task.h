/* What a suite's models answer with: a class, a value, or any number of tags. */
#pragma once

#include "base/json.h"

/* Values have two sides in place of classes. A model is on the higher one if it lies nearer to the highest
 * of the models' values than to the lowest. */
typedef enum {
    DV_SIDE_LOWER,
    DV_SIDE_HIGHER,
    DV_N_SIDES,
} DvSide;

typedef struct {
    bool regress;  /* The rest is for regression */
    int index;     /* Of the value that counts, in an output of several */
    bool steering; /* It is an angle in radians, positive to the left */
    char name[80], unit[24];
    bool tags; /* Never with `regress` */
} DvTask;

/* Each tag is a question with two answers, and those stand in place of classes: "no cat", and then "cat". */
static inline int dv_tag_get_answer(int tag, bool is_given)
{
    return 2 * tag + is_given;
}

static inline int dv_answer_get_tag(int answer)
{
    return answer / 2;
}

static inline bool dv_answer_gives_tag(int answer)
{
    return answer % 2 == 1;
}

static inline int dv_tags_count(int n_answers)
{
    return n_answers / 2;
}

/* The names of the answers, from those of the tags. Free the result. */
GStrv dv_tags_name_answers(const char *const *tags);

/* Whether the answers to the one can be held against those to the other. */
bool dv_tasks_match(const DvTask *task, const DvTask *other);

/* From the keys "task" and "output". */
bool dv_task_read(const cJSON *json, DvTask *task, GError **error);
void dv_task_add_to_json(const DvTask *task, cJSON *json);

/* "Steering angle", or "Value". */
const char *dv_task_get_name(const DvTask *task);

/* People are shown a steering angle in degrees. This is what a value is multiplied by, and its unit then. */
double dv_task_get_scale(const DvTask *task);
const char *dv_task_get_shown_unit(const DvTask *task);

/* "−7.2°" or "3.500 EUR", and the same without a unit that is a word. Free the results. */
char *dv_task_format(const DvTask *task, double value);
char *dv_task_format_bare(const DvTask *task, double value);
/* In the models' own unit, as "−0.125 rad". */
char *dv_task_format_raw(const DvTask *task, double value);
