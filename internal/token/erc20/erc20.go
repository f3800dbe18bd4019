// Package erc20 reads what tokens say about themselves, and trusts none of it.
package erc20

import (
	"context"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
)

// maxDecimals is the most with which one whole token still fits 256 bits.
const maxDecimals = 77

// fewTokens is up to how many tokens it is cheaper to ask for every beacon at
// once than to risk a second round trip for the Stock Tokens among them.
const fewTokens = 4

// BeaconSlot is where an EIP-1967 proxy keeps the address of its beacon.
var BeaconSlot = common.HexToHash("0xa3f0ad74e5423aebfd80d3ef4346578335a9a72aeaee59ff6cb3582b35133d50")

// getters are called on every token, in this order.
var getters = [...][]byte{pack(method("decimals", "")), pack(method("totalSupply", "")), pack(method("symbol", "")), pack(method("name", ""))}

// Token describes an address that may be a token.
type Token struct {
	Address common.Address
	// Symbol and Name are safe to show, and empty if the token has none.
	Symbol, Name string
	Decimals     uint8
	// IsToken is false for an address whose amounts cannot be read. Problem says why.
	IsToken bool
	Problem string
	// IsStock marks a genuine Stock Token.
	IsStock bool
	// TotalSupply is nil for ETH and for what is not a token.
	TotalSupply *big.Int
}

// Read describes each address at one block, in the order given. The zero
// address is ETH. If the chain cannot be asked, that is an error: IsToken is
// false only on the chain's own word.
func Read(ctx context.Context, c *chain.Client, p *chain.Profile, block uint64, addresses []common.Address) ([]Token, error) {
	if len(addresses) == 0 {
		return nil, nil
	}
	features, err := c.Features(ctx)
	if err != nil {
		return nil, fmt.Errorf("read tokens: %w", err)
	}
	reads := make([]evm.Read, 0, len(getters)*len(addresses))
	for _, address := range addresses {
		for _, data := range getters {
			reads = append(reads, evm.Read{To: address, Data: data})
		}
	}
	slots := beacons{}
	var early []*chain.Call
	if features.Batches && len(addresses) <= fewTokens {
		early = slots.ask(addresses, block)
	}
	replies, block, err := evm.ReadAll(ctx, c, block, reads, early...)
	if err != nil {
		return nil, fmt.Errorf("read tokens: %w", err)
	}

	tokens := make([]Token, len(addresses))
	var proxies []common.Address
	for i, address := range addresses {
		own := replies[i*len(getters):]
		tokens[i] = describe(address, own[0], own[1], own[2], own[3])
		// So far this says only that the code is right.
		tokens[i].IsStock = tokens[i].IsToken && own[0].CodeSize > 0 && own[0].Codehash == p.StockTokens.ProxyCodehash
		if tokens[i].IsStock {
			proxies = append(proxies, address)
		}
	}
	if late := slots.ask(proxies, block); len(late) > 0 {
		if err := c.Batch(ctx, late...); err != nil {
			return nil, fmt.Errorf("read the beacons of Stock Tokens: %w", err)
		}
	}
	return tokens, slots.confirm(tokens, p.StockTokens.Beacon)
}

func describe(address common.Address, decimals, supply, symbol, name evm.Reply) Token {
	if address == (common.Address{}) {
		return Token{Symbol: "ETH", Name: "Ether", Decimals: 18, IsToken: true}
	}
	token := Token{Address: address, Symbol: readText(symbol, maxSymbol), Name: readText(name, maxName)}
	switch places := decimals.Uint(); {
	case decimals.CodeSize == 0:
		token.Problem = "there is no contract at that address"
	case places == nil:
		token.Problem = "it does not answer decimals()"
	case places.Cmp(big.NewInt(maxDecimals)) > 0:
		token.Problem = fmt.Sprintf("it claims more than %d decimals", maxDecimals)
	case supply.Uint() == nil:
		token.Problem = "it does not answer totalSupply()"
	default:
		token.IsToken, token.Decimals, token.TotalSupply = true, uint8(places.Uint64()), supply.Uint()
	}
	return token
}

// beacons holds the beacon slots that have been asked for.
type beacons map[common.Address]*beaconSlot

type beaconSlot struct {
	call  *chain.Call
	value common.Hash
}

// ask returns the calls for the slots that are not asked for yet.
func (b beacons) ask(addresses []common.Address, block uint64) (calls []*chain.Call) {
	for _, address := range addresses {
		if b[address] == nil && address != (common.Address{}) {
			slot := &beaconSlot{}
			slot.call = chain.StorageAt(address, BeaconSlot, block, &slot.value)
			b[address], calls = slot, append(calls, slot.call)
		}
	}
	return calls
}

// confirm clears IsStock on proxies of another beacon.
func (b beacons) confirm(tokens []Token, beacon common.Address) error {
	for i, token := range tokens {
		if !token.IsStock {
			continue
		}
		slot := b[token.Address]
		if slot.call.Err != nil {
			return fmt.Errorf("read the beacon of %s: %w", token.Address, slot.call.Err)
		}
		tokens[i].IsStock = slot.value == common.BytesToHash(beacon[:])
	}
	return nil
}
