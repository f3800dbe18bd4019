package trade

import (
	"errors"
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

// ErrPriceMoved means that a swap can no longer give its Order's MinOut.
var ErrPriceMoved = errors.New("the price has moved")

// Order is a swap, with the further limits of a caller that signs.
type Order struct {
	BuildInput

	// MinOut is a floor under the minimum output, in the token's smallest unit.
	MinOut *big.Int
	// NoStockVia keeps Stock Tokens out of the middle of the route.
	NoStockVia bool
	// Limit adds the caller's own rules on the size. They are logged with the
	// policy's, and refuse as those do. It is not asked about an unpriced trade,
	// which is refused anyway.
	Limit func(size policy.USD) []policy.Rule
}

// request is an Order whose text has been parsed, as far as that needs no token's decimals.
type request struct {
	Order
	in, out     common.Address
	wallet      common.Address // zero: a quote, for no wallet
	amount      string
	exactOutput bool
	slippageBps int
}

func (s *Service) parse(o Order, needWallet bool) (r request, err error) {
	r = request{Order: o, slippageBps: s.cfg.Policy.MaxSlippageBps}
	if r.in, err = parseToken("tokenIn", o.TokenIn); err != nil {
		return r, err
	}
	if r.out, err = parseToken("tokenOut", o.TokenOut); err != nil {
		return r, err
	}
	if r.in == r.out {
		return r, invalid("tokenIn and tokenOut are the same token")
	}
	if (o.Amount == "") == (o.AmountOut == "") {
		return r, invalid("give either amount, to sell exactly that much, or amountOut, to receive exactly that much")
	}
	r.amount, r.exactOutput = strings.TrimSpace(o.Amount+o.AmountOut), o.AmountOut != ""
	// With as many decimals as it shows, only its form can be at fault.
	_, fraction, _ := strings.Cut(r.amount, ".")
	if _, err := parseAmount(r.amount, uint8(min(len(strings.TrimRight(fraction, "0")), 255))); err != nil {
		return r, err
	}
	if o.SlippageBps != nil {
		if r.slippageBps = *o.SlippageBps; r.slippageBps < 1 || r.slippageBps > policy.SlippageLimitBps {
			return r, invalid("slippageBps must be from 1 to %d, not %d", policy.SlippageLimitBps, r.slippageBps)
		}
	}
	if needWallet {
		r.wallet, err = s.parseWallet("from", o.From)
	}
	return r, err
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

// entry is the request as the ledger keeps it. It names tokens by address,
// since anyone can give a token any symbol.
func (s *Service) entry(r request) ledger.Entry {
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
	summary := fmt.Sprintf("sell %s %s for %s", r.amount, name(r.in), name(r.out))
	if r.exactOutput {
		summary = fmt.Sprintf("buy %s %s with %s", r.amount, name(r.out), name(r.in))
	}
	return ledger.Entry{Kind: ledger.KindSwap, Policy: s.cfg.Policy.Name, Wallet: r.wallet.Hex(), Summary: summary}
}

// amountOf words an amount, as in "10 USDG".
func amountOf(amount *big.Int, t erc20.Token) string {
	return units.Format(amount, t.Decimals) + " " + label(t)
}
