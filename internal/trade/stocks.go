package trade

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/token/erc20"
)

// StockTokens lists the index's Stock Tokens that the chain still shows to be genuine.
func (s *Service) StockTokens(ctx context.Context) (StockTokensResult, error) {
	indexed, err := s.cfg.Store.StockTokens(ctx)
	if err != nil {
		return StockTokensResult{}, err
	}
	addresses := make([]common.Address, len(indexed))
	for i, token := range indexed {
		addresses[i] = token.Address
	}
	var head chain.Header
	if err := s.cfg.Client.Do(ctx, chain.HeaderAt(chain.Latest, &head)); err != nil {
		return StockTokensResult{}, err
	}
	live, err := erc20.Read(ctx, s.cfg.Client, s.cfg.Profile, head.Number, addresses)
	if err != nil {
		return StockTokensResult{}, err
	}
	tokens := map[common.Address]erc20.Token{}
	for _, token := range live {
		tokens[token.Address] = token
	}
	var q questions
	stocks := s.askStocks(&q, tokens, ether)
	if err := q.send(ctx, s.cfg.Client, head.Number); err != nil {
		return StockTokensResult{}, err
	}
	scanned, err := s.cfg.Store.CountTokens(ctx)
	if err != nil {
		return StockTokensResult{}, err
	}

	genuine, current := s.cfg.Profile.StockTokens, s.cfg.Policy.Current()
	result := StockTokensResult{
		Tokens: []StockToken{}, Scanned: scanned, CheckedAt: time.Now().UTC().Format(time.RFC3339),
		Beacon: genuine.Beacon.Hex(), Codehash: genuine.ProxyCodehash.Hex(), Warnings: s.indexWarnings(ctx, head.Number),
	}
	for _, token := range live {
		if token.IsStock {
			multiplier, shares := stocks[token.Address].shares(token.TotalSupply, token)
			result.Tokens = append(result.Tokens, StockToken{
				Multiplier: multiplier, TotalShares: shares, Paused: stocks[token.Address].paused(),
				Address: token.Address.Hex(), Symbol: token.Symbol, Name: token.Name, Decimals: token.Decimals,
				TotalSupply:         units.Format(token.TotalSupply, token.Decimals),
				TradableUnderPolicy: current.Allows(token),
			})
		}
	}
	slices.SortStableFunc(result.Tokens, func(a, b StockToken) int { return strings.Compare(a.Symbol, b.Symbol) })
	result.Count = len(result.Tokens)
	if slices.ContainsFunc(result.Tokens, func(t StockToken) bool { return t.Multiplier != "1" }) {
		result.Warnings = append(result.Warnings, Warning{levelInfo, "amounts are in tokens: where uiMultiplier is not 1, one token is that many shares"})
	}
	return result, nil
}

// StockTokensResult lists the genuine Stock Tokens.
type StockTokensResult struct {
	Tokens    []StockToken `json:"tokens"`
	Count     int          `json:"count"`
	Scanned   int64        `json:"scanned"` // tokens in the index
	CheckedAt string       `json:"checkedAt"`
	Beacon    string       `json:"beacon"`
	Codehash  string       `json:"codehash"`
	Warnings  []Warning    `json:"warnings,omitempty"`
}

// StockToken is a contract with the issuer's proxy code and beacon.
type StockToken struct {
	Address             string `json:"address"`
	Symbol              string `json:"symbol"`
	Name                string `json:"name"`
	Decimals            uint8  `json:"decimals"`
	TotalSupply         string `json:"totalSupply"`
	TradableUnderPolicy bool   `json:"tradableUnderPolicy"`
	Multiplier          string `json:"uiMultiplier,omitempty"` // the shares that one token is
	TotalShares         string `json:"totalShares,omitempty"`
	Paused              bool   `json:"paused,omitempty"`
}
