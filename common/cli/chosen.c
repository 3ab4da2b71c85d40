#include "cli/chosen.h"

void require(char *fault)
{
    if (fault)
        refuse("%s", fault);
}

const Settings *chosen_settings(const char *path, const char *labs)
{
    static Settings settings;
    require(settings_load(path, course_labs, &settings));
    if (labs)
        require(settings_choose(&settings, labs));
    return &settings;
}
