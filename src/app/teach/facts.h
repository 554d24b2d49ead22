/* What lessons can ask about the window, and do to it. */
#pragma once

#include "app/model/explore-model.h"
#include "teach/lesson.h"

/* As Explore stands. Those that do not apply are left out. Free the result. */
cJSON *dv_facts_gather(DvExploreModel *explore);

/* Only actions that write no file and fetch nothing are among them. */
DvVocabulary dv_vocabulary_make(GActionGroup *window);
