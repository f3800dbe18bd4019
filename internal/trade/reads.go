package trade

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
)

// reads is what a trade asks of the chain besides its pools, at the quote's block.
type reads struct {
	pins  passport.Check
	funds funds
}

// read travels beside the router's samples, so it adds no round trip. No failure
// cancels the rest, since a changed contract may be what explains it.
func (s *Service) read(ctx context.Context, t *priced, survey *routing.Survey) (r reads, err error) {
	var group errgroup.Group
	var hooks []common.Address
	for _, pool := range survey.Hooked() {
		hooks = appendNew(hooks, pool.Key.Hooks)
	}
	group.Go(func() error { return survey.Sample(ctx) })
	group.Go(func() (err error) {
		r.pins, err = s.cfg.Inspector.Recheck(ctx, survey.Block(), hooks)
		return err
	})
	if t.wallet != ether {
		group.Go(func() (err error) {
			r.funds, err = s.readFunds(ctx, survey.Block(), t.wallet, t.in.Address)
			return err
		})
	}
	err = group.Wait()
	return r, err
}
