package fakechain

import (
	"bytes"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/uniswap"
)

// standInCode stops at once, and differs from address to address.
func standInCode(a common.Address) []byte { return append([]byte{0x00, 0x73}, a[:]...) }

var (
	stockProxyCode = standInCode(common.BytesToAddress([]byte("stock proxy")))
	// beaconSlot is EIP-1967's.
	beaconSlot = common.HexToHash("0xa3f0ad74e5423aebfd80d3ef4346578335a9a72aeaee59ff6cb3582b35133d50")
	// stockImplementation is where the beacon points.
	stockImplementation = common.BytesToAddress([]byte("stock implementation"))
)

func baseFee() *big.Int { return big.NewInt(20_000_000) }

// functions names the selectors that the contracts here answer.
var functions = func() map[[4]byte]string {
	names := map[[4]byte]string{}
	for _, signature := range []string{
		"decimals()", "symbol()", "name()", "totalSupply()", "balanceOf(address)", "implementation()",
		"poolKeys(bytes25)", "getPool(address,address,uint24)", "extsload(bytes32)", "extsload(bytes32[])",
		"getSlot0(bytes32)", "getLiquidity(bytes32)", "liquidity()", "slot0()",
	} {
		names[[4]byte(crypto.Keccak256([]byte(signature)))] = signature
	}
	return names
}()

// state reads the contracts as they are at a block. The chain's lock must be held.
type state struct {
	*Chain
	block uint64
}

func (s state) code(a common.Address) []byte {
	token, isToken := s.token(a)
	if token.IsStock {
		return stockProxyCode
	}
	r, _ := readAddress(a)
	exists := isToken || r != 0 && r != roleTrader || a == s.profile.StockTokens.Beacon || a == stockImplementation
	for _, contract := range s.profile.Contracts.All() {
		exists = exists || contract.Address == a
	}
	if !exists {
		exists = slices.ContainsFunc(s.scriptedPools(), func(p uniswap.Pool) bool { return p.Key.Hooks == a || p.Address == a })
	}
	if !exists || a == (common.Address{}) {
		return nil
	}
	if a == s.profile.StockTokens.Beacon {
		return beaconCode
	}
	return standInCode(a)
}

func (s state) storage(a common.Address, slot common.Hash) common.Hash {
	if token, _ := s.token(a); token.IsStock && slot == beaconSlot {
		return addressWord(s.profile.StockTokens.Beacon)
	}
	if a == s.profile.Contracts.PoolManager.Address {
		return s.managerSlot(slot)
	}
	return common.Hash{}
}

// call returns false for a revert.
func (s state) call(to common.Address, data []byte) ([]byte, bool) {
	if s.cfg.Call != nil {
		if out := s.cfg.Call(to, data, s.block); out != nil {
			return out, true
		}
	}
	if s.code(to) == nil {
		return nil, true
	}
	if len(data) < 4 {
		return nil, false
	}
	function, args, contracts := functions[[4]byte(data)], arguments(data[4:]), &s.profile.Contracts
	switch r, number := readAddress(to); {
	case to == contracts.PoolManager.Address:
		return s.extsload(function, args)
	case to == contracts.PositionManager.Address && function == "poolKeys(bytes25)":
		return s.poolKeys(args.word(0)), true
	case to == contracts.V3Factory.Address && function == "getPool(address,address,uint24)":
		return join(addressWord(s.v3Pool(args.address(0), args.address(1), uint32(args.number(2))))), true
	case to == contracts.StateView.Address:
		return s.stateView(function, args.word(0))
	case to == s.profile.StockTokens.Beacon && function == "implementation()":
		return join(addressWord(stockImplementation)), true
	case r == roleV3Pool && number < s.poolsBefore(s.block+1):
		return s.v3Call(function, number)
	}
	if r, number := readAddress(args.address(0)); function == "balanceOf(address)" && r == roleV3Pool && number < s.poolsBefore(s.block+1) {
		return s.v3Balance(to, number), true
	}
	return s.tokenCall(to, function)
}

func (s state) tokenCall(to common.Address, function string) ([]byte, bool) {
	switch token, ok := s.token(to); {
	case !ok:
	case function == "decimals()":
		return join(intWord(int64(token.Decimals))), true
	case function == "symbol()":
		return append(join(intWord(32)), dynamic([]byte(token.Symbol))...), true
	case function == "name()":
		return append(join(intWord(32)), dynamic([]byte(token.Name))...), true
	case function == "totalSupply()":
		return join(floatWord(1e27)), true
	case function == "balanceOf(address)":
		return join(common.Hash{}), true
	}
	return nil, false
}

// scriptedPools returns the pools that scripted events have created by now.
func (s state) scriptedPools() (pools []uniswap.Pool) {
	for block, events := range s.scripted {
		for i := range events {
			l := &events[i].Log
			if block > s.block || len(l.Topics) == 0 {
				continue
			}
			parse := uniswap.ParseInitialize
			if l.Topics[0] == uniswap.TopicPoolCreated {
				parse = uniswap.ParsePoolCreated
			}
			if pool, err := parse(l); err == nil {
				pools = append(pools, pool)
			}
		}
	}
	return pools
}

// poolKeys knows six synthetic pools in seven: the real PositionManager knows
// only those in which it has minted a position.
func (s state) poolKeys(id common.Hash) []byte {
	var p Pool
	if number, ok := s.pools.find(id, false); ok && number < s.poolsBefore(s.block+1) && (number < corePools || number%7 != 0) {
		s.pool(number, &p)
	}
	for _, scripted := range s.scriptedPools() {
		if scripted.Protocol == uniswap.V4 && bytes.Equal(scripted.ID().Bytes()[:25], id[:25]) {
			p.Pool = scripted
		}
	}
	k := p.Key
	return join(addressWord(k.Currency0), addressWord(k.Currency1), intWord(int64(k.Fee)), intWord(int64(k.TickSpacing)), addressWord(k.Hooks))
}

func (s state) v3Pool(a, b common.Address, fee uint32) common.Address {
	if a.Cmp(b) > 0 {
		a, b = b, a
	}
	// A v3 pool has its memecoin's number, or is the one among the core pools.
	_, first := readAddress(a)
	_, second := readAddress(b)
	candidates := s.scriptedPools()
	for _, number := range []int{first, second, corePools - 1} {
		if isV3(number) && number < s.poolsBefore(s.block+1) {
			var p Pool
			s.pool(number, &p)
			candidates = append(candidates, p.Pool)
		}
	}
	for _, p := range candidates {
		if p.Protocol == uniswap.V3 && p.Key.Currency0 == a && p.Key.Currency1 == b && p.Key.Fee == fee {
			return p.Address
		}
	}
	return common.Address{}
}

func (s state) v3Call(function string, number int) ([]byte, bool) {
	var p Pool
	s.pool(number, &p)
	switch at := s.price(&p, s.block); function {
	case "liquidity()":
		return join(floatWord(at.liquidity)), true
	case "slot0()":
		return join(floatWord(at.sqrtX96()), intWord(at.tick()), intWord(0), intWord(1), intWord(1), intWord(0), intWord(1)), true
	}
	return nil, false
}

func (s state) v3Balance(token common.Address, number int) []byte {
	var p Pool
	s.pool(number, &p)
	side := slices.IndexFunc(p.tokens[:], func(t Token) bool { return t.Address == token })
	if side < 0 {
		return join(common.Hash{})
	}
	return join(floatWord(p.DepthUSD / 2 / s.price(&p, s.block).usd[side]))
}

// managerSlot serves the price and the liquidity of synthetic pools. Their ticks read as empty.
func (s state) managerSlot(slot common.Hash) (word common.Hash) {
	number, ok := s.pools.find(slot, true)
	if !ok || number >= s.poolsBefore(s.block+1) {
		return word
	}
	var p Pool
	s.pool(number, &p)
	at := s.price(&p, s.block)
	switch offset := new(big.Int).Sub(slot.Big(), stateSlot(s.pools.ids[number]).Big()); offset.Int64() {
	case 0: // from the top: LP fee, protocol fee, tick, price
		word = floatWord(at.sqrtX96())
		copy(word[3:6], intWord(int64(p.lpFee())).Bytes()[29:])
		copy(word[9:12], intWord(at.tick()).Bytes()[29:])
	case 3:
		word = floatWord(at.liquidity)
	}
	return word
}

func (s state) extsload(function string, args arguments) ([]byte, bool) {
	switch function {
	case "extsload(bytes32)":
		return join(s.managerSlot(args.word(0))), true
	case "extsload(bytes32[])":
		count, slots := args.list(0)
		words := []common.Hash{intWord(32), intWord(int64(count))}
		for i := range count {
			words = append(words, s.managerSlot(slots.word(i)))
		}
		return join(words...), true
	}
	return nil, false
}

func (s state) stateView(function string, id common.Hash) ([]byte, bool) {
	var p Pool
	at := price{}
	tick := int64(0)
	if number, ok := s.pools.find(id, false); ok && number < s.poolsBefore(s.block+1) {
		s.pool(number, &p)
		at = s.price(&p, s.block)
		tick = at.tick()
	}
	switch function {
	case "getSlot0(bytes32)":
		return join(floatWord(at.sqrtX96()), intWord(tick), intWord(0), intWord(int64(p.lpFee()))), true
	case "getLiquidity(bytes32)":
		return join(floatWord(at.liquidity)), true
	}
	return nil, false
}
