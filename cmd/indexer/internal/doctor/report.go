package doctor

import (
	"fmt"
	"io"
	"strings"

	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/text"
)

// Status is how a check ended.
type Status string

// The statuses.
const (
	Passed  Status = "ok"
	Skipped Status = "skipped" // it needs something that failed
	Warning Status = "warning" // Hookline works, but less well
	Failure Status = "failure"
)

// maxDetail bounds a detail, which may quote a provider.
const maxDetail = 500

// Check is one finding. A warning or a failure has a Fix.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

func newCheck(status Status, name, fix, format string, args ...any) Check {
	return Check{name, status, text.Sanitize(fmt.Sprintf(format, args...), maxDetail), fix}
}

func passed(name, format string, args ...any) Check {
	return newCheck(Passed, name, "", format, args...)
}

func skipped(name, needs string) Check { return newCheck(Skipped, name, "", "needs %s", needs) }

func warning(name, fix, format string, args ...any) Check {
	return newCheck(Warning, name, fix, format, args...)
}

func failure(name, fix, format string, args ...any) Check {
	return newCheck(Failure, name, fix, format, args...)
}

func one(c Check) []Check { return []Check{c} }

// Report is every finding. It is OK if none is a failure.
type Report struct {
	OK       bool    `json:"ok"`
	Failures int     `json:"failures"`
	Warnings int     `json:"warnings"`
	Checks   []Check `json:"checks"`
}

func newReport(checks []Check) Report {
	counts := map[Status]int{}
	for _, c := range checks {
		counts[c.Status]++
	}
	return Report{counts[Failure] == 0, counts[Failure], counts[Warning], checks}
}

// WriteText prints the findings by status, the worst last, where the eye lands.
func (r Report) WriteText(w io.Writer) error {
	var page strings.Builder
	for _, group := range []struct {
		status Status
		title  string
	}{{Passed, "Passed"}, {Skipped, "Skipped"}, {Warning, "Warnings"}, {Failure, "Failures"}} {
		var lines strings.Builder
		for _, c := range r.Checks {
			if c.Status != group.status {
				continue
			}
			fmt.Fprintf(&lines, "  %-10s %s\n", c.Name, c.Detail)
			if c.Fix != "" {
				fmt.Fprintf(&lines, "  %10s %s\n", "->", c.Fix)
			}
		}
		if lines.Len() > 0 {
			fmt.Fprintf(&page, "%s\n%s\n", group.title, lines.String())
		}
	}
	_, err := fmt.Fprintf(w, "%s%s, %s.\n", page.String(), report.Plural(r.Failures, "failure"), report.Plural(r.Warnings, "warning"))
	return err
}
