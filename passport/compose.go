package passport

import (
	"context"
	"maps"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/passport/internal/proxy"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

const (
	passportVersion = 1
	disclaimer      = "A passport is automated evidence, not an audit. A clean probe means that no difference was seen at that block, never that the hook is safe. Names and descriptions are their authors' words."
)

// Passport returns a hook's passport from the index, without any RPC call. For
// an address that has none yet it builds one live, and stores nothing.
func (i *Inspector) Passport(ctx context.Context, hook common.Address) (*Passport, error) {
	standing, err := i.Standing(ctx, hook)
	if err != nil {
		return nil, err
	}
	e, err := i.storedEvidence(ctx, hook)
	if err == nil && e == nil {
		e, err = i.liveEvidence(ctx, hook)
	}
	if err != nil {
		return nil, err
	}
	pin := PinState{standing.Status, standing.Reason, standing.Cure}
	if pin.Status == Changed {
		e.Changed = pin.Reason // this process may know before the indexer does
	} else if !e.Trace.HasCode() {
		pin = PinState{Status: NoCode, Reason: reasonNoCode}
	}
	p := e.passport()
	p.ChainID, p.ChainName, p.Pin = i.profile.ChainID, i.profile.Name, pin
	if err := i.addContext(ctx, p, e); err != nil {
		return nil, err
	}
	return p, nil
}

func (i *Inspector) liveEvidence(ctx context.Context, hook common.Address) (*evidence, error) {
	state, err := i.machine.At(ctx, chain.Latest)
	if err != nil {
		return nil, err
	}
	head, r := state.Header(), &record{subject: hookSubject(hook)}
	code, err := proxy.Resolve(ctx, state, hook)
	if err != nil {
		return nil, err
	}
	found, err := i.read(ctx, state, visit{hook: trust.Hook{Address: hook}, whole: true}, code)
	if err != nil {
		return nil, err
	}
	pools, err := i.poolRecords(ctx, found.poolIDs()...)
	if err != nil {
		return nil, err
	}
	r.observe(code.Trace, head)
	e, _, _, err := i.gather(ctx, r.judgePools(pools, found, head.Time), found)
	if err != nil {
		return nil, err
	}
	if e.Trace = r.seen; code.HasCode() && e.Source.expiry() <= head.Time {
		e.Source = i.lookUpSource(ctx, code.Logic(), e.Source, head)
	}
	e.judged = pools
	return e, ctx.Err()
}

// addContext adds what moves between inspections, or is no evidence.
func (i *Inspector) addContext(ctx context.Context, p *Passport, e *evidence) error {
	hook := e.Trace.Root().Address
	pools, total, err := i.store.Pools(ctx, store.PoolFilter{Hook: &hook, Limit: listedPools})
	if err != nil {
		return err
	}
	indexed, _, err := i.store.Hook(ctx, hook)
	if err != nil {
		return err
	}
	p.Activity = Activity{PoolCount: total, Pools: []Pool{}, Swaps: indexed.Swaps}
	records, err := i.poolRecords(ctx, reading{indexed: pools}.poolIDs()...)
	if err != nil {
		return err
	}
	maps.Copy(records, e.judged)
	for _, pool := range pools {
		p.Activity.Pools = append(p.Activity.Pools, showPool(pool, records[pool.ID()]))
	}
	if p.Activity.Verdicts, err = i.store.CountVerdicts(ctx, hook); err != nil {
		return err
	}
	if err := i.addFills(ctx, p, e); err != nil {
		return err
	}
	if p.Code.FamilySize, err = i.store.FamilySize(ctx, e.Family); err != nil {
		return err
	}
	listing, listed, err := i.store.Listing(ctx, hook)
	if listed {
		p.Listing = &Listing{listing.Name, listing.Description, optional(listing.AuditURL), hooklistCredit}
	}
	return err
}

func showPool(pool store.Pool, record *poolRecord) Pool {
	k := pool.Key
	p := Pool{
		PoolID: pool.String(), Currency0: text.Hex(k.Currency0), Currency1: text.Hex(k.Currency1), Fee: k.Fee, TickSpacing: k.TickSpacing,
		Swaps: pool.Swaps, Swaps24h: pool.RecentSwaps, Positions: pool.Positions, TakeBps: record.row.TakeBps, LPFeeBps: record.row.LPFeeBps,
	}
	if pool.CreatedBlock > 0 {
		p.Block = &pool.CreatedBlock
	}
	if p.Verdict, p.Detail = record.verdict(); p.Verdict == Clean {
		p.Detail = ""
	}
	return p
}

func (e *evidence) passport() *Passport {
	root, s := e.Trace.Root(), e.Source
	flags := uniswap.HookFlags(root.Address)
	p := &Passport{
		Version: passportVersion, GeneratedAt: timestamp(e.Time), Address: text.Hex(root.Address), BlockNumber: e.Block,
		Code:  Code{Exists: e.Trace.HasCode(), Size: root.Size, Codehash: optionalHash(root.Codehash), Family: optionalHash(e.Family)},
		Flags: flagsOf(flags), Mask: flags, InvalidPairs: flags.InvalidPairs(),
		Proxy: e.proxy(), Owner: e.owner().show(), Admin: e.Admin.show(),
		Source:   Source{s.Status, optional(s.Name), optional(s.URL), optional(s.Service), optionalAddress(s.Deployer), s.Asked, s.Note},
		Bytecode: Bytecode{e.Delegatecall, e.Selfdestruct, e.functions(), []string{}},
		Behavior: e.behavior(), Risk: e.risk(), Disclaimer: disclaimer,
	}
	if len(e.Trace.Path) > 0 && e.Trace.Path[0] == proxy.ViaEIP1167 {
		p.Code.MinimalProxyTarget = optionalAddress(e.Trace.Links[1].Address)
	}
	for _, selector := range e.selectors() {
		p.Bytecode.Selectors = append(p.Bytecode.Selectors, hexutil.Encode(selector[:]))
	}
	return p
}

func flagsOf(f uniswap.Flags) Flags {
	return Flags{
		f.Has(uniswap.BeforeInitialize), f.Has(uniswap.AfterInitialize),
		f.Has(uniswap.BeforeAddLiquidity), f.Has(uniswap.AfterAddLiquidity),
		f.Has(uniswap.BeforeRemoveLiquidity), f.Has(uniswap.AfterRemoveLiquidity),
		f.Has(uniswap.BeforeSwap), f.Has(uniswap.AfterSwap),
		f.Has(uniswap.BeforeDonate), f.Has(uniswap.AfterDonate),
		f.Has(uniswap.BeforeSwapReturnDelta), f.Has(uniswap.AfterSwapReturnDelta),
		f.Has(uniswap.AfterAddLiquidityReturnDelta), f.Has(uniswap.AfterRemoveLiquidityReturnDelta),
	}
}

func (e *evidence) proxy() Proxy {
	t := e.Trace
	return Proxy{
		EIP1967Implementation: optionalAddress(e.Slots[bytecode.SlotImplementation]),
		EIP1967Admin:          optionalAddress(e.Slots[bytecode.SlotAdmin]),
		EIP1967Beacon:         optionalAddress(e.Slots[bytecode.SlotBeacon]),
		EIP1822Implementation: optionalAddress(e.Slots[bytecode.SlotProxiable]),
		Kind:                  t.Kind(), Implementation: optionalAddress(t.Implementation),
		Upgradeable: t.Upgradeable, Unresolved: t.IsUnresolved(), Conflict: len(e.Conflicts) > 0,
		Contracts: delegates(t.Contracts()[1:]),
	}
}

func (c *controller) show() *Owner {
	if c == nil {
		return nil
	}
	return &Owner{c.Method, text.Hex(c.Address), c.Kind}
}

func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

func optionalAddress(a common.Address) *string {
	if a == (common.Address{}) {
		return nil
	}
	return new(text.Hex(a))
}

func optionalHash(h common.Hash) *string {
	if h == (common.Hash{}) {
		return nil
	}
	return new(h.Hex())
}
