package policy

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"sync"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text"
)

// RulePolicyFile fails while the policy's file is missing or broken. It is listed only then.
const RulePolicyFile = "Policy file"

// watchedFile remembers what a policy's file last said.
type watchedFile struct {
	path    string
	profile *chain.Profile

	mu      sync.Mutex
	content []byte
	current *Policy
}

// Watch makes Current follow the file that the policy was loaded from.
func (p *Policy) Watch(path string, profile *chain.Profile) {
	p.file = &watchedFile{path: path, profile: profile}
}

// Current is the policy for one request. If the file has changed since the start,
// the request must pass both: tightening works at once, and loosening needs a
// restart, so an agent that can edit the file gains nothing by it.
func (p *Policy) Current() *Policy {
	if p.file == nil {
		return p
	}
	f := p.file
	f.mu.Lock()
	defer f.mu.Unlock()
	content, err := text.ReadFile(f.path, maxFileBytes)
	if err == nil && f.current != nil && bytes.Equal(content, f.content) {
		return f.current
	}
	var onDisk *Policy
	if err == nil {
		onDisk, err = parseFrom(p.Source, content, f.profile)
	}
	current := *p
	current.file = nil
	if err != nil {
		current.FileErr = err
		return &current
	}
	if !reflect.DeepEqual(onDisk.Document, p.Document) {
		current.atStart, current.OnDisk = p, onDisk
		current.tighten(onDisk)
	}
	f.content, f.current = content, &current
	return f.current
}

// tighten takes the stricter of the figures that callers plan with, such as the
// default slippage. The verdicts do not depend on it: see alsoOnDisk.
func (p *Policy) tighten(onDisk *Policy) {
	p.PerTradeUSD, p.DailyUSD = min(p.PerTradeUSD, onDisk.PerTradeUSD), min(p.DailyUSD, onDisk.DailyUSD)
	p.MaxSlippageBps = min(p.MaxSlippageBps, onDisk.MaxSlippageBps)
	p.RequireSimulation = p.RequireSimulation || onDisk.RequireSimulation
	p.Payments = cmp.Or(p.Payments, onDisk.Payments)

	d := &p.Document
	d.PerTradeUSD, d.DailyUSD, d.MaxSlippageBps = new(p.PerTradeUSD.Float()), new(p.DailyUSD.Float()), new(float64(p.MaxSlippageBps))
}

// alsoOnDisk runs a check under both policies. A rule fails if it does under either.
func (p *Policy) alsoOnDisk(check func(*Policy) []Rule) []Rule {
	rules := check(cmp.Or(p.atStart, p))
	if p.FileErr != nil {
		return append(rules, Verdict(RulePolicyFile, false, p.FileErr.Error()+"; nothing is spent until the owner mends it"))
	}
	if p.OnDisk == nil {
		return rules
	}
	for _, r := range check(p.OnDisk) {
		switch i := slices.IndexFunc(rules, func(same Rule) bool { return same.Rule == r.Rule }); {
		case i < 0:
			rules = append(rules, r)
		case r.Failed():
			rules[i] = r
		}
	}
	return rules
}
