/* Synthetic Android apps, laid out and shaped as Drebin's are: a median of about 36 features and at most
 * 9,660, three in seven from the manifest, some apps with none, and many that repeat another. */
#include "train/synthetic/synthetic.h"

#include <math.h>

enum {
    MOST_FEATURES = 9660,
    FAMILIES = 12, /* Of malware, and as many of benign apps */
    TRAITS = 24,   /* The features that a family tends to have */
    COMMON = 500,  /* Those are among the first this many */
};

static const char *const permissions[] = {
    "INTERNET",
    "ACCESS_NETWORK_STATE",
    "WRITE_EXTERNAL_STORAGE",
    "READ_PHONE_STATE",
    "ACCESS_FINE_LOCATION",
    "ACCESS_COARSE_LOCATION",
    "VIBRATE",
    "WAKE_LOCK",
    "ACCESS_WIFI_STATE",
    "RECEIVE_BOOT_COMPLETED",
    "SEND_SMS",
    "READ_CONTACTS",
    "CAMERA",
    "CALL_PHONE",
    "RECEIVE_SMS",
    "GET_TASKS",
    "READ_SMS",
    "RECORD_AUDIO",
    "SET_WALLPAPER",
    "GET_ACCOUNTS",
    "CHANGE_WIFI_STATE",
    "BLUETOOTH",
    "READ_LOGS",
    "WRITE_SETTINGS",
};

static const char *const words[] = {"Album",  "Alarm", "Backup", "Browser", "Chat",  "Clock", "Editor",
                                    "Feed",   "Game",  "Help",   "Login",   "Map",   "Notes", "Player",
                                    "Search", "Share", "Shop",   "Sync",    "Timer", "Update"};

/* The first six of each fourteen come from the manifest. */
static void add_name(GString *list, int feature)
{
    static const char *const forms[][2] = {
        {"permission::org.example.permission.", ""},
        {"activity::.", "Activity"},
        {"intent::org.example.action.", ""},
        {"service_receiver::.", "Service"},
        {"feature::org.example.hardware.", ""},
        {"provider::.", "Provider"},
        {"real_permission::org.example.permission.", ""},
        {"api_call::org/example/", ";->open"},
        {"call::get", ""},
        {"url::http://example.org/", ""},
        {"url::http://example.com/", "?a=1,b=2"},
        {"call::Cipher(", " mode)"},
        {"api_call::org/example/", ";->send"},
        {"url::http://example.net/", ""},
    };
    const div_t place = div(feature, G_N_ELEMENTS(forms));
    const div_t word = div(place.quot, G_N_ELEMENTS(words));
    if (g_str_has_suffix(forms[place.rem][0], "permission.") && place.quot < (int)G_N_ELEMENTS(permissions))
        g_string_append_printf(list, "%s::android.permission.%s\n",
                               place.rem ? "real_permission" : "permission", permissions[place.quot]);
    else
        g_string_append_printf(list, "%s%s%.0d%s\n", forms[place.rem][0], words[word.rem], word.quot,
                               forms[place.rem][1]);
}

static void add_feature(GString *list, GHashTable *has, int feature)
{
    if (g_hash_table_add(has, GINT_TO_POINTER(feature)))
        add_name(list, feature);
}

/* Besides what it draws, it has the features from `first` to before `end`. Returns its family. */
static int make_app(const DvSynthesis *synthesis, int index, int first, int end, GString *list)
{
    DvRandom random = dv_random_stream(synthesis->rng_seed, 2 * (guint64)index);
    const int family =
        FAMILIES * dv_random_chance(&random, synthesis->malware) + dv_random_below(&random, FAMILIES);
    const int disguise = dv_random_below(&random, 2 * FAMILIES);
    const double likeness = dv_random_between(&random, 0.15F, 0.7F);
    g_autoptr(GHashTable) has = g_hash_table_new(NULL, NULL);
    for (int feature = first; feature < end; feature++)
        add_feature(list, has, feature);

    /* Families are the same for any random seed. Each app also borrows a little from another. */
    for (int i = 0; i < 2 * TRAITS; i++) {
        DvRandom trait = dv_random_stream(i < TRAITS ? family : disguise, i % TRAITS);
        if (dv_random_chance(&random, i < TRAITS ? likeness : 0.15))
            add_feature(list, has, dv_random_below(&trait, MIN(COMMON, synthesis->vocabulary)));
    }

    const double wanted = index % 50000 == 49999 ? MOST_FEATURES : 36 * exp(0.7 * dv_random_normal(&random));
    while (g_hash_table_size(has) < MIN(wanted, MIN(MOST_FEATURES, synthesis->vocabulary / 2.0)))
        add_feature(list, has, (int)pow(synthesis->vocabulary, dv_random_between(&random, 0, 1)) - 1);
    return family;
}

bool dv_synthesize_apps(const DvSynthesis *synthesis, const char *folder, GError **error)
{
    g_autofree char *lists = g_build_filename(folder, "feature_vectors", NULL);
    g_autoptr(GString) malware = g_string_new("sha256,family\n");
    g_autoptr(GString) list = g_string_new(NULL);
    int dealt = 0;
    int family = 0;
    for (int i = 0; i < synthesis->count; i++) {
        /* The vocabulary is dealt out, at most eight features for an app, so that a large set uses all of it.
         */
        DvRandom random = dv_random_stream(synthesis->rng_seed, 2 * (guint64)i + 1);
        const double kind = i == 0 ? 1 : dv_random_between(&random, 0, 1);
        const int end =
            (int)MIN(synthesis->vocabulary, dealt + ceil(1.3 * synthesis->vocabulary / synthesis->count));
        if (kind < 0.002) {
            g_string_truncate(list, 0);
            family = 0;
        } else if (kind > 0.15) {
            const bool deals = end - dealt <= 8;
            family = make_app(synthesis, i, dealt, deals ? end : dealt, g_string_truncate(list, 0));
            dealt = deals ? end : dealt;
        }

        g_autofree char *name = g_strdup_printf("synthetic-%06d", i);
        if (family >= FAMILIES)
            g_string_append_printf(malware, "%s,Synthetic%d\n", name, family - FAMILIES + 1);
        if (!dv_synthetic_write(lists, name, g_bytes_new(list->str, list->len), error))
            return false;
    }
    return dv_synthetic_write(folder, "sha256_family.csv", g_bytes_new(malware->str, malware->len), error);
}
