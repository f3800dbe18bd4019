package passport

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/lru"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/passport/internal/inbox"
	"github.com/hookline/hookline/passport/internal/source"
	"github.com/hookline/hookline/store"
)

const defaultTrustAge = 24 * time.Hour

// Options adjust an Inspector. The zero value gives the defaults.
type Options struct {
	// TrustAge is how old a hook's first pool must be, in chain time, before
	// the hook is pinned. Zero means 24 hours; a negative age means no wait.
	TrustAge time.Duration
	// BlockscoutKey is the API key for the profile's Blockscout, if it has one.
	BlockscoutKey string
	// Logger receives code changes and failed probes. Nil discards them.
	Logger *slog.Logger
}

// Inspector pins code and writes passports. It is safe for concurrent use.
// Only its jobs, Review.Accept and ImportHooklist write to the store.
type Inspector struct {
	client  *chain.Client
	machine *evm.Machine
	profile *chain.Profile
	store   trust.Index
	sources *source.Finder
	log     *slog.Logger
	// trustAge is in seconds.
	trustAge  uint64
	contracts []subject

	inbox  inbox.Inbox
	memory memory
	live   *lru.Cache[inbox.Key, livePool]

	// The rest is for an indexer's jobs, which run beside each other but never beside themselves.
	clock   clock
	jobsMu  sync.Mutex
	resumed bool                    // guarded by jobsMu
	claimed map[common.Address]bool // likewise: the hooks being inspected
	// contractsDue and tokensDue are when CheckPins next compares the profile's
	// contracts, and traces its tokens.
	contractsDue, tokensDue uint64
	// LookUpSources pauses after failures in a row.
	sourceFailures     int
	sourcesPausedUntil uint64
}

// subject is an address to pin. A hook has no name and no expectations.
type subject struct {
	name string
	chain.Contract
}

// isToken is true for the profile's tokens, whose pins are traced by calling them.
func (s subject) isToken() bool { return s.name == "usdg" || s.name == "weth" }

func hookSubject(address common.Address) subject {
	return subject{Contract: chain.Contract{Address: address}}
}

// NewInspector does no I/O.
func NewInspector(c *chain.Client, p *chain.Profile, s *store.Store, opts Options) *Inspector {
	i := &Inspector{
		client: c, machine: evm.NewMachine(c), profile: p, store: trust.In(s), inbox: inbox.Beside(s.Path()),
		live:     lru.NewCache[inbox.Key, livePool](maxLive),
		claimed:  map[common.Address]bool{},
		sources:  source.NewFinder(p, opts.BlockscoutKey),
		log:      cmp.Or(opts.Logger, slog.New(slog.DiscardHandler)),
		trustAge: uint64(max(cmp.Or(opts.TrustAge, defaultTrustAge), 0) / time.Second),
	}
	for name, contract := range p.Contracts.All() {
		if contract.Address != (common.Address{}) {
			i.contracts = append(i.contracts, subject{name, contract})
		}
	}
	if beacon := p.StockTokens.Beacon; beacon != (common.Address{}) {
		i.contracts = append(i.contracts, subject{StockTokenBeacon, chain.Contract{Address: beacon}})
	}
	return i
}

// subject returns the profile's contract at an address, or else a hook. Anyone
// can create a pool that names one of those contracts as its hook.
func (i *Inspector) subject(address common.Address) subject {
	for _, contract := range i.contracts {
		if contract.Address == address {
			return contract
		}
	}
	return hookSubject(address)
}

func (i *Inspector) header(ctx context.Context, block uint64) (chain.Header, error) {
	var head chain.Header
	if err := i.client.Do(ctx, chain.HeaderAt(block, &head)); err != nil {
		return head, fmt.Errorf("read the chain's head: %w", err)
	}
	return head, nil
}
