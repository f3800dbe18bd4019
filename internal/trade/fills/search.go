package fills

import (
	"cmp"
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/ledger"
)

const (
	// One step of the search holds the whole life of calldata at ten blocks a second,
	// unless that would take more than a few pages of logs.
	maxWindow, windowPages = 20_000, 10
	// overlap is how many of the newest blocks are searched again, in case the node
	// lagged or they are reorganised. A trade stays open for graceSeconds past its
	// deadline for the same reason.
	overlap      = 100
	graceSeconds = 60
)

// Search finds the fills that nobody reported, by the token transfers of each
// wallet that holds calldata. It asks the chain nothing unless a trade is open.
func (k *Tracker) Search(ctx context.Context) error {
	open, err := k.Ledger.Trades(ctx, ledger.TradeFilter{Open: true})
	if err != nil || len(open) == 0 {
		return err
	}
	var head chain.Header
	if err := k.Client.Do(ctx, chain.HeaderAt(chain.Latest, &head)); err != nil {
		return err
	}
	for len(open) > 0 {
		slices.SortFunc(open, func(a, b ledger.Trade) int { return cmp.Compare(a.SearchedTo, b.SearchedTo) })
		from, end := open[0].SearchedTo+1, head
		window := min(maxWindow, max(2*overlap, windowPages*k.Client.Span(chain.Filter{Topics: [][]common.Hash{{topicTransfer}}})))
		if from+window < head.Number {
			if err := k.Client.Do(ctx, chain.HeaderAt(from+window, &end)); err != nil {
				return err
			}
		}
		due, _ := slices.BinarySearchFunc(open, end.Number, func(t ledger.Trade, block uint64) int { return cmp.Compare(t.SearchedTo, block) })
		if due == 0 {
			return nil
		}
		if err := k.searchRange(ctx, open[:due], from, end); err != nil || end.Number == head.Number {
			return err
		}
		open = slices.DeleteFunc(open, func(t ledger.Trade) bool { return !t.Open })
	}
	return nil
}

// searchRange moves the trades on to the block end, in place and in the ledger.
func (k *Tracker) searchRange(ctx context.Context, trades []ledger.Trade, from uint64, end chain.Header) error {
	logs, err := k.transfers(ctx, trades, from, end.Number)
	if err != nil {
		return err
	}
	for _, hash := range news(trades, logs, from, end.Number) {
		if _, _, err := k.Observe(ctx, hash); err != nil {
			return err
		}
	}
	for i := range trades {
		t := &trades[i]
		t.Open, t.SearchedTo = end.Time <= t.Deadline+graceSeconds, max(t.SearchedTo, end.Number-min(end.Number, overlap))
	}
	return k.Ledger.MarkSearched(ctx, trades)
}

// transfers reads one side of each trade: what the wallet paid, or if that was ETH,
// which leaves no log, what it received.
func (k *Tracker) transfers(ctx context.Context, trades []ledger.Trade, from, to uint64) (logs []chain.Log, err error) {
	paid := chain.Filter{Topics: [][]common.Hash{{topicTransfer}, nil}}
	received := chain.Filter{Topics: [][]common.Hash{{topicTransfer}, nil, nil}}
	for _, t := range trades {
		filter, token := &paid, t.In.Token
		if token == ether {
			filter, token = &received, t.Out.Token
		}
		wallets := &filter.Topics[len(filter.Topics)-1]
		filter.Addresses, *wallets = with(filter.Addresses, token), with(*wallets, topicOf(t.Wallet))
	}
	for _, filter := range []chain.Filter{paid, received} {
		for last := to; filter.Addresses != nil && last >= from; {
			page, err := k.Client.Logs(ctx, filter, from, last)
			if err != nil {
				return nil, err
			}
			logs, last = append(logs, page.Logs...), page.From-1
		}
	}
	slices.SortFunc(logs, func(a, b chain.Log) int { return cmp.Or(cmp.Compare(a.Block, b.Block), cmp.Compare(a.Index, b.Index)) })
	return logs, nil
}

// news lists the transactions on which the ledger and a range's logs disagree.
func news(trades []ledger.Trade, logs []chain.Log, from, to uint64) (hashes []common.Hash) {
	agreed := map[common.Hash]bool{}
	for _, t := range trades {
		for _, f := range t.Fills {
			agreed[f.TxHash] = slices.ContainsFunc(logs, func(l chain.Log) bool { return l.TxHash == f.TxHash && l.BlockHash == f.BlockHash })
			if f.Status == ledger.Pending || f.Status == ledger.Success && f.Block >= from && f.Block <= to && !agreed[f.TxHash] {
				hashes = with(hashes, f.TxHash)
			}
		}
	}
	for _, l := range logs {
		if !agreed[l.TxHash] {
			hashes = with(hashes, l.TxHash)
		}
	}
	return hashes
}

func with[T comparable](set []T, item T) []T {
	if slices.Contains(set, item) {
		return set
	}
	return append(set, item)
}
