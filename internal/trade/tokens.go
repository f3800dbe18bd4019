package trade

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/token/erc20"
)

const (
	maxSymbol = 32
	maxName   = 80

	// maxCachedTokens bounds what callers can make the process remember.
	maxCachedTokens = 4096
)

// ether is native ETH's address.
var ether common.Address

// tokenCache remembers the tokens that the index lacks and the chain described.
type tokenCache struct {
	mu     sync.Mutex
	tokens map[common.Address]erc20.Token
}

func (c *tokenCache) get(address common.Address) (erc20.Token, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	token, ok := c.tokens[address]
	return token, ok
}

func (c *tokenCache) put(token erc20.Token) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tokens == nil || len(c.tokens) >= maxCachedTokens {
		c.tokens = map[common.Address]erc20.Token{}
	}
	c.tokens[token.Address] = token
}

// known describes a token without any RPC call, if it can.
func (s *Service) known(ctx context.Context, address common.Address) (erc20.Token, bool, error) {
	if address == ether {
		return erc20.Token{Symbol: "ETH", Name: "Ether", Decimals: 18, IsToken: true}, true, nil
	}
	t, ok, err := s.cfg.Store.Token(ctx, address)
	if err != nil || !ok {
		token, ok := s.tokens.get(address)
		return token, ok, err
	}
	return erc20.Token{
		Address: address, Symbol: text.Sanitize(t.Symbol, maxSymbol), Name: text.Sanitize(t.Name, maxName),
		Decimals: t.Decimals, IsToken: true, IsStock: t.IsStock,
	}, true, nil
}

// knownTokens describes what it can without any RPC call.
func (s *Service) knownTokens(ctx context.Context, addresses []common.Address) (map[common.Address]erc20.Token, error) {
	tokens := map[common.Address]erc20.Token{}
	for _, address := range addresses {
		token, ok, err := s.known(ctx, address)
		if err != nil {
			return nil, err
		}
		if ok {
			tokens[address] = token
		}
	}
	return tokens, nil
}

// describe reads each address from the index, and the rest from the chain.
func (s *Service) describe(ctx context.Context, addresses ...common.Address) ([]erc20.Token, error) {
	tokens := make([]erc20.Token, len(addresses))
	var (
		missing []common.Address
		places  []int
	)
	for i, address := range addresses {
		token, ok, err := s.known(ctx, address)
		if err != nil {
			return nil, err
		}
		if tokens[i] = token; !ok {
			missing, places = append(missing, address), append(places, i)
		}
	}
	live, err := erc20.Read(ctx, s.cfg.Client, s.cfg.Profile, chain.Latest, missing)
	for i, token := range live {
		if tokens[places[i]] = token; token.IsToken && err == nil {
			s.tokens.put(token)
		}
	}
	return tokens, err
}

// resolve is describe for addresses that must be tokens.
func (s *Service) resolve(ctx context.Context, addresses ...common.Address) ([]erc20.Token, error) {
	tokens, err := s.describe(ctx, addresses...)
	if err != nil {
		return nil, err
	}
	for _, token := range tokens {
		if !token.IsToken {
			return nil, invalid("%s", notAToken(token))
		}
	}
	return tokens, nil
}

func notAToken(t erc20.Token) string {
	return fmt.Sprintf("%s is not an ERC-20 token: %s", t.Address, t.Problem)
}

// ResolveSymbol finds a token by address, or by one of the few symbols that
// cannot be forged: ETH, WETH, USDG and the tickers of genuine Stock Tokens.
func (s *Service) ResolveSymbol(ctx context.Context, name string) (erc20.Token, error) {
	address, err := s.addressOf(ctx, strings.TrimSpace(name))
	if err != nil {
		return erc20.Token{}, err
	}
	tokens, err := s.resolve(ctx, address)
	if err != nil {
		return erc20.Token{}, err
	}
	return tokens[0], nil
}

func (s *Service) addressOf(ctx context.Context, name string) (common.Address, error) {
	switch upper := strings.ToUpper(name); {
	case upper == "WETH":
		return s.cfg.Profile.Contracts.WETH.Address, nil
	case upper == "USDG":
		return s.cfg.Profile.Contracts.USDG.Address, nil
	case upper == "ETH", strings.HasPrefix(upper, "0X"):
		return parseToken("token", name)
	}
	stocks, err := s.cfg.Store.StockTokens(ctx)
	if err != nil {
		return ether, err
	}
	var found []common.Address
	for _, stock := range stocks {
		if name != "" && strings.EqualFold(stock.Symbol, name) {
			found = append(found, stock.Address)
		}
	}
	shown := text.Sanitize(name, maxSymbol)
	switch len(found) {
	case 0:
		return ether, invalid("%q is not ETH, WETH, USDG, an address or the ticker of a genuine Stock Token%s", shown, s.indexHint(ctx))
	case 1:
		return found[0], nil
	}
	return ether, invalid("%d Stock Tokens have the ticker %q; give the address", len(found), shown)
}

func parseToken(field, s string) (common.Address, error) {
	address, err := policy.ParseToken(s)
	switch {
	case err == nil:
		return address, nil
	case strings.HasPrefix(strings.ToLower(s), "0x"):
		return ether, invalid("%s: %v", field, err)
	}
	return ether, invalid("%s: %v; anyone can copy a symbol, so look up the token's address first", field, err)
}

// isCash reports whether the token is ETH, WETH or USDG.
func (s *Service) isCash(address common.Address) bool {
	contracts := &s.cfg.Profile.Contracts
	return slices.Contains([]common.Address{ether, contracts.WETH.Address, contracts.USDG.Address}, address)
}

// label is a token's symbol, or its address if it has none.
func label(t erc20.Token) string {
	if t.Symbol == "" {
		return t.Address.Hex()
	}
	return t.Symbol
}
