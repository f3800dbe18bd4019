package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport"
)

const (
	pageWidth  = 100
	labelWidth = 15
	// printedPools is how many of a hook's pools its printed passport lists.
	printedPools = 5
)

// WritePassport prints a passport as a page for a person.
func WritePassport(w io.Writer, p *passport.Passport) error {
	var head facts
	head.add("Hook", p.Address)
	head.add("Name", HookName(p))
	head.add("Risk", fmt.Sprintf("%s, score %d of 100", p.Risk.Rating, p.Risk.Score))
	head.add("Pin", strings.TrimSuffix(string(p.Pin.Status)+": "+p.Pin.Reason, ": "))
	head.add("To trust it", p.Pin.Cure)
	head.add("Permissions", listed(p.Mask.Names(), "none")+" ("+p.Mask.String()+")")
	head.add("No callback for", listed(p.InvalidPairs, ""))
	head.add("Read at", fmt.Sprintf("block %d of %s, %s", p.BlockNumber, p.ChainName, p.GeneratedAt))

	var page strings.Builder
	writeFacts(&page, "", head)
	writeFacts(&page, "Findings", findings(p.Risk.Rules))
	writeFacts(&page, "Measured", BehaviorFacts(p.Behavior))
	writeFacts(&page, "Worse fills", worseFills(p.Fills))
	writeFacts(&page, "Code", CodeFacts(p))
	writeFacts(&page, "Activity", activity(p.Activity))
	fmt.Fprintf(&page, "\n%s\n", strings.Join(wrap(p.Disclaimer, pageWidth), "\n"))
	_, err := io.WriteString(w, page.String())
	return err
}

func findings(rules []passport.Rule) (f facts) {
	for _, r := range rules {
		f.add(fmt.Sprintf("%3d %s", -r.Weight, r.Level), fmt.Sprintf("%s: %s (block %d)", r.Title, r.Detail, r.Block))
	}
	return f
}

func worseFills(fills passport.Fills) (f facts) {
	for _, fill := range fills.Latest {
		f.add("Transaction", fmt.Sprintf("%s in block %d, %s worse than quoted: %s", fill.TxHash, fill.Block, Percent(fill.GapBps), fill.Detail))
	}
	return f
}

func activity(a passport.Activity) (f facts) {
	f.add("Indexed", Plural(a.Swaps, "swap")+" in "+Plural(a.PoolCount, "pool"))
	var verdicts []string
	for _, verdict := range slices.Sorted(maps.Keys(a.Verdicts)) {
		verdicts = append(verdicts, verdict+" "+Count(a.Verdicts[verdict]))
	}
	f.add("Pools judged", listed(verdicts, ""))
	for _, pool := range a.Pools[:min(len(a.Pools), printedPools)] {
		f.add("Pool", pool.PoolID+" "+listed([]string{
			Plural(pool.Swaps, "swap"), string(pool.Verdict), when(pool.TakeBps != nil && pool.Verdict != passport.Cheats, "takes "+Take(pool.TakeBps)), pool.Detail,
		}, ""))
	}
	return f
}

// writeFacts prints a section, indented if it has a title. A repeated label is printed once.
func writeFacts(page *strings.Builder, title string, all []Fact) {
	var indent, previous string
	if title != "" && len(all) > 0 {
		indent = "  "
		fmt.Fprintf(page, "\n%s\n", title)
	}
	for _, fact := range all {
		label := indent + when(fact.Label != previous || title == "Findings", fact.Label)
		previous = fact.Label
		for _, line := range wrap(fact.Value+" "+fact.Link, pageWidth-labelWidth-2) {
			fmt.Fprintf(page, "%-*s  %s\n", labelWidth, label, line)
			label = ""
		}
	}
}

// wrap breaks text at spaces. A word longer than a line stays whole.
func wrap(s string, width int) (lines []string) {
	for word := range strings.FieldsSeq(text.Sanitize(s, 2*maxFact)) {
		if last := len(lines) - 1; last >= 0 && uniseg.StringWidth(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
