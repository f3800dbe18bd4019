package trade

import (
	"cmp"
	"fmt"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/token/erc20"
)

// Order asks for a swap. Its JSON is the arguments of quote and build_swap.
type Order struct {
	TokenIn     string `json:"tokenIn" jsonschema:"The token to sell: ETH or a 0x address. Symbols are not accepted."`
	TokenOut    string `json:"tokenOut" jsonschema:"The token to buy: ETH or a 0x address."`
	Amount      string `json:"amount,omitempty" jsonschema:"How much to sell, as a decimal string in whole tokens, such as 0.05. Give this or amountOut."`
	AmountOut   string `json:"amountOut,omitempty" jsonschema:"How much to receive exactly, as a decimal string in whole tokens, in place of amount."`
	SlippageBps *int   `json:"slippageBps,omitempty" jsonschema:"How far the price may move before the swap reverts, in basis points from 1 to 300. Defaults to the policy's ceiling."`
	From        string `json:"from,omitempty" jsonschema:"The wallet, if known. The quote then also checks its balance and that it may trade these tokens."`

	// MinOut is a floor under the minimum output, in the token's base units.
	MinOut *big.Int `json:"-"`
	// HideCaps leaves the dollar caps and the ledger out of a quote, verdicts included.
	HideCaps bool `json:"-"`
	// NoStockVia, if set, keeps Stock Tokens out of the middle of the route, and says why.
	NoStockVia string `json:"-"`
	// Limit returns the caller's own rules on the size. They are logged with the
	// policy's, and refuse as those do. It is not asked about an unpriced trade,
	// which is refused anyway.
	Limit func(size policy.USD) []policy.Rule `json:"-"`
}

func (o Order) exactOutput() bool { return o.AmountOut != "" }

// amount is the one amount that the order names.
func (o Order) amount() string { return strings.TrimSpace(o.Amount + o.AmountOut) }

// parse starts a trade with all that can be read from its order without the chain.
func (s *Service) parse(o Order, withWallet bool) (t *priced, err error) {
	t = &priced{Order: o, policy: s.cfg.Policy.Current()}
	if t.in.Address, err = parseToken("tokenIn", o.TokenIn); err != nil {
		return nil, err
	}
	if t.out.Address, err = parseToken("tokenOut", o.TokenOut); err != nil {
		return nil, err
	}
	if t.in.Address == t.out.Address {
		return nil, invalid("tokenIn and tokenOut are the same token")
	}
	if (o.Amount == "") == (o.AmountOut == "") {
		return nil, invalid("give either amount, to sell exactly that much, or amountOut, to receive exactly that much")
	}
	// With as many decimals as it shows, only its form can be at fault.
	_, fraction, _ := strings.Cut(o.amount(), ".")
	if _, err := parseAmount(o.amount(), uint8(min(len(strings.TrimRight(fraction, "0")), 255))); err != nil {
		return nil, err
	}
	t.SlippageBps = cmp.Or(o.SlippageBps, new(t.policy.MaxSlippageBps))
	if bps := *t.SlippageBps; bps < 1 || bps > policy.SlippageLimitBps {
		return nil, invalid("slippageBps must be from 1 to %d, not %d", policy.SlippageLimitBps, bps)
	}
	if withWallet {
		t.wallet, err = s.parseWallet("from", o.From)
	}
	return t, err
}

func (s *Service) parseWallet(field, written string) (common.Address, error) {
	address, err := text.Address(written)
	if err == nil {
		err = policy.CheckRecipient(address, s.cfg.Profile)
	}
	if err != nil {
		return address, invalid("%s: %v", field, err)
	}
	return address, nil
}

// maxAmountBits leaves room for slippage within the int128 of a v4 pool.
const maxAmountBits = 126

func parseAmount(written string, decimals uint8) (*big.Int, error) {
	amount, err := units.Parse(written, decimals)
	switch {
	case err != nil:
		return nil, invalid("%v", err)
	case amount.Sign() == 0:
		return nil, invalid("amount must be above 0")
	case amount.BitLen() > maxAmountBits:
		return nil, invalid("amount %q is more than a pool can swap", text.Sanitize(written, 40))
	}
	return amount, nil
}

// entry is the trade as the ledger keeps it. It names tokens by address,
// since anyone can give a token any symbol.
func (s *Service) entry(t *priced) ledger.Entry {
	name := func(token common.Address) string {
		switch token {
		case ether:
			return "ETH"
		case s.cfg.Profile.Contracts.WETH.Address:
			return "WETH"
		case s.cfg.Profile.Contracts.USDG.Address:
			return "USDG"
		}
		return token.Hex()
	}
	summary := fmt.Sprintf("sell %s %s for %s", t.amount(), name(t.in.Address), name(t.out.Address))
	if t.exactOutput() {
		summary = fmt.Sprintf("buy %s %s with %s", t.amount(), name(t.out.Address), name(t.in.Address))
	}
	entry := ledger.Entry{Kind: ledger.KindSwap, USD: t.spend(), Policy: t.policy.Name, Wallet: t.wallet.Hex(), Summary: summary}
	if t.quote != nil {
		entry.ChainTime = t.quote.BlockTime
	}
	return entry
}

// amountOf words an amount, as in "10 USDG".
func amountOf(amount *big.Int, t erc20.Token) string {
	return units.Format(amount, t.Decimals) + " " + label(t)
}
