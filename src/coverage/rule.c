#include "coverage/rule.h"

#include "base/text.h"

const char *const dv_criterion_names[] = {"nc", "kmnc", "nbc", "snac", "tknc", NULL};
const char *const dv_unit_names[] = {"channel", "element", NULL};

bool dv_rules_equal(DvCoverageRule a, DvCoverageRule b)
{
    return a.criterion == b.criterion && a.unit == b.unit && (!dv_rule_has_k(a) || a.k == b.k) &&
           (a.criterion != DV_CRITERION_NC || (a.threshold == b.threshold && a.scale == b.scale));
}

cJSON *dv_rule_to_json(DvCoverageRule rule)
{
    const bool is_nc = rule.criterion == DV_CRITERION_NC;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "criterion", dv_criterion_names[rule.criterion]);
    cJSON_AddStringToObject(json, "unit", dv_unit_names[rule.unit]);
    cJSON_AddStringToObject(json, "scale", is_nc && rule.scale == DV_SCALE_LAYER ? "layer" : "none");
    if (is_nc)
        cJSON_AddNumberToObject(json, "threshold", rule.threshold);
    if (dv_rule_has_k(rule))
        cJSON_AddNumberToObject(json, "k", rule.k);
    return json;
}

DvCoverageRule dv_rule_from_json(const cJSON *json)
{
    return (DvCoverageRule){
        dv_json_peek_number(json, "threshold", 0),
        g_str_equal(dv_json_peek_string(json, "scale", ""), "none") ? DV_SCALE_NONE : DV_SCALE_LAYER,
        MAX(dv_text_index(dv_criterion_names, dv_json_peek_string(json, "criterion", "")), 0),
        MAX(dv_text_index(dv_unit_names, dv_json_peek_string(json, "unit", "")), 0),
        (int)CLAMP(dv_json_peek_number(json, "k", 1), 1, G_MAXINT),
    };
}

static char *describe_criterion(DvCoverageRule rule)
{
    switch (rule.criterion) {
    case DV_CRITERION_KMNC:
        return g_strdup_printf(_("Its training range has %d equal sections, and each that it has fallen in "
                                 "is covered."),
                               rule.k);
    case DV_CRITERION_NBC:
        return g_strdup(_("It counts once for having been above its training range, and once for below."));
    case DV_CRITERION_SNAC:
        return g_strdup(_("It is covered once it has been above its training range."));
    case DV_CRITERION_TKNC:
        return g_strdup_printf(_("It is covered once it has been among its layer's largest %d."), rule.k);
    default:
        return g_strdup_printf(
            rule.scale == DV_SCALE_NONE
                ? _("It is covered once it has exceeded %g.")
                : _("It is covered once it has exceeded %g, with its layer scaled to 0..1."),
            rule.threshold);
    }
}

char *dv_rule_describe(DvCoverageRule rule)
{
    g_autofree char *criterion = describe_criterion(rule);
    return g_strjoin(" ",
                     rule.unit == DV_UNIT_CHANNEL ? _("A neuron is the mean of one channel.")
                                                  : _("A neuron is one element of a feature map."),
                     criterion, NULL);
}

char *dv_rule_name(DvCoverageRule rule)
{
    g_autofree char *name = g_ascii_strup(dv_criterion_names[rule.criterion], -1);
    const char *unit = rule.unit == DV_UNIT_CHANNEL ? "" : _(" by element");
    if (rule.criterion == DV_CRITERION_NC)
        return g_strdup_printf(rule.scale == DV_SCALE_LAYER ? _("NC%s at t = %g")
                                                            : _("NC%s at t = %g, unscaled"),
                               unit, rule.threshold);
    return dv_rule_has_k(rule) ? g_strdup_printf(_("%s%s with k = %d"), name, unit, rule.k)
                               : g_strconcat(name, unit, NULL);
}
