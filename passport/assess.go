package passport

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/passport/internal/proxy"
	"github.com/hookline/hookline/passport/internal/score"
	"github.com/hookline/hookline/uniswap"
)

// functions lists the privileged functions: those of the verified ABI, and the
// well-known ones among the selectors, which also cover a proxy's own.
func (e *evidence) functions() []Function {
	signatures := slices.Concat(e.Source.Functions, bytecode.KnownSignatures(e.selectors()))
	slices.Sort(signatures)
	functions := []Function{}
	for _, signature := range slices.Compact(signatures) {
		if group := bytecode.PrivilegeGroup(signature); group != "" {
			functions = append(functions, Function{signature, group})
		}
	}
	return functions
}

func (e *evidence) risk() Risk {
	points, rating, fired := score.Assess(e.forScore())
	risk := Risk{Score: points, Rating: Rating(rating), Rules: []Rule{}}
	for _, rule := range fired {
		risk.Rules = append(risk.Rules, Rule(rule))
	}
	return risk
}

func (e *evidence) forScore() score.Evidence {
	s := score.Evidence{
		Block: e.Block, HasCode: e.Trace.HasCode(), Flags: uniswap.HookFlags(e.Trace.Root().Address),
		Changed: e.Changed, Selfdestruct: e.Selfdestruct,
		Source: e.Source.Status, SourceNote: e.Source.Note, SourcesAsked: e.Source.Asked, SourceBlock: e.Source.Block,
	}
	e.scoreProxy(&s)
	e.scoreProbes(&s)
	owner := e.owner()
	for _, c := range []*controller{owner, e.Admin} {
		if c != nil && c.Kind != kindRenounced && !s.ControllerIsKey {
			s.Controller, s.ControllerIsKey = fmt.Sprintf("By %s it is controlled by %s", c.Method, text.Hex(c.Address)), c.Kind == kindKey
		}
	}
	// Once the owner has renounced, what was reserved for the owner is presumably out of reach.
	if owner == nil || owner.Kind != kindRenounced || s.Controller != "" {
		for _, f := range e.functions() {
			if !slices.Contains(s.PrivilegeGroups, f.Group) {
				s.PrivilegeGroups = append(s.PrivilegeGroups, f.Group)
			}
		}
	}
	return s
}

func (e *evidence) scoreProxy(s *score.Evidence) {
	t := e.Trace
	switch {
	case t.Upgradeable && (len(t.Path) == 0 || t.IsUnresolved() && len(t.Slots)+len(t.Beacons) == 0):
		s.Upgradeable = "it delegates to an address in storage"
	case t.Upgradeable:
		s.Upgradeable = fmt.Sprintf("a proxy (%s) of %s", t.Kind(), text.Hex(t.Implementation))
	case len(t.Path) > 0:
		s.Clone = text.Hex(t.Implementation)
	}
	if t.IsUnresolved() {
		s.Unresolved = text.Hex(t.Unresolved)
	}
	for _, c := range t.Callees {
		s.Facets = s.Facets || c.Via == proxy.ViaDelegatecall
		isFacet := c.Via == proxy.ViaDelegatecall && c.From.Account == t.Root().Address // which makes it upgradeable
		if c.From != (proxy.Pointer{}) && !isFacet && !slices.Contains(s.Replaceable, text.Hex(c.Address)) {
			s.Replaceable = append(s.Replaceable, text.Hex(c.Address))
		}
	}
	for _, address := range e.Conflicts {
		s.Conflicts = append(s.Conflicts, text.Hex(address))
	}
	for _, link := range t.Links {
		if link.Via == proxy.ViaLibrary || link.Via == proxy.ViaSlot {
			s.Delegates = append(s.Delegates, fmt.Sprintf("%s (%s)", text.Hex(link.Address), link.Via))
		}
	}
}

func (e *evidence) scoreProbes(s *score.Evidence) {
	failure := func(p *trust.Probe) *score.Failure {
		if p == nil {
			return nil
		}
		return &score.Failure{Block: p.Block, Detail: fmt.Sprintf("%s (pool %s)", p.Detail, p.Pool.Hex())}
	}
	h := e.Probes
	s.Gap, s.SellBlock = failure(h.Gap), failure(h.SellBlock)
	s.NeedsHookData = h.Latest != nil && orZero(h.Latest.NeedsHookData)
	m := h.Measured
	if m == nil {
		s.Unmeasured = h.whyUnmeasured()
		return
	}
	s.Measured = &score.Measurement{
		Block: m.Block, TakeBps: m.TakeBps, DynamicFeeBps: orZero(m.DynamicFeeBps), SwapGas: m.SwapGas, NotMeasured: m.NotMeasured,
	}
	f := findingsOf(m)
	if f == nil {
		return
	}
	if s.Measured.DynamicFeeBps = f.LastingDynamicFeeBps; m.TakeBps != nil {
		s.Measured.TakeBps = &f.LastingTakeBps
	}
	if p := f.Powers; p != nil {
		if e.Trace.Upgradeable { // other code can do anything, and that has a rule of its own
			p.MaxTakeBps, p.MaxLPFeeBps = min(p.MaxTakeBps, p.Settings.MaxTakeBps), min(p.MaxLPFeeBps, p.Settings.MaxLPFeeBps)
			p.CanStopSells = p.Settings.CanStopSells
		}
		s.Measured.Owner, s.Measured.OwnerCut = &score.Powers{CanStopSells: p.CanStopSells}, p.Cut
		if len(p.List) > 0 && p.MaxTakeBps > f.LastingTakeBps {
			s.Measured.Owner.MaxTakeBps = p.MaxTakeBps
		}
		if len(p.List) > 0 && m.DynamicFeeBps != nil && p.MaxLPFeeBps > f.LastingDynamicFeeBps {
			s.Measured.Owner.MaxLPFeeBps = p.MaxLPFeeBps
		}
	}
	if f.Exit != nil {
		s.Measured.Withdrawal = &score.Withdrawal{Blocked: f.Exit.Blocked, TakeBps: f.Exit.TakeBps}
	}
}

// row is the passport as the store keeps it.
func (e *evidence) row() (*trust.Passport, error) {
	data, err := json.Marshal(e)
	risk, behavior := e.risk(), e.behavior()
	row := &trust.Passport{
		Score: risk.Score, Rating: string(risk.Rating), Block: e.Block, Family: e.Family,
		Upgradeable: e.Trace.Upgradeable, Unresolved: e.Trace.IsUnresolved(),
		SourceStatus: e.Source.Status, Name: e.Source.Name,
		MeasuredBlock: behavior.MeasuredAtBlock, TakeBps: behavior.TakeBps, GapBps: behavior.ExecutionGapBps, SellBlocked: behavior.SellBlocked,
		CostBps: behavior.CostBps, OwnerMaxTakeBps: behavior.OwnerMaxTakeBps, WithdrawalBlocked: behavior.WithdrawalBlocked,
		Fees: e.Fees, Evidence: data,
	}
	if e.Source.Deployer != (common.Address{}) {
		row.Deployer = &e.Source.Deployer
	}
	if owner := e.owner(); owner != nil {
		row.Owner, row.OwnerKind = &owner.Address, owner.Kind
	}
	if e.Admin != nil {
		row.Admin, row.AdminKind = &e.Admin.Address, e.Admin.Kind
	}
	for _, rule := range risk.Rules {
		row.Rules = append(row.Rules, trust.PassportRule(rule))
	}
	return row, err
}

func orZero[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}
