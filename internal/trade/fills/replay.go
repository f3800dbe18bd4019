package fills

import (
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	audited "github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/passport/audit"
)

// replay puts what the router really paid and got in place of the hooked pools' logged
// amounts. That shows the ETH of a fill where the wallet's balance cannot: it is a smart
// wallet, or did more in the block. It is nil unless the transaction can be run again.
func (k *Tracker) replay(ctx context.Context, hash common.Hash, swaps []swap) []swap {
	run, err := audit.New(k.Client, k.Profile).Transaction(ctx, hash)
	if err != nil {
		return nil
	}
	for i, s := range swaps {
		if s.Hook == (common.Address{}) {
			continue
		}
		n := slices.IndexFunc(run, func(f audited.Fill) bool {
			return f.PoolID == s.Pool && f.Sender == k.Profile.Contracts.UniversalRouter.Address
		})
		if n < 0 || run[n].Trade == nil {
			return nil
		}
		swaps[i].in, swaps[i].out = run[n].Trade.In, run[n].Trade.Out
		run = slices.Delete(run, n, n+1)
	}
	return swaps
}
