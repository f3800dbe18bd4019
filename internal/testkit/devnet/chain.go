package devnet

import (
	"context"
	"crypto/ecdsa"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/ethereum/go-ethereum/rpc"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/devnet/sourcify"
	"github.com/hookline/hookline/uniswap"
)

// Options say what a new chain holds. The zero value gives the default market with its history.
type Options struct {
	// Bare leaves out the market: there are only the contracts, ETH, WETH, USDG and the wallets.
	Bare bool
	// Zoo adds every kind of hook to the market, each with a pool of ETH and the token ZOO.
	Zoo bool
}

// Chain is a running local chain. Its methods are safe for concurrent use.
// Its fields describe what Start made, and nothing changes them later.
type Chain struct {
	URL     string
	Profile *chain.Profile // names only this chain and its Sourcify stand-in
	// Wallets each hold 10,000 ETH and $10M of every token in Tokens, and have approved nothing.
	Wallets []Wallet
	// Owner deployed everything, and is the owner or admin of whatever has one.
	Owner    Wallet
	Tokens   map[string]Token        // see market.go for the names
	Pools    map[string]uniswap.Pool // such as "ETH/USDG v4 500", or "ETH/USDG gas-price" for a hook's
	Hooks    map[string]Hook         // see zoo.go for the names
	Sourcify *sourcify.Server
	// Eth talks straight to the node, for a test's own checks. Unlike URL, it does not cap a call's gas.
	Eth *ethclient.Client

	node    *anvil
	front   *front
	rpc     *rpc.Client
	mining  sync.Mutex
	serial  atomic.Uint64 // makes addresses unique, even across a Revert
	closing sync.Once
}

// Wallet is an account whose key is public knowledge.
type Wallet struct {
	Address common.Address
	Key     *ecdsa.PrivateKey
}

// KeyHex returns the private key as 0x and 64 hex digits.
func (w Wallet) KeyHex() string { return fmt.Sprintf("0x%x", crypto.FromECDSA(w.Key)) }

const walletCount = 8

// Start runs a new chain until Close, or until this process ends. The context limits only the start.
func Start(ctx context.Context, opts Options) (*Chain, error) {
	if opts.Bare && opts.Zoo {
		return nil, errors.New("a bare chain cannot have the zoo, which trades in the market")
	}
	profile := chain.Robinhood()
	profile.PriceFeeds, profile.MaxBlockAgeSeconds = nil, 0 // no feeds here, and blocks come on demand
	now := time.Now()
	node, err := startAnvil(ctx, profile.ChainID, now.Add(-marketAge-time.Hour))
	if err != nil {
		return nil, fmt.Errorf("start the local chain: %w", err)
	}
	client, err := rpc.DialHTTP(node.url)
	if err != nil {
		node.stop()
		return nil, err
	}
	c := &Chain{
		Owner: newWallet("owner"), Eth: ethclient.NewClient(client), node: node, front: startFront(node.url), rpc: client,
		Tokens: map[string]Token{}, Pools: map[string]uniswap.Pool{}, Hooks: map[string]Hook{},
	}
	c.URL = c.front.URL
	for i := range walletCount {
		c.Wallets = append(c.Wallets, newWallet(fmt.Sprint("wallet ", i)))
	}
	c.Sourcify = sourcify.Start(profile.ChainID, c.resolveProxy)
	c.Profile = &chain.Profile{
		Name: "Local chain", ChainID: profile.ChainID, StartBlock: 1,
		RPCURLs: []string{c.URL}, SourcifyURL: c.Sourcify.URL,
		Contracts: profile.Contracts, StockTokens: profile.StockTokens,
	}
	if err := c.build(ctx, opts, now); err != nil {
		c.Close()
		return nil, fmt.Errorf("build the local chain: %w", err)
	}
	return c, nil
}

func (c *Chain) build(ctx context.Context, opts Options, now time.Time) error {
	s := c.script(ctx)
	s.rpc(nil, "anvil_setLoggingEnabled", false)
	s.deployProtocol()
	if !opts.Bare {
		s.buildMarket(opts.Zoo, now)
	}
	s.fundWallets()
	s.at(time.Now())
	return s.commit()
}

// Close stops the node and the Sourcify stand-in. It may be called more than once.
func (c *Chain) Close() {
	c.closing.Do(func() {
		c.Sourcify.Close()
		c.front.stop()
		c.rpc.Close()
		c.node.stop()
	})
}

// WriteProfile writes the file that --chain reads.
func (c *Chain) WriteProfile(path string) error {
	data, err := json.MarshalIndent(c.Profile, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(data, '\n'), 0o644)
}

func newWallet(name string) Wallet {
	key := crypto.ToECDSAUnsafe(crypto.Keccak256([]byte("hookline devnet " + name)))
	return Wallet{crypto.PubkeyToAddress(key.PublicKey), key}
}

// addressOf gives each fixture the same address on every start.
func addressOf(name string) common.Address {
	return common.BytesToAddress(crypto.Keccak256([]byte("hookline devnet " + name)))
}

func (c *Chain) freshAddress() common.Address {
	return addressOf(fmt.Sprint("fresh ", c.serial.Add(1)))
}
