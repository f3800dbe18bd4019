package trade

import (
	"context"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

// reads is what a trade asks of the chain besides its pools, at the quote's block.
type reads struct {
	pins   passport.Check
	funds  funds
	feeds  map[common.Address]feed
	stocks map[common.Address]stock
	trial  *passport.TokenTrial // nil: neither token needs one
	now    uint64               // by the chain's clock, in Unix seconds
}

// read travels beside the router's samples, so it adds no round trip. No failure
// cancels the rest, since a changed contract may be what explains it.
func (s *Service) read(ctx context.Context, t *priced, survey *routing.Survey) (r reads, err error) {
	var group errgroup.Group
	var (
		hooks []common.Address
		pools []uniswap.PoolKey
	)
	for _, pool := range survey.Hooked() {
		hooks, pools = appendNew(hooks, pool.Key.Hooks), append(pools, pool.Key)
	}
	group.Go(func() error { return survey.Sample(ctx) })
	group.Go(func() (err error) {
		r.pins, err = s.cfg.Inspector.Recheck(ctx, survey.Block(), hooks, pools...)
		return err
	})
	group.Go(func() error {
		var q questions
		feeds := s.askFeeds(&q, append(survey.Tokens(), ether, t.in.Address, t.out.Address))
		r.stocks, r.feeds = s.askStocks(&q, t.tokens, t.wallet), map[common.Address]feed{}
		if err := q.send(ctx, s.cfg.Client, survey.Block()); err != nil {
			return fmt.Errorf("read the price feeds and Stock Tokens: %w", err)
		}
		for token, replies := range feeds {
			r.feeds[token] = replies.feed(time.Unix(int64(survey.Time()), 0), t.tokens[token].IsStock)
		}
		return nil
	})
	group.Go(func() (err error) {
		r.trial, err = s.startTrial(ctx, t, survey.Block())
		return err
	})
	if r.now = survey.Time(); t.wallet != ether {
		group.Go(func() error {
			r.now = s.chainTime(ctx, survey.Time())
			return nil
		})
		group.Go(func() (err error) {
			r.funds, err = s.readFunds(ctx, survey.Block(), t.wallet, t.in.Address)
			return err
		})
	}
	err = group.Wait()
	return r, err
}

// chainTime is when the next block would be dated. A local chain mines only on
// demand, so its latest block may be hours old, and then its pending block tells.
// This machine's clock decides only whether to ask.
func (s *Service) chainTime(ctx context.Context, latest uint64) uint64 {
	if s.cfg.Profile.MaxBlockAgeSeconds > 0 || time.Since(time.Unix(int64(latest), 0)).Abs() < time.Minute {
		return latest
	}
	var pending struct{ Timestamp hexutil.Uint64 }
	call := &chain.Call{Method: "eth_getBlockByNumber", Params: []any{"pending", false}, Result: &pending}
	_ = s.cfg.Client.Do(ctx, call) // without it the deadline comes early, never late
	return max(latest, uint64(pending.Timestamp))
}
