#include "seeds/remarks.h"

#define MOST_TOLD 3
/* The white of 12 bits that are stored in 16. */
#define NEARLY_BLACK 16

typedef struct {
    const char *sentence;
    int seed;
} Remark;

struct DvRemarks {
    GMutex lock;
    GArray *made;
};

const char *dv_remark_on_pixels(const float *pixels, DvShape shape)
{
    bool varies = dv_shape_positions(shape) == 1;
    bool is_lit = false;
    for (int i = 0; i < dv_shape_size(shape) && !(varies && is_lit); i++) {
        varies |= i >= shape.channels && pixels[i] != pixels[i - shape.channels];
        is_lit |= pixels[i] > NEARLY_BLACK;
    }
    return !varies ? _("The image comes out blank, in one colour all over. Check the file.")
           : !is_lit
               ? _("The image comes out nearly black. If it should not be, save it so that white is 255.")
               : NULL;
}

DvRemarks *dv_remarks_new(void)
{
    DvRemarks *remarks = g_new(DvRemarks, 1);
    g_mutex_init(&remarks->lock);
    remarks->made = g_array_new(false, false, sizeof(Remark));
    return remarks;
}

void dv_remarks_free(DvRemarks *remarks)
{
    g_array_unref(remarks->made);
    g_mutex_clear(&remarks->lock);
    g_free(remarks);
}

void dv_remarks_make(DvRemarks *remarks, const char *sentence, const char *file, int seed)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&remarks->lock);
    int told = 0;
    for (guint i = 0; i < remarks->made->len; i++) {
        const Remark made = g_array_index(remarks->made, Remark, i);
        if (made.sentence == sentence && (made.seed == seed || ++told == MOST_TOLD))
            return;
    }
    g_array_append_vals(remarks->made, &(Remark){sentence, seed}, 1);
    g_autofree char *name = g_filename_display_name(file);
    dv_warn(told + 1 < MOST_TOLD ? _("%s, seed %d: %s")
                                 : _("%s, seed %d: %s Any more like it are not listed."),
            name, seed, sentence);
}
