package monero

import (
	"encoding/json"
	"math/big"
	"regexp"
	"strings"

	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text/units"
)

const (
	xmrDecimals = 12
	// precision is how many decimals the exchanges work in.
	precision = 8
)

// coin is an asset under an exchange's names for it.
type coin struct {
	code, network string
	decimals      uint8
}

var xmrCoin = coin{"XMR", "XMR", xmrDecimals}

// isAsset reports whether an exchange's listing is this very asset. A token is
// matched by its contract and never by its symbol, which any impostor can copy.
func isAsset(asset provider.Asset, code, contract string) bool {
	if asset.Address == "" {
		return contract == "" && asset.Network.IsCoin(code)
	}
	return asset.Network.Format.Same(contract, asset.Address)
}

func (c coin) is(code, network string) bool {
	return strings.EqualFold(code, c.code) && strings.EqualFold(network, c.network)
}

func (c coin) text(v *big.Int) string { return units.Format(v, c.decimals) }

// roundUp raises an amount to the exchanges' precision.
func (c coin) roundUp(v *big.Int) *big.Int {
	step := pow10(max(int(c.decimals)-precision, 0))
	rest := new(big.Int).Neg(v)
	return rest.Mod(rest, step).Add(rest, v)
}

var smallNumber = regexp.MustCompile(`^[0-9]{1,40}(\.[0-9]{1,40})?([eE][-+]?[0-9]{1,2})?$`)

// read converts an exchange's number in whole coins without passing through a
// float. What lies past the coin's decimals is cut off. Zero means unusable.
func (c coin) read(n json.Number) *big.Int {
	if !smallNumber.MatchString(n.String()) {
		return new(big.Int)
	}
	exact, _ := new(big.Rat).SetString(n.String())
	v := new(big.Int).Mul(exact.Num(), pow10(int(c.decimals)))
	return v.Quo(v, exact.Denom())
}

func pow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func requirePositive(exchange string, amounts ...*big.Int) error {
	for _, v := range amounts {
		if v.Sign() <= 0 {
			return provider.Errorf(provider.BadReply, "%s sent no usable amounts", exchange)
		}
	}
	return nil
}

var tooSmall = regexp.MustCompile(`(?i)too.small|below|less than min|min(imum|imal)?.amount`)

func explain(_ int, reason provider.Reason, e *provider.Error) {
	if e.Code == provider.NoRoute && tooSmall.MatchString(reason.Code+" "+reason.Message) {
		e.Code = provider.AmountTooLow
		e.Message += ". The Monero route needs about $50"
	}
}
