package trade

import (
	"context"
	"fmt"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/token/erc20"
)

const multiplierDecimals = 18

var unitMultiplier = big.NewInt(1e18)

// Shares turns an amount of a Stock Token into shares, in the same units, by its uiMultiplier.
func Shares(amount, multiplier *big.Int) *big.Int {
	shares := new(big.Int).Mul(amount, multiplier)
	return shares.Div(shares, unitMultiplier)
}

// stock is what the issuer says of a Stock Token. The beacon holds a pause of
// them all, and the blocklist.
type stock struct {
	multiplier, next, effectiveAt *evm.Reply
	ownPause, sharedPause         *evm.Reply
	blocklist                     *evm.Reply // nil without a wallet
}

// askStocks adds the questions for the Stock Tokens among some tokens.
func (s *Service) askStocks(q *questions, tokens map[common.Address]erc20.Token, wallet common.Address) map[common.Address]stock {
	stocks, beacon := map[common.Address]stock{}, s.cfg.Profile.StockTokens.Beacon
	var asked stock
	for address, token := range tokens {
		if !token.IsStock {
			continue
		}
		if len(stocks) == 0 {
			if asked.sharedPause = q.ask(beacon, "paused()"); wallet != ether {
				asked.blocklist = q.ask(beacon, "isBlocked(address)", wallet)
			}
		}
		asked.multiplier, asked.next = q.ask(address, "uiMultiplier()"), q.ask(address, "newUIMultiplier()")
		asked.effectiveAt, asked.ownPause = q.ask(address, "effectiveAt()"), q.ask(address, "paused()")
		stocks[address] = asked
	}
	return stocks
}

// Multipliers returns the shares that one token is, for each of some Stock Tokens that says.
func (s *Service) Multipliers(ctx context.Context, stocks []common.Address) (map[common.Address]string, error) {
	var q questions
	replies := map[common.Address]*evm.Reply{}
	for _, address := range stocks {
		replies[address] = q.ask(address, "uiMultiplier()")
	}
	if err := q.send(ctx, s.cfg.Client, chain.Latest); err != nil {
		return nil, err
	}
	multipliers := map[common.Address]string{}
	for address, reply := range replies {
		if isSet(reply) {
			multipliers[address] = units.Format(number(reply), multiplierDecimals)
		}
	}
	return multipliers, nil
}

func number(r *evm.Reply) *big.Int {
	if r == nil {
		return nil
	}
	return r.Uint()
}

func isSet(r *evm.Reply) bool { return number(r) != nil && number(r).Sign() != 0 }

func (s stock) paused() bool { return isSet(s.ownPause) || isSet(s.sharedPause) }

// shares words the multiplier and an amount in shares. Both are empty for any other token.
func (s stock) shares(amount *big.Int, token erc20.Token) (multiplier, shares string) {
	if !isSet(s.multiplier) {
		return "", ""
	}
	m := number(s.multiplier)
	return units.Format(m, multiplierDecimals), units.Format(Shares(amount, m), token.Decimals)
}

// warnings says where an amount of a token is not that many shares.
func (s stock) warnings(amount *big.Int, token erc20.Token, now uint64) (warnings []Warning) {
	warn := func(level, format string, args ...any) {
		warnings = append(warnings, Warning{level, fmt.Sprintf(format, args...)})
	}
	switch multiplier, shares := s.shares(amount, token); {
	case !token.IsStock:
		return nil
	case multiplier == "":
		return []Warning{{levelMedium, label(token) + " does not say how many shares a token is"}}
	case multiplier != "1":
		warn(levelMedium, "%s is %s shares: its uiMultiplier is %s, and amounts here are in tokens", amountOf(amount, token), shares, multiplier)
	}
	if at := number(s.effectiveAt); isSet(s.next) && at != nil && at.IsInt64() && at.Uint64() > now && number(s.next).Cmp(number(s.multiplier)) != 0 {
		warn(levelInfo, "the uiMultiplier of %s becomes %s at %s", label(token),
			units.Format(number(s.next), multiplierDecimals), time.Unix(at.Int64(), 0).UTC().Format(time.RFC3339))
	}
	return warnings
}

// issuerRules fails if the issuer has stopped one of the tokens, or this wallet. It is empty otherwise.
func (t *priced) issuerRules(tokens ...common.Address) []policy.Rule {
	for _, address := range tokens {
		s, name := t.stocks[address], t.name(address)
		switch {
		case s.paused():
			return []policy.Rule{policy.Verdict(policy.RuleIssuer, false, "the issuer has paused transfers of "+name)}
		case isSet(s.blocklist) && (address == t.in.Address || address == t.out.Address):
			return []policy.Rule{policy.Verdict(policy.RuleIssuer, false, fmt.Sprintf("the issuer of %s has blocked the wallet %s", name, t.wallet))}
		}
	}
	return nil
}
