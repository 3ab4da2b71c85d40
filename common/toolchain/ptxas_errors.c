#include "toolchain/ptxas_errors.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "sim/device.h"
#include "toolchain/installation.h"
#include "toolchain/removed_names.h"
#include "toolchain/source.h"

enum { MAX_ERRORS = 10, MAX_DECLARATIONS = 4 };

#define PTXAS_PATTERN "^ptxas ([^,]*, line ([0-9]+); )?(error|fatal) *: (.*)$"

/* A line of the user's code. `file` is NULL if there is none. */
typedef struct {
    char *file;
    unsigned line;
} UserLine;

/* The path of a numbered file in the line table, to free, or NULL if the file is not the user's. */
static char *users_file(const char *table, unsigned long number)
{
    for (const char *at = table; (at = strstr(at, "\t.file\t")); at++) {
        char *end;
        if (strtoul(at + strlen("\t.file\t"), &end, 10) != number || strncmp(end, " \"", 2) != 0)
            continue;
        char *path = read_quoted(&(const char *){end + 1});
        if (!installation_toolkit_has(path) && strncmp(path, "/usr/include/", 13) != 0)
            return path;
        free(path);
    }
    return NULL;
}

/* Reads a row such as `40: .loc 1 12 5`. */
static UserLine read_location(const char *table, const char *row)
{
    const char *directive = row + strspn(row, "0123456789: \t");
    if (strncmp(directive, ".loc", 4) != 0)
        return (UserLine){0};
    char *end;
    unsigned long file = strtoul(directive + 4, &end, 10);
    unsigned line = (unsigned)strtoul(end, NULL, 10);
    return (UserLine){line ? users_file(table, file) : NULL, line};
}

/* The user's last line before a line of the PTX. */
static UserLine line_before(const char *table, unsigned long ptx_line)
{
    const char *row = table;
    for (const char *end; (end = strchr(row, '\n')) && strtoul(end + 1, NULL, 10) <= ptx_line;)
        row = end + 1;
    for (; row > table; row--) {
        UserLine found = row[-1] == '\n' ? read_location(table, row) : (UserLine){0};
        if (found.file)
            return found;
    }
    return (UserLine){0};
}

/* The first line of the kernel whose mangled name the message quotes. */
static UserLine kernel_line(const char *table, const char *message)
{
    const char *name = strchr(message, '\'');
    if (!name)
        return (UserLine){0};
    char *heading = xformat(".entry %.*s(", (int)strcspn(name + 1, "'"), name + 1);
    const char *row = strstr(table, heading);
    free(heading);
    row = row ? strchr(row, '\n') : NULL;
    return row ? read_location(table, row + 1) : (UserLine){0};
}

/* A prototype, or a kernel on one line, leaves nothing open. */
static bool opens_kernel(const char *line, size_t length)
{
    return memmem(line, length, "__global__", strlen("__global__")) && !memchr(line, ';', length);
}

/* Adds the lines that hold `keyword` in the kernel that starts at line `kernel`, or with 0, outside
 * all kernels. A brace in the first column ends a kernel. */
static void add_declarations(Finding *finding, const char *path, const char *source,
                             const char *keyword, unsigned kernel)
{
    unsigned number = 1;
    bool inside = false;
    for (const char *line = source; *line && finding->sites.count < MAX_DECLARATIONS; number++) {
        size_t length = strcspn(line, "\n");
        if (inside == (kernel != 0) && memmem(line, length, keyword, strlen(keyword)))
            finding_add_site(finding, path, number, NULL);
        bool starts = kernel ? number == kernel : opens_kernel(line, length);
        inside = starts || (inside && *line != '}');
        line += length + (line[length] != '\0');
    }
}

/* The size in "uses too much shared data (0x10000 bytes, 0xc000 max)". */
static unsigned long bytes_used(const char *message)
{
    const char *size = strstr(message, "(0x");
    return size ? strtoul(size + 1, NULL, 16) : 0;
}

static void explain_shared(Finding *finding, const char *message)
{
    finding->title = xstrdup("a kernel has too much static shared memory");
    finding->explanation =
        xformat("The kernel's __shared__ variables take %lu bytes, but the limit is %d (%d KB). "
                "Use a smaller tile. For more shared memory, use an extern __shared__ array, and "
                "call cudaFuncSetAttribute(cudaFuncAttributeMaxDynamicSharedMemorySize).",
                bytes_used(message), SIM_SHARED_DEFAULT, SIM_SHARED_DEFAULT >> 10);
}

static void explain_constant(Finding *finding, const char *message)
{
    finding->title = xstrdup("the file has too much constant memory");
    finding->explanation = xformat("The file's __constant__ variables take %lu bytes, but the "
                                   "limit is 65536 (64 KB). Put large tables in global memory.",
                                   bytes_used(message));
}

/* Takes `place`. */
static void add_error(const char *message, UserLine place, const char *path, const char *source,
                      Findings *findings)
{
    Finding *finding = findings_add(findings, FINDING_COMPILE_ERROR, NULL);
    if (place.file)
        finding_add_site(finding, place.file, place.line, NULL);
    if (strstr(message, "too much shared data")) {
        explain_shared(finding, message);
        if (place.file && strcmp(place.file, path) == 0) {
            add_declarations(finding, path, source, "__shared__", place.line);
            add_declarations(finding, path, source, "__shared__", 0); // it may use these too
        }
    } else if (strstr(message, "too much global constant data")) {
        explain_constant(finding, message);
        add_declarations(finding, path, source, "__constant__", 0);
    } else if (strstr(message, "not supported on .target 'sm_90'")) {
        finding->kind = FINDING_UNSUPPORTED;
        finding->title = xstrdup("the simulator lacks what needs sm_90a or a newer GPU");
        finding->explanation = xformat("ptxas says: %s", message);
    } else {
        finding->title = xstrdup("compile error");
        char *advice = removed_name_advice(message);
        finding->explanation =
            advice ? advice : xformat("ptxas, which assembles device code, says: %s", message);
    }
    free(place.file);
}

void diagnose_ptxas(const char *output, const char *path, const char *source, Findings *findings)
{
    enum { PTX_LINE = 2, MESSAGE = 4, GROUPS };
    regex_t pattern;
    regmatch_t match[GROUPS];
    regcomp(&pattern, PTXAS_PATTERN, REG_EXTENDED | REG_NEWLINE);
    for (const char *rest = output;
         findings->count < MAX_ERRORS && regexec(&pattern, rest, GROUPS, match, 0) == 0;
         rest += match[0].rm_eo) {
        char *message = xformat("%.*s", (int)(match[MESSAGE].rm_eo - match[MESSAGE].rm_so),
                                rest + match[MESSAGE].rm_so);
        regoff_t line = match[PTX_LINE].rm_so;
        if (!strstr(message, "assembly aborted"))
            add_error(message,
                      line < 0 ? kernel_line(output, message)
                               : line_before(output, strtoul(rest + line, NULL, 10)),
                      path, source, findings);
        free(message);
    }
    regfree(&pattern);
}
