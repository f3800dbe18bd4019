package onchain

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

const (
	word     = 32
	wantSize = 2 * word
	// farPerCall is how many pools are read far in one call. Few use their whole reach.
	farPerCall = 16
)

var errMalformed = errors.New("the endpoint's answer about pools is malformed")

// reach bounds a read in one direction: initialised ticks, and words of the tick bitmap.
type reach struct{ ticks, words uint16 }

// far is about as many ticks as one transaction has the gas to cross.
var far = reach{ticks: 512, words: 160}

// near covers a move of 20% in price, unless ticks are dense.
func near(spacing int32) reach {
	if spacing < 8 {
		return reach{ticks: 12, words: 9}
	}
	return reach{ticks: 12, words: 2}
}

type want struct {
	pool     *snapshot.Pool
	down, up reach
}

func nearby(p *snapshot.Pool) want {
	return want{p, near(p.Key.TickSpacing), near(p.Key.TickSpacing)}
}

// Open reads the state and nearby ticks of pools at the latest block, in one round
// trip, and starts a session there. Hooks will see origin as the trader.
func Open(ctx context.Context, c *chain.Client, contracts *chain.Contracts, origin, sold common.Address, pools []*snapshot.Pool) (*Session, error) {
	node, err := evm.NewNode(ctx, c)
	if err != nil {
		return nil, err
	}
	s := &Session{node: node, contracts: contracts, GasPrice: new(big.Int)}
	wants := make([]want, len(pools))
	for i, p := range pools {
		wants[i] = nearby(p)
	}
	accounts := []common.Address{origin, contracts.WETH.Address, contracts.PoolManager.Address}
	input := reader.input("survey", contracts.PoolManager.Address, contracts.USDG.Address, sold, accounts, s.pack(wants))
	var output []byte
	task := evm.Task{Code: reader.code, Input: input, Env: evm.Env{Gas: callGas}, Finish: func(out []byte) ([]evm.Task, error) {
		output = out
		return nil, nil
	}}
	// Geth shows a base fee of zero to a call that has no gas price, so ask for one beside it.
	// That goes first: a node works through a batch in order, and on Nitro the base fee can
	// drop by more than the headroom while the survey runs.
	price := chain.GasPrice(s.GasPrice)
	if err := node.Run(ctx, chain.Latest, []evm.Task{task}, price); err != nil {
		return nil, err
	}
	if price.Err != nil {
		return nil, fmt.Errorf("gas price: %w", price.Err)
	}
	survey, err := decode[struct {
		Number, Time, BaseFee, DollarDecimals, Reserve *big.Int
		Balances                                       []*big.Int
		Pools                                          []byte
	}](reader, "survey", output)
	if err != nil {
		return nil, err
	}
	if len(survey.Balances) != len(accounts) {
		return nil, errMalformed
	}

	s.Block, s.Time, s.Reserve = survey.Number.Uint64(), survey.Time.Uint64(), survey.Reserve
	s.DollarDecimals = int(survey.DollarDecimals.Int64())
	if survey.BaseFee.Cmp(s.GasPrice) > 0 {
		s.GasPrice = survey.BaseFee
	}
	s.GasPrice = WithHeadroom(s.GasPrice)
	s.actAs(accounts, survey.Balances)
	rest, err := s.unpack(wants, survey.Pools)
	if err != nil {
		return nil, err
	}
	return s, s.node.Run(ctx, s.Block, rest)
}

// WithHeadroom raises a gas price a little, since a node refuses a call below its
// block's base fee, and the price may have been read at another block.
func WithHeadroom(price *big.Int) *big.Int {
	return new(big.Int).Add(price, new(big.Int).Rsh(price, 4))
}

// readFar returns the tasks that read many more ticks in the direction of each hop.
func (s *Session) readFar(hops []snapshot.Hop) (tasks []evm.Task) {
	var wants []want
	for _, h := range hops {
		i := slices.IndexFunc(wants, func(w want) bool { return w.pool == h.Pool })
		if i < 0 {
			i, wants = len(wants), append(wants, nearby(h.Pool))
		}
		if h.ZeroForOne {
			wants[i].down = far
		} else {
			wants[i].up = far
		}
	}
	for chunk := range slices.Chunk(wants, farPerCall) {
		tasks = append(tasks, s.read(chunk))
	}
	return tasks
}

func (s *Session) read(wants []want) evm.Task {
	return evm.Task{
		Code: reader.code, Env: evm.Env{Gas: callGas},
		Input: reader.input("read", s.contracts.PoolManager.Address, s.pack(wants)),
		Finish: func(output []byte) ([]evm.Task, error) {
			data, err := decode[[]byte](reader, "read", output)
			if err != nil {
				return nil, err
			}
			return s.unpack(wants, data)
		},
	}
}

// pack writes as many wants as one call can carry.
func (s *Session) pack(wants []want) []byte {
	const otherArguments = 12 * word
	wants = wants[:min(len(wants), (s.node.MaxInput(reader.code)-otherArguments)/wantSize)]
	data := make([]byte, 0, len(wants)*wantSize)
	for _, w := range wants {
		id := w.pool.ID()
		data = append(append(data, id[:]...), make([]byte, word-12)...)
		for _, field := range [...]uint16{
			uint16(w.pool.Protocol), uint16(w.pool.Key.TickSpacing), w.up.words, w.up.ticks, w.down.words, w.down.ticks,
		} {
			data = binary.BigEndian.AppendUint16(data, field)
		}
	}
	return data
}

// unpack stores the states in a reply, and returns a task for the wants that it did not reach.
func (s *Session) unpack(wants []want, data []byte) ([]evm.Task, error) {
	if len(data) == 0 && len(wants) > 0 {
		return nil, errors.New("the endpoint gives eth_call too little gas to read a pool")
	}
	for ; len(wants) > 0 && len(data) > 0; wants = wants[1:] {
		var err error
		if wants[0].pool.State, data, err = parseState(wants[0].pool.Pool, data); err != nil {
			return nil, err
		}
	}
	if len(wants) == 0 {
		return nil, nil
	}
	return []evm.Task{s.read(wants)}, nil
}

// parseState reads one pool as PoolReader.sol writes it.
func parseState(p uniswap.Pool, data []byte) (state uniswap.State, rest []byte, err error) {
	if len(data) < 2*word {
		return state, nil, errMalformed
	}
	u32 := binary.BigEndian.Uint32
	slot0, summary, data := data[:word], data[word:2*word], data[2*word:]
	above, below := uint64(u32(summary)), uint64(u32(summary[4:]))
	if (above+below)*word > uint64(len(data)) {
		return state, nil, errMalformed
	}

	state = uniswap.State{
		Protocol: p.Protocol, TickSpacing: p.Key.TickSpacing, LPFee: p.Key.Fee,
		Tick: int32(u32(slot0[9:])) >> 8, KnownTo: int32(u32(summary[8:])), KnownFrom: int32(u32(summary[12:])),
		Ticks: make([]uniswap.Tick, above+below),
	}
	if p.Protocol == uniswap.V4 {
		state.LPFee, state.ProtocolFee = u32(slot0[3:])>>8, u32(slot0[6:])>>8
	}
	state.SqrtPriceX96.SetBytes(slot0[12:])
	state.Liquidity.SetBytes(summary[16:])
	for i := range state.Ticks {
		net := uniswap.Int128{Hi: int64(binary.BigEndian.Uint64(data)), Lo: binary.BigEndian.Uint64(data[8:])}
		state.Ticks[i], data = uniswap.Tick{Index: int32(u32(data[28:])), LiquidityNet: net}, data[word:]
	}
	slices.Reverse(state.Ticks[:below])
	return state, data, nil
}
