package pricing

import (
	"cmp"
	"math"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/curve"
	"github.com/hookline/hookline/routing/internal/snapshot"
)

const (
	// probeUSD is the largest purchase with which a hooked pool can prove its depth.
	probeUSD       = 2048
	probesPerToken = 4
	maxLeads       = 3
)

var probeShares = []float64{1.0 / 1024, 1.0 / 32, 1}

// Probes returns the samples needed to price tokens that have no solid price without hooks,
// and the tokens on their way to USDG. Prices reads their answers.
func (b *Book) Probes(tokens []common.Address) (probes []*snapshot.Probe) {
	known := b.Prices()
	hops := slices.DeleteFunc(slices.Clone(b.hops), func(h snapshot.Hop) bool { return h.Barred != "" })
	slices.SortStableFunc(hops, func(a, b snapshot.Hop) int { return cmp.Compare(a.Rank, b.Rank) })

	seen := map[common.Address]bool{}
	for range maxHops {
		var next []common.Address
		for _, token := range tokens {
			if seen[token] || known[token].solid() {
				continue
			}
			seen[token] = true
			room := probesPerToken
			for _, h := range hops {
				if h.In() != token {
					continue
				}
				next = append(next, h.Out())
				if !h.Opaque() || room == 0 {
					continue
				}
				if p := probe(h, hops, known); p != nil {
					b.probes[h], probes, room = p, append(probes, p), room-1
				}
			}
		}
		tokens = next
	}
	return probes
}

// probe buys the token that a hop sells, and sells it back. If the token to pay with has no
// price yet, the chain sizes the purchase by first buying that one with a token that has.
func probe(h snapshot.Hop, hops []snapshot.Hop, known map[common.Address]Price) *snapshot.Probe {
	p := &snapshot.Probe{Hop: h.Reverse(), AndBack: true, Shares: probeShares}
	if base, priced := known[h.Out()]; priced {
		p.Whole = probeUSD / base.USD
		return p
	}
	var leads, longer [][]snapshot.Hop
	for _, last := range hops {
		if last.Out() != h.Out() || last.In() == h.In() {
			continue
		}
		leads = append(leads, []snapshot.Hop{last})
		for _, first := range hops {
			if first.Out() == last.In() {
				longer = append(longer, []snapshot.Hop{first, last})
			}
		}
	}
	for _, lead := range append(leads, longer...) {
		start, priced := known[lead[0].In()]
		if priced && len(p.Leads) < maxLeads && (p.Leads == nil || lead[0].In() == p.Leads[0][0].In()) {
			p.Amount, p.Leads = probeUSD/start.USD, append(p.Leads, lead)
		}
	}
	if p.Leads == nil {
		return nil
	}
	return p
}

// sampled reads a market from round trips through a hook. The tightest shows the fees, and the
// depth is the largest purchase that could be sold again within the band of that. The price lies
// midway between bid and ask, where fees cancel, or is the pool's own if the hook trades around that.
func sampled(h snapshot.Hop, p *snapshot.Probe) (m market) {
	if p == nil {
		return m
	}
	type roundTrip struct{ bid, ask, size, units float64 }
	var trips []roundTrip
	for pair := range slices.Chunk(p.Fills, 2) {
		if buy, sell := pair[0], pair[1]; buy.OK() && sell.OK() {
			paid, bought := buy.Amounts(false)
			sold, got := sell.Amounts(false)
			if t := (roundTrip{got / sold, paid / bought, paid, bought}); t.bid <= t.ask*band {
				trips, m.kept = append(trips, t), max(m.kept, min(math.Sqrt(t.bid/t.ask), 1))
			}
		}
	}
	if m.kept <= baitKept {
		return market{}
	}
	const precise = 1e4
	spot, found, deep := curve.Spot(&h.State, h.ZeroForOne), false, 0
	for _, t := range trips {
		if math.Sqrt(t.bid/t.ask)*band < m.kept {
			continue
		}
		if m.depth, deep = t.size*m.kept, deep+1; found {
			continue
		}
		m.price, found = math.Sqrt(t.bid*t.ask), t.units >= precise
		if !h.State.Liquidity.IsZero() && t.bid <= spot && spot <= t.ask {
			m.price = spot
		}
	}
	// A hook that has followed its pool at every size is taken to do so at larger ones.
	if m.price == spot && deep == len(probeShares) {
		m.depth = max(m.depth, fromState(h).depth*m.kept)
	}
	return m
}
