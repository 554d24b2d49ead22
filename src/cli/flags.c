#include "cli/flags.h"

/* A flag, and what GOption has read for it. */
typedef struct {
    DvFlag flag;
    char *hint;
    gboolean on;
    char *text;
    GStrv list;
} Slot;

struct DvFlags {
    GPtrArray *slots;
};

static void slot_free(gpointer data)
{
    g_autofree Slot *slot = data;
    g_free(slot->hint);
    g_free(slot->text);
    g_strfreev(slot->list);
}

DvFlags *dv_flags_new(void)
{
    DvFlags *flags = g_new(DvFlags, 1);
    flags->slots = g_ptr_array_new_with_free_func(slot_free);
    return flags;
}

void dv_flags_free(DvFlags *flags)
{
    g_ptr_array_unref(flags->slots);
    g_free(flags);
}

/* The values that a flag takes, in the terms of a setting. */
static DvSetting get_domain(const DvFlag *flag)
{
    return flag->like ? *flag->like
                      : (DvSetting){.kind = flag->choices ? DV_KIND_CHOICE
                                            : flag->whole ? DV_KIND_WHOLE
                                                          : DV_KIND_NUMBER,
                                    .choices = flag->choices,
                                    .low = flag->low,
                                    .high = flag->high};
}

static char *make_hint(const DvFlag *flag)
{
    const DvSetting domain = get_domain(flag);
    if (flag->hint || flag->on)
        return g_strdup(flag->hint);
    if (domain.counts == DV_COUNTS_LAYERS)
        return g_strdup(_("NAME"));
    if (domain.kind == DV_KIND_TEXT)
        return g_strdup(g_str_equal(domain.name, "mask") ? _("IMAGE") : _("LOW:HIGH"));
    if (domain.choices)
        return g_strjoinv("|", (GStrv)domain.choices);
    return g_strconcat(domain.kind == DV_KIND_WHOLE ? "N" : "X", domain.unset ? "|" : NULL, domain.unset,
                       NULL);
}

void dv_flags_add(DvFlags *flags, DvFlag flag)
{
    g_ptr_array_add(flags->slots, g_memdup2(&(Slot){flag, .hint = make_hint(&flag)}, sizeof(Slot)));
}

void dv_flags_add_list(DvFlags *flags, const DvFlag *list)
{
    for (; list && list->name; list++)
        dv_flags_add(flags, *list);
}

static GOptionEntry make_entry(Slot *slot)
{
    const DvFlag *flag = &slot->flag;
    const bool may_be_path = flag->path || g_str_equal(flag->name, "mask");
    GOptionEntry entry = {flag->name, .arg = may_be_path ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_STRING,
                          &slot->text, flag->help, slot->hint};
    if (flag->on || flag->list) {
        entry.arg = flag->on ? G_OPTION_ARG_NONE : G_OPTION_ARG_STRING_ARRAY;
        entry.arg_data = flag->on ? (gpointer)&slot->on : (gpointer)&slot->list;
    }
    return entry;
}

void dv_flags_describe(const DvFlags *flags, DvManual *manual)
{
    for (guint i = 0; i < flags->slots->len; i++) {
        Slot *slot = flags->slots->pdata[i];
        dv_manual_add_options(manual, (GOptionEntry[]){make_entry(slot), G_OPTION_ENTRY_NULL},
                              slot->flag.is_setting);
    }
}

bool dv_flags_parse(DvFlags *flags, GStrv *words, const char *usage, const char *summary, GStrv *arguments,
                    GError **error)
{
    const GOptionEntry rest = {G_OPTION_REMAINING, .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = arguments};
    g_autoptr(GOptionContext) context = g_option_context_new(usage);
    g_option_context_set_summary(context, summary);
    for (guint i = 0; i <= flags->slots->len; i++) {
        const GOptionEntry entry = i < flags->slots->len ? make_entry(flags->slots->pdata[i]) : rest;
        g_option_context_add_main_entries(context, (GOptionEntry[]){entry, G_OPTION_ENTRY_NULL},
                                          GETTEXT_PACKAGE);
    }
    return g_option_context_parse_strv(context, words, error);
}

static bool apply(const Slot *slot, GError **error)
{
    const DvFlag *flag = &slot->flag;
    if (slot->on)
        *flag->on = true;
    if (slot->list)
        *flag->list = slot->list;
    if (!slot->text)
        return !flag->if_missing || dv_refuse(error, "%s", _(flag->if_missing));
    if (flag->text || flag->path) {
        *(flag->text ? flag->text : flag->path) = slot->text;
        return true;
    }

    const DvSetting domain = get_domain(flag);
    g_autofree char *shown = g_strconcat("--", flag->name, NULL);
    double value = 0;
    if (!dv_setting_parse(&domain, shown, slot->text, &value, error))
        return false;
    if (flag->whole)
        *flag->whole = (int)value;
    else
        *flag->number = value;
    return true;
}

bool dv_flags_apply(const DvFlags *flags, GError **error)
{
    for (guint i = 0; i < flags->slots->len; i++)
        if (!apply(flags->slots->pdata[i], error))
            return false;
    return true;
}

void dv_flags_warn_if_given(const DvFlags *flags, const char *name, const char *other, const char *value)
{
    for (guint i = 0; i < flags->slots->len; i++) {
        const Slot *slot = flags->slots->pdata[i];
        if (g_str_equal(slot->flag.name, name) && (slot->on || slot->text || slot->list))
            dv_warn(_("“%s” has no effect while “%s” is %s."), name, other, value);
    }
}

bool dv_parse_choice(const char *what, const char *text, const char *const *names, int *value, GError **error)
{
    double index = 0;
    const bool ok =
        dv_setting_parse(&(DvSetting){.kind = DV_KIND_CHOICE, .choices = names}, what, text, &index, error);
    *value = (int)index;
    return ok;
}
