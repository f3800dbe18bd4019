package devnet

import (
	"context"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

// NewFeed deploys a stand-in for a Chainlink feed with so many decimals. It is in no profile.
func (c *Chain) NewFeed(ctx context.Context, decimals uint8) (common.Address, error) {
	s, feed := c.script(ctx), c.freshAddress()
	s.deploy(feed, s.artifact("PriceFeed"), int(decimals))
	return feed, s.commit()
}

// SetFeed gives a feed an answer that is so old by the chain's clock. Until then it reverts.
func (c *Chain) SetFeed(ctx context.Context, feed common.Address, answer *big.Int, age time.Duration) error {
	return c.Transact(ctx, feed, "set(int256,uint256)", answer, int64(age/time.Second))
}
