// Which finding a student reads first.
#include "checks/finding.h"
#include "support/support.h"

enum { DATA_LINE = 10, FLAG_LINE = 20 };

static Finding *add_at(Findings *findings, FindingKind kind, unsigned line)
{
    Finding *finding = findings_add(findings, kind, xstrdup("a finding"));
    finding_add_site(finding, "a.cu", line, NULL);
    return finding;
}

static FindingKind first_kind(unsigned race_line, bool unset_flag)
{
    Findings findings = {0};
    add_at(&findings, FINDING_WRONG_RESULT, DATA_LINE);
    add_at(&findings, FINDING_RACE, race_line)->level = LEVEL_BLOCKS;
    add_at(&findings, FINDING_UNINITIALIZED, FLAG_LINE)->unset_flag = unset_flag;
    findings_sort(&findings);
    assert_int_equal(findings.items[2]->kind, FINDING_WRONG_RESULT);
    FindingKind kind = findings.items[0]->kind;
    findings_free(&findings);
    return kind;
}

static void the_likely_cause_comes_first(void **state)
{
    (void)state;
    assert_int_equal(first_kind(DATA_LINE, false), FINDING_RACE);
    assert_int_equal(first_kind(DATA_LINE, true), FINDING_UNINITIALIZED);
    assert_int_equal(first_kind(FLAG_LINE, true), FINDING_RACE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_likely_cause_comes_first)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
