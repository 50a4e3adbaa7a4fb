"""The audit as JUnit XML: a test case per rule, which fails on findings that are not in the baseline."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rules.reports.report import Report
from store.base.visible import one_line
from store.base.wording import counted

# Besides the control characters, which `one_line` makes visible.
_NOT_IN_XML = re.compile("[\ufffe\uffff]")


def to_junit(report: Report) -> str:
    def text(stored: str) -> str:
        return _NOT_IN_XML.sub("\ufffd", one_line(report.lens.text(stored)))

    suites = Element("testsuites", name="udm-tui")
    suite = SubElement(suites, "testsuite", name=text(report.store_name))
    for result in report.results:
        rule = result.rule
        case = SubElement(suite, "testcase", classname=f"udm-tui.{rule.severity}", name=f"{rule.id} {rule.title}")
        if new := [finding for finding in result.findings if not report.is_known(finding)]:
            failure = SubElement(case, "failure", type=rule.severity.value, message=counted(len(new), "finding"))
            lines = (f"{each.row.name if each.row else 'the store'}: {each.message} Fix: {each.fix}" for each in new)
            failure.text = "\n".join(map(text, lines))
        elif result.status == "not_checked":
            SubElement(case, "skipped", message=text(result.reason or ""))
        if known := len(result.findings) - len(new):
            SubElement(case, "system-out").text = f"{counted(known, 'finding')} in the baseline"
    totals = {
        name: str(len(suite.findall(f"*/{tag}"))) for name, tag in (("failures", "failure"), ("skipped", "skipped"))
    }
    for element in (suites, suite):
        element.attrib |= {"tests": str(len(suite)), "errors": "0", **totals}
    indent(suites)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(suites, encoding="unicode")
