package passport

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
)

const (
	// The indexer keeps passports of the busiestTokens, and renews each after
	// tokenRenewal. One older than tokenLife is built again for whoever asks.
	busiestTokens = 100
	tokenRenewal  = uint64(15 * time.Minute / time.Second)
	tokenLife     = uint64(20 * time.Minute / time.Second)
	// tokenBatch is how many tokens share their requests.
	tokenBatch = 25
	// tokenShare is the most of a rate limit that the indexer spends on them.
	tokenShare = 0.1
)

// StoredTokenPassport returns the passport that the indexer last wrote, or nil.
func StoredTokenPassport(ctx context.Context, s *store.Store, token common.Address) (p *TokenPassport, err error) {
	document, err := trust.In(s).TokenPassport(ctx, token)
	if document == nil || err != nil {
		return nil, err
	}
	if err := json.Unmarshal(document, &p); err != nil {
		return nil, fmt.Errorf("read the passport of %s: %w", text.Hex(token), err)
	}
	return p, nil
}

// Passport returns the index's passport of a token if that is recent, and otherwise builds one.
func (ts *Tokens) Passport(ctx context.Context, token common.Address) (*TokenPassport, error) {
	if token == (common.Address{}) {
		return nil, fmt.Errorf("ETH is %w: it is the chain's own coin, and can always be sold", ErrNotAToken)
	}
	state, err := ts.inspector.machine.At(ctx, chain.Latest)
	if err != nil {
		return nil, err
	}
	built, _ := ts.passports.Get(token)
	if built != nil && built.BlockNumber == state.Header().Number && built.Sellable != nil {
		return built, nil
	}
	return ts.passportAt(ctx, state, token)
}

// Passport is [Tokens.Passport] at the trial's block. It also takes a recent one that this process built.
func (t *TokenTrial) Passport(ctx context.Context, token common.Address) (*TokenPassport, error) {
	if built, _ := t.tokens.passports.Get(token); built.holdsAt(t.state.Header()) {
		return built, nil
	}
	return t.tokens.passportAt(ctx, t.state, token)
}

// holdsAt is false for a token that could not be tested, since a launch may have opened in the meantime.
func (p *TokenPassport) holdsAt(head chain.Header) bool {
	return p != nil && p.Sellable != nil && head.Time < p.BlockTime+tokenLife
}

func (ts *Tokens) passportAt(ctx context.Context, state *evm.State, token common.Address) (*TokenPassport, error) {
	p, err := StoredTokenPassport(ctx, ts.inspector.store.Store, token)
	if err != nil || p.holdsAt(state.Header()) {
		return p, err
	}
	found, err := ts.inspect(ctx, state, token)
	if err != nil {
		return nil, err
	}
	if e := found[0]; !e.IsToken {
		return nil, fmt.Errorf("%s is %w: %s", text.Hex(token), ErrNotAToken, e.Problem)
	}
	p = found[0].passport(ts.inspector.profile, time.Now())
	ts.passports.Add(token, p)
	return p, nil
}

// RunDue writes the passports of some of the busiest tokens, and reports whether more may be due.
func (ts *Tokens) RunDue(ctx context.Context) (more bool, err error) {
	ctx = chain.WithJob(ctx, chain.Job{Name: "token passports", Share: tokenShare})
	i := ts.inspector
	due, indexed, err := i.store.TokensDue(ctx, busiestTokens, tokenRenewal, tokenBatch)
	if len(due) == 0 || err != nil {
		return false, err
	}
	state, err := ts.paced.At(ctx, chain.Latest)
	if err != nil || state.Header().Number < indexed { // an endpoint that trails may not have the tokens yet
		return false, err
	}
	found, err := ts.inspect(ctx, state, due...)
	if err != nil {
		return false, err
	}
	documents := map[common.Address]json.RawMessage{}
	for _, e := range found {
		if documents[e.Address], err = json.Marshal(e.passport(i.profile, time.Now())); err != nil {
			return false, err
		}
	}
	return len(due) == tokenBatch, i.store.SaveTokenPassports(ctx, state.Header().Time, documents)
}
