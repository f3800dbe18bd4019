package passport

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/passport/internal/probe"
	"github.com/hookline/hookline/passport/internal/proxy"
)

const (
	// A pool that is closed, restricted or changing its fee is probed again after
	// firstRetry, and then after four times as long each time.
	firstRetry = minute
	maxRetries = 5
	// openingLag is the longest that a probe waits after the time at which a pool said it would open.
	openingLag = 5 * minute
	// verdictLife is how long a verdict serves trades without a new probe.
	verdictLife = 2 * day
)

// poolRecord is a pool's stored verdict and the evidence for it. Its methods do no I/O.
type poolRecord struct {
	row trust.PoolVerdict

	// Probed and Detail are the latest probe's. Probed is empty before the first.
	Probed  Verdict `json:"probed,omitempty"`
	Detail  string  `json:"detail,omitempty"`
	Retries int     `json:"retries,omitempty"`
	// Closed is true if the pool took no swap at all in one direction.
	Closed bool `json:"closed,omitempty"`
	// LeastTakeBps is set where the take differs by size, direction or trader. The index's earnings read it.
	LeastTakeBps *int `json:"leastTakeBps,omitempty"`
	// Cheat is the latest one that a probe caught in 30 days, and Fill the latest that an audit did.
	Cheat *caught `json:"cheat,omitempty"`
	Fill  *caught `json:"fill,omitempty"`

	// Own pins the code that prices this pool alone, and Changed says how that has changed.
	Own     proxy.Callees `json:"own,omitempty"`
	Changed string        `json:"changed,omitempty"`
	// Shared lists the hook's callees that the pool ran, and Empty the slots and addresses that it read as zero.
	Shared []common.Address `json:"shared,omitempty"`
	Empty  []proxy.Pointer  `json:"empty,omitempty"`
}

// caught is a cheat, and when it was seen.
type caught struct {
	Block, Time uint64
	Detail      string
	GapBps      int
	SellBlocked bool
	Cheats      []Cheat
}

func decodePool(row trust.PoolVerdict) (*poolRecord, error) {
	p := &poolRecord{row: row}
	if len(row.Evidence) > 0 && json.Unmarshal(row.Evidence, p) != nil {
		return nil, fmt.Errorf("the index's verdict on pool %s is damaged", row.Pool.Hex())
	}
	return p, nil
}

// poolRecords has a record for each pool, empty for one that was never judged.
func (i *Inspector) poolRecords(ctx context.Context, pools ...common.Hash) (map[common.Hash]*poolRecord, error) {
	records := make(map[common.Hash]*poolRecord, len(pools))
	if len(pools) == 0 {
		return records, nil
	}
	rows, err := i.store.PoolVerdicts(ctx, pools...)
	if err != nil {
		return nil, err
	}
	for _, id := range pools {
		row := rows[id]
		row.Pool = id
		if records[id], err = decodePool(row); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// verdict weighs the evidence: a remembered cheat, then changed code, then the latest probe.
func (p *poolRecord) verdict() (Verdict, string) {
	switch c := p.offence(); {
	case p.Cheat != nil && p.Probed == Cheats && p.Fill == nil:
		return Cheats, p.Cheat.Detail
	case c != nil:
		return Cheats, fmt.Sprintf("%s (seen at block %d, and it counts until %s)", c.Detail, c.Block, timestamp(c.Time+probeMemory))
	case p.Changed != "":
		return Unknown, "the code that prices this pool has changed: " + p.Changed + "; " + hookSubject(p.row.Hook).acceptCure()
	case p.Probed == "":
		return Unknown, "it has not been probed yet"
	}
	return p.Probed, p.Detail
}

// offence is the evidence against a pool that cheats, or nil.
func (p *poolRecord) offence() *caught { return cmp.Or(p.Fill, p.Cheat) }

func (p *poolRecord) tradable() bool {
	verdict, _ := p.verdict()
	return PoolStanding{Verdict: verdict}.Tradable()
}

// encode brings the row up to date with the evidence.
func (p *poolRecord) encode() (row trust.PoolVerdict, err error) {
	verdict, detail := p.verdict()
	row = p.row
	row.Verdict, row.Detail = string(verdict), detail
	row.Evidence, err = json.Marshal(p)
	return row, err
}

// takeProbe replaces the last probe's result.
func (p *poolRecord) takeProbe(found probe.Pool, head chain.Header) {
	p.row.Hook, p.row.Block, p.row.Time, p.row.Age = found.Key.Hooks, head.Number, head.Time, 0
	p.Probed, p.Detail = Verdict(found.Verdict), found.Detail
	p.row.TakeBps, p.row.LPFeeBps = charged(found, found.Take), charged(found, found.LPFee)
	p.LeastTakeBps = nil
	if take := found.Take; take != nil && take.Min < take.Now && take.Later == take.Now {
		p.LeastTakeBps = &take.Min
	}
	p.Closed = false
	for _, limit := range found.Limits {
		p.Closed = p.Closed || limit.OpensAt > head.Time || limit.NoExactInput && limit.NoExactOutput
	}
	if p.Probed == Cheats {
		p.Cheat = catch(found, head)
	} else if p.Cheat != nil && p.Cheat.Time < memoryStart(head) {
		p.Cheat = nil
	}
}

// charged is what a swap pays at present, or in a pool that cheats the most that it may.
func charged(found probe.Pool, fee *probe.Range) *int {
	switch {
	case fee == nil:
		return nil
	case found.Verdict == probe.Cheats:
		return new(max(fee.Now, fee.Max))
	}
	return &fee.Now
}

func catch(found probe.Pool, head chain.Header) *caught {
	c := &caught{Block: head.Number, Time: head.Time, Detail: found.Detail, GapBps: orZero(found.GapBps), SellBlocked: orZero(found.SellBlocked)}
	for _, cause := range found.Causes {
		if cause.Effect == probe.ClosesSells {
			c.SellBlocked = true
		} else if orZero(found.GapBps) == 0 {
			c.GapBps = max(c.GapBps, cause.SizeBps)
		}
		c.Cheats = append(c.Cheats, Cheat{cause.Input, string(cause.Effect), cause.OneIn, cause.SizeBps, cause.Confirmed, cause.Detail})
	}
	if !c.SellBlocked {
		c.GapBps = max(c.GapBps, 1)
	}
	return c
}

// schedule sets the next probe and the next check. Nobody waits for a dead pool
// that is old, so only a lively one is probed again after an unknown.
func (p *poolRecord) schedule(changesAt uint64, lively bool, now uint64) {
	wait := uint64(firstRetry) << (2 * min(p.Retries, maxRetries))
	retry := p.Probed == Restricted || changesAt > 0 || p.Probed == Unknown && (lively || p.Retries > 0)
	switch {
	case !retry:
		p.row.Due, p.Retries = 0, 0
	case p.Retries >= maxRetries && changesAt == 0:
		p.row.Due = 0
	default:
		// A fee that is always about to move must not be followed step by step.
		soonest := wait / 4
		if p.Closed {
			soonest = min(soonest, openingLag)
		}
		p.row.Due = max(min(now+wait, cmp.Or(changesAt, now+wait)), now+soonest)
		p.Retries++
	}
	p.row.CheckDue = p.nextCheck(now)
}

// nextCheck is never for a verdict so old that a trade would probe the pool anyway.
func (p *poolRecord) nextCheck(now uint64) uint64 {
	switch {
	case len(p.Own) == 0 || p.Changed != "" || p.row.Age > verdictLife:
		return 0
	case p.row.Trading:
		return nextTick(now)
	}
	return now + idleCheck
}

// standing is Pending where a probe at the present block may well tell more.
func (p *poolRecord) standing() PoolStanding {
	s := PoolStanding{Block: p.row.Block, TakeBps: p.row.TakeBps, LPFeeBps: p.row.LPFeeBps}
	s.Verdict, s.Reason = p.verdict()
	switch {
	case s.Verdict == Cheats:
		s.Pending = p.Fill == nil && int64(p.row.Time-p.Cheat.Time)+p.row.Age > probeMemory
	case p.Changed != "":
	case p.row.Age > verdictLife:
		s = PoolStanding{Verdict: Unknown, Reason: fmt.Sprintf("it was last probed at block %d", p.row.Block), Pending: true}
	case s.Verdict == Clean:
		s.Reason = ""
	default:
		s.Pending = s.Verdict == Unknown || p.Closed
	}
	return s
}
