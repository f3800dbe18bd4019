package signer

import (
	"context"
	"fmt"
	"maps"
	"math/big"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/internal/tools"
)

// The codes of the trader's own failures. The last three are about a transaction
// that has left, and come with its hash.
const (
	codeIneligible = "not_eligible"
	codeNoPreview  = "preview_required"
	codePriceMoved = "price_moved"
	codeWouldFail  = "would_fail"
	codePending    = "pending"
	codeRejected   = "rejected"
	codeReverted   = "reverted"
)

// previewLife is how long a preview can be confirmed.
const previewLife = 2 * time.Minute

func (c Config) checkEligibility(bought erc20.Token) error {
	if !bought.IsStock || c.Eligible {
		return nil
	}
	return tools.Errorf(codeIneligible, "%s is a Stock Token, a security that may not be offered to US persons and is limited in "+
		"Canada, the UK and Switzerland. It can be bought only if the operator affirms eligibility with %s=1", bought.Symbol, envEligibility)
}

// block puts a gate's refusal in the audit log, beside the policy's, and returns it.
func (t *Trader) block(ctx context.Context, kind ledger.Kind, request, gate string, refusal error) error {
	entry := ledger.Entry{Kind: kind, Policy: t.market.Policy.Name, Wallet: t.Address().Hex(), Summary: request}
	// The refusal stands even if the ledger cannot be written, and then every trade says so.
	_ = t.market.Ledger.Log(ctx, entry, ledger.Refused, []policy.Rule{policy.Verdict(gate, false, refusal.Error())})
	return refusal
}

// checkPause comes before the wallet's turn, which may send a dropped transaction again.
func (t *Trader) checkPause(ctx context.Context, kind ledger.Kind, request string) error {
	rules := t.market.Ledger.Usage(ctx, kind, 0).PauseRules()
	if rules == nil {
		return nil
	}
	return t.block(ctx, kind, request, policy.RulePaused, policy.Refuse(rules))
}

// caps are the limits of this process. Spends are added only during the
// wallet's turn, so no other call comes between a check and its spend.
type caps struct {
	perCall, session policy.USD
	micros           atomic.Int64
}

func (c *caps) spent() policy.USD { return policy.USD(c.micros.Load()) }

func (c *caps) spend(size policy.USD) { c.micros.Add(int64(size)) }

// rules joins the policy's rules, so that one refusal lists all that is wrong.
func (c *caps) rules(size policy.USD) []policy.Rule {
	left := c.session - c.spent()
	return []policy.Rule{
		policy.Verdict("Per-call cap", size <= c.perCall, fmt.Sprintf("%s against a cap of %s (%s)", size, c.perCall, envPerCall)),
		policy.Verdict("Session cap", size <= left, fmt.Sprintf("%s against the %s left of %s (%s)", size, left, c.session, envSession)),
	}
}

func (c *caps) view() Caps {
	return Caps{PerCallUSD: c.perCall.Float(), SessionRemainingUSD: (c.session - c.spent()).Float()}
}

// previews holds what may be confirmed, by request.
type previews struct {
	mu   sync.Mutex
	open map[string]preview
}

type preview struct {
	at      time.Time
	minimum *big.Int // nil for a transfer
}

// expired asks both clocks: the monotonic one stops while a laptop sleeps, and
// the wall clock can be set back.
func (p preview) expired() bool {
	return time.Since(p.at) > previewLife || time.Since(p.at.Round(0)) > previewLife
}

// add replaces any earlier preview of the same request.
func (p *previews) add(request string, minimum *big.Int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open == nil {
		p.open = map[string]preview{}
	}
	maps.DeleteFunc(p.open, func(_ string, old preview) bool { return old.expired() })
	p.open[request] = preview{time.Now(), minimum}
}

// take uses a preview up, whatever becomes of the call.
func (p *previews) take(request string) (minimum *big.Int, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	found, ok := p.open[request]
	delete(p.open, request)
	return found.minimum, ok && !found.expired()
}
