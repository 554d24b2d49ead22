#include "suite/words.h"

#include "base/error.h"
#include "base/text.h"

const char *dv_suite_translate(const char *text)
{
    static const char *const words[] = {
        N_("Android malware"),
        N_("Digits"),
        N_("Driving"),
        N_("Fashion"),
        N_("PDF malware"),
        N_("Photos"),
        N_("Photos (the paper’s trio)"),
        N_("drawn"),
        N_("synthetic"),
        N_("These models learnt from synthetic apps. A changed list is not a working app."),
        N_("100 real frames with their steering angles"),
        N_("All 70,000 images of Fashion-MNIST"),
        N_("Features of 27,205 real PDF files"),
        N_("The weights of VGG-16, VGG-19 and ResNet-50"),
        N_("The weights of ResNet-18 and ResNet-50"),
        NULL,
    };
    return dv_text_index(words, text) >= 0 ? _(text) : text;
}
