package portfolio

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/internal/token/genuine"
	"github.com/hookline/hookline/store"
)

const (
	// maxTraded bounds the index's tokens that are asked for a balance, the most
	// recently traded first. No node lists what a wallet holds.
	maxTraded = 5000
	// maxPositions bounds what strangers can make a portfolio cost, by sending it tokens.
	maxPositions = 60
)

var callMultiplier = crypto.Keccak256([]byte("uiMultiplier()"))[:4]

type holding struct {
	erc20.Token
	balance, multiplier *big.Int
	impostor            bool
}

// candidates lists the tokens that the wallet may hold. The first known of them are
// cash, its own trades, the allowlist and the Stock Tokens.
func (s *Service) candidates(ctx context.Context, trades []ledger.Trade) (tokens []common.Address, known int, err error) {
	seen := map[common.Address]bool{ether: true}
	add := func(token common.Address) {
		if !seen[token] {
			seen[token], tokens = true, append(tokens, token)
		}
	}
	add(s.Profile.Contracts.USDG.Address)
	add(s.Profile.Contracts.WETH.Address)
	for _, t := range trades {
		add(t.Out.Token)
		add(t.In.Token)
	}
	for _, listed := range s.Policy.Allowlist {
		add(listed.Address)
	}
	stocks, err := s.Store.StockTokens(ctx)
	if err != nil {
		return nil, 0, err
	}
	for _, stock := range stocks {
		add(stock.Address)
	}
	known = len(tokens)
	traded, err := s.Store.TradedTokens(ctx, maxTraded)
	for _, token := range traded {
		add(token)
	}
	return tokens, known, err
}

// holdings reads the wallet at one block, ETH first, and notes in p what it left out.
func (s *Service) holdings(ctx context.Context, p *Portfolio, wallet common.Address, trades []ledger.Trade) ([]holding, error) {
	tokens, known, err := s.candidates(ctx, trades)
	if err != nil {
		return nil, err
	}
	reads := make([]evm.Read, len(tokens))
	for i, token := range tokens {
		reads[i] = evm.Read{To: token, Data: erc20.BalanceOf(wallet), MaxReply: 32}
	}
	replies, block, err := evm.ReadAll(ctx, s.Client, chain.Latest, reads)
	if p.Block = block; err != nil {
		return nil, err
	}
	addresses, balances := []common.Address{ether}, []*big.Int{new(big.Int)}
	for i, reply := range replies {
		switch balance := reply.Uint(); {
		case balance == nil && i < known && reply.CodeSize > 0:
			p.Warnings = append(p.Warnings, tokens[i].Hex()+" does not answer balanceOf(), and is left out")
		case balance != nil && balance.Sign() > 0:
			addresses, balances = append(addresses, tokens[i]), append(balances, balance)
		}
	}
	if len(addresses) > maxPositions {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%d more tokens are left out", len(addresses)-maxPositions))
		addresses = addresses[:maxPositions]
	}
	held, err := s.describe(ctx, wallet, block, addresses, balances)
	return slices.DeleteFunc(held, func(h holding) bool { return !h.IsToken }), err
}

// describe reads what the tokens say of themselves, and fills in the first balance: ETH's.
func (s *Service) describe(ctx context.Context, wallet common.Address, block uint64, addresses []common.Address, balances []*big.Int) ([]holding, error) {
	tokens, err := erc20.Read(ctx, s.Client, s.Profile, block, addresses)
	if err != nil {
		return nil, err
	}
	reads := make([]evm.Read, len(tokens))
	for i, token := range tokens {
		reads[i] = evm.Read{To: token.Address, Data: callMultiplier}
	}
	wei := chain.Balance(wallet, block, balances[0])
	replies, _, err := evm.ReadAll(ctx, s.Client, block, reads, wei)
	if err != nil {
		return nil, err
	}
	originals, err := genuine.Load(ctx, s.Store, s.Profile)
	if err != nil {
		return nil, err
	}
	held := make([]holding, len(tokens))
	for i, token := range tokens {
		if held[i] = (holding{Token: token, balance: balances[i]}); token.IsStock {
			held[i].multiplier = replies[i].Uint()
		} else {
			_, held[i].impostor = originals.ImitatedBy(store.Token{Address: token.Address, Symbol: token.Symbol, Name: token.Name})
		}
	}
	return held, wei.Err
}
