package passport

import (
	"fmt"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/trust"
)

// Spans of chain time, in seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour

	// probeMemory is how long a probe counts, whether it passed or failed.
	probeMemory = 30 * day
)

// memoryStart is the time of the oldest probe that counts.
func memoryStart(head chain.Header) uint64 { return head.Time - min(head.Time, probeMemory) }

// history is what the remembered probes add up to. Its JSON is part of the stored evidence.
type history struct {
	// Latest is nil only if there has been no probe.
	Latest *trust.Probe `json:",omitempty"`
	// Measured is the latest conclusive probe of the present code.
	Measured *trust.Probe `json:",omitempty"`
	// Failed is the latest failure, Gap the one with the widest gap, and SellBlock
	// the latest with a blocked sell. They outlive a change of code.
	Failed, Gap, SellBlock *trust.Probe `json:",omitempty"`
	PeakTakeBps            *int         `json:",omitempty"`
}

// summarise takes probes newest first, and the fingerprint of the present code.
func summarise(probes []trust.Probe, code common.Hash) history {
	var h history
	latest := slices.IndexFunc(probes, func(p trust.Probe) bool { return p.Outcome != outcomeInconclusive })
	for n := len(probes) - 1; n >= 0; n-- {
		p := &probes[n]
		// A closed pool leaves an earlier pass standing. A failure that was a pool's own
		// is remembered by that pool, and counts here only until the hook is judged again.
		if h.Latest = p; p.Outcome == outcomeInconclusive || p.Outcome == outcomeFailed && !p.Shared && n != latest {
			continue
		}
		if p.Fingerprint == code {
			h.Measured = p
		}
		if p.TakeBps != nil && (h.PeakTakeBps == nil || *p.TakeBps > *h.PeakTakeBps) {
			h.PeakTakeBps = p.TakeBps
		}
		if p.Outcome == outcomeFailed {
			h.Failed = p
		}
		if p.GapBps != nil && *p.GapBps > 0 && (h.Gap == nil || *p.GapBps >= *h.Gap.GapBps) {
			h.Gap = p
		}
		if p.SellBlocked != nil && *p.SellBlocked {
			h.SellBlock = p
		}
	}
	return h
}

// whyUnmeasured is for a history without Measured.
func (h history) whyUnmeasured() string {
	if h.Latest == nil {
		return "no pool of this hook is known"
	}
	return h.Latest.Detail
}

// decide pins or unpins a hook whose code is unchanged, and reports whether its
// age is all that it waits for. since is a time by which its first pool existed, or 0.
func (r *record) decide(h history, since, trustAge uint64, head chain.Header) (waitsForAge bool) {
	was := r.status()
	if was == Changed || was == NoCode || r.pinned.Unread() != nil {
		return false
	}
	// An operator who accepts the code vouches for it in place of time.
	needsAge := trustAge > 0 && r.trust.Acceptances == 0 && !r.trust.EverTrusted
	switch {
	case h.Failed != nil && !h.Failed.Shared:
		r.setStatus(New, fmt.Sprintf("it failed a probe at block %d: %s", h.Failed.Block, h.Failed.Detail))
	case h.Failed != nil:
		r.setStatus(New, fmt.Sprintf("it failed a probe at block %d, which counts until %s: %s",
			h.Failed.Block, timestamp(h.Failed.Time+probeMemory), h.Failed.Detail))
	case h.Measured == nil:
		r.setStatus(New, "it has passed no probe: "+h.whyUnmeasured())
	case needsAge && since == 0:
		r.setStatus(New, "the age of its first pool is not known yet")
		waitsForAge = true
	case needsAge && since+trustAge > head.Time:
		r.setStatus(New, "its first pool is too young until "+timestamp(since+trustAge))
		waitsForAge = true
	default:
		r.setStatus(Match, "")
	}

	if now := r.status(); now == Match && was != Match {
		r.note(eventPinned, cleanSummary(h.Measured.Block), head)
	} else if now != Match && was == Match {
		r.note(eventUnpinned, r.trust.Reason, head)
	}
	return waitsForAge
}

func cleanSummary(block uint64) string { return fmt.Sprintf("no difference seen at block %d", block) }

func timestamp(unix uint64) string { return time.Unix(int64(unix), 0).UTC().Format(time.RFC3339) }
