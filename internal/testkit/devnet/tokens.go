package devnet

import (
	"cmp"
	"context"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/math"
)

// Token is a token on the chain, or the description of one for NewToken.
type Token struct {
	Address      common.Address // zero for ETH; for NewToken, zero picks a new address
	Symbol, Name string
	Decimals     uint8
	USD          float64 // the price at which its pools open; for NewToken, 0 means $1
	TaxBps       uint16  // burned from every transfer
	IsStock      bool    // a genuine Stock Token
}

var ether = Token{Symbol: "ETH", Name: "Ether", Decimals: 18, USD: 3000}

// Amount turns a number of whole tokens into the smallest unit, as written: 0.1 is exactly a tenth.
func (t Token) Amount(whole float64) *big.Int {
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(whole, 'f', -1, 64))
	scaled := new(big.Int).Mul(exact.Num(), math.BigPow(10, int64(t.Decimals)))
	return scaled.Quo(scaled, exact.Denom())
}

// Worth returns the amount that is worth this many dollars at the token's opening price.
func (t Token) Worth(usd float64) *big.Int { return t.Amount(usd / t.USD) }

// NewToken deploys an ERC-20, or a Stock Token. Nobody holds any until Mint.
func (c *Chain) NewToken(ctx context.Context, t Token) (Token, error) {
	if t.Address == (common.Address{}) {
		t.Address = c.freshAddress()
	}
	s := c.script(ctx)
	t = s.addToken(t)
	return t, s.commit()
}

func (s *script) addToken(t Token) Token {
	t.Name, t.USD = cmp.Or(t.Name, t.Symbol), cmp.Or(t.USD, 1)
	if t.IsStock {
		s.deploy(t.Address, s.artifact("BeaconProxy"), s.Profile.StockTokens.Beacon)
	} else {
		s.setCode(t.Address, s.artifact("Token").Runtime)
	}
	return s.initialize(t)
}

func (s *script) initialize(t Token) Token {
	s.call(t.Address, "initialize(string,string,uint8,uint16)", t.Name, t.Symbol, t.Decimals, t.TaxBps)
	return t
}

// deployHubTokens deploys WETH and USDG behind proxies, and the beacon of the Stock Tokens.
func (s *script) deployHubTokens() {
	behindProxy := func(contract string, t Token) Token {
		implementation := addressOf(t.Symbol + " implementation")
		s.setCode(implementation, s.artifact(contract).Runtime)
		s.deploy(t.Address, s.artifact("Proxy1967"), implementation)
		return s.initialize(t)
	}
	at := s.Profile.Contracts
	s.Tokens["ETH"] = ether
	s.Tokens["WETH"] = behindProxy("WrappedEther", Token{Address: at.WETH.Address, Symbol: "WETH", Name: "WETH", Decimals: 18, USD: ether.USD})
	s.Tokens["USDG"] = behindProxy("Token", Token{Address: at.USDG.Address, Symbol: "USDG", Name: "Global Dollar", Decimals: 6, USD: 1})
	s.setCode(stockImplementation, s.artifact("StockToken").Runtime)
	s.deploy(s.Profile.StockTokens.Beacon, s.artifact("StockBeacon"), stockImplementation)
}

var stockImplementation = addressOf("Stock Token implementation")

func (s *script) fundWallets() {
	for _, wallet := range s.Wallets {
		s.setBalance(wallet.Address, ether.Amount(10_000))
		for _, name := range slices.Sorted(maps.Keys(s.Tokens)) {
			if token := s.Tokens[name]; token != ether {
				s.mint(token.Address, wallet.Address, token.Worth(10e6))
			}
		}
	}
}

func (s *script) mint(token, to common.Address, amount *big.Int) {
	s.call(desks[0], "give(address,address,uint256)", token, to, amount)
}

// Mint gives an account more of a token, or of ETH.
func (c *Chain) Mint(ctx context.Context, token, to common.Address, amount *big.Int) error {
	s := c.script(ctx)
	s.mint(token, to, amount)
	return s.commit()
}

// Balance returns an account's balance of a token, or of ETH.
func (c *Chain) Balance(ctx context.Context, token, account common.Address) (*big.Int, error) {
	if token == ether.Address {
		return c.Eth.BalanceAt(ctx, account, nil)
	}
	out, err := c.Call(ctx, token, "balanceOf(address)", account)
	return new(big.Int).SetBytes(out), err
}

// Approve lets the Universal Router spend any amount of the account's token, through Permit2.
func (c *Chain) Approve(ctx context.Context, token, account common.Address) error {
	permit2, router := c.Profile.Contracts.Permit2.Address, c.Profile.Contracts.UniversalRouter.Address
	const forever = 1<<48 - 1
	maxUint160 := new(big.Int).Rsh(math.MaxBig256, 96)
	_, err := c.SendAll(ctx,
		Tx{From: account, To: token, Data: Calldata("approve(address,uint256)", permit2, math.MaxBig256)},
		Tx{From: account, To: permit2, Data: Calldata("approve(address,address,uint160,uint48)", token, router, maxUint160, int64(forever))})
	return err
}

// BlockAccount puts an account on the Stock Token issuer's blocklist, or takes it off.
func (c *Chain) BlockAccount(ctx context.Context, account common.Address, blocked bool) error {
	return c.Transact(ctx, c.Profile.StockTokens.Beacon, "setBlocked(address,bool)", account, blocked)
}

// PauseStocks stops or resumes all transfers of Stock Tokens.
func (c *Chain) PauseStocks(ctx context.Context, paused bool) error {
	return c.Transact(ctx, c.Profile.StockTokens.Beacon, "setPaused(bool)", paused)
}
