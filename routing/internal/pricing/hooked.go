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

// sampled reads a market from round trips through a hook. Its depth is the largest purchase
// that could be sold again within the band. Its price lies midway between bid and ask, where
// fees cancel, or is the pool's own if the hook trades around that.
func sampled(h snapshot.Hop, p *snapshot.Probe) (m market) {
	if p == nil {
		return m
	}
	const precise = 1e4
	settled := false
	for pair := range slices.Chunk(p.Fills, 2) {
		buy, sell := pair[0], pair[1]
		if !buy.OK() || !sell.OK() {
			continue
		}
		ask := snapshot.Float(buy.Given) / snapshot.Float(buy.Sought)
		bid := snapshot.Float(sell.Sought) / snapshot.Float(sell.Given)
		if ask > bid*band*band || bid > ask*band {
			continue
		}
		m.depth = min(snapshot.Float(buy.Given), snapshot.Float(sell.Given)*ask)
		if settled {
			continue
		}
		m.price, settled = math.Sqrt(bid*ask), snapshot.Float(buy.Sought) >= precise
		if spot := curve.Spot(&h.State, h.ZeroForOne); !h.State.Liquidity.IsZero() && bid <= spot && spot <= ask {
			m.price = spot
		}
	}
	return m
}
