/* synclab-grade: the commands that need libraries which a student's machine may lack. */
#include "cli/cli.h"

int main(void)
{
    refuse("this program is run by synclab.");
}
