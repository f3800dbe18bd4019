package indexer

import (
	"context"
	"math"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/index/ingest"
)

var (
	latestRoundData = crypto.Keccak256([]byte("latestRoundData()"))[:4]
	decimals        = crypto.Keccak256([]byte("decimals()"))[:4]
)

// readFeeds asks the profile's price feeds, which bound the prices that trades set.
func (x *Indexer) readFeeds(ctx context.Context) (bool, error) {
	var tokens []common.Address
	var reads []evm.Read
	for token, feed := range x.profile.PriceFeeds {
		if token == x.profile.Contracts.WETH.Address {
			token = common.Address{} // the index prices the two as ETH
		}
		tokens, reads = append(tokens, token), append(reads, evm.Read{To: feed, Data: latestRoundData}, evm.Read{To: feed, Data: decimals})
	}
	if len(reads) == 0 {
		return false, nil
	}
	on := x.current.Load()
	var replies []evm.Reply
	_, err := x.atHead(ctx, func(block uint64) (err error) {
		replies, _, err = evm.ReadAll(ctx, x.background, block, reads)
		return err
	})
	if err != nil {
		return false, err
	}
	var answers []ingest.FeedPrice
	for i, token := range tokens {
		round, places := replies[2*i], replies[2*i+1].Uint()
		if !round.OK || len(round.Data) < 5*32 || round.Data[32] >= 0x80 || places == nil || places.BitLen() > 6 {
			continue
		}
		if answer, _ := new(big.Int).SetBytes(round.Data[32:64]).Float64(); answer > 0 {
			updatedAt := new(big.Int).SetBytes(round.Data[96:128]).Uint64()
			answers = append(answers, ingest.FeedPrice{Token: token, USD: answer / math.Pow10(int(places.Int64())), UpdatedAt: updatedAt})
		}
	}
	return false, x.write(on, func() error { return x.store.SaveFeedPrices(ctx, answers) })
}
