package evm

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/params"

	"github.com/hookline/hookline/chain"
)

// Block is what a transaction can see of its block. Change it to see what a
// contract would do in another.
type Block struct {
	// Number is what NUMBER gives: on Nitro, the parent chain's height.
	Number uint64
	// Height is the chain's own height, which ArbSys gives on Nitro.
	Height         uint64
	Time, GasLimit uint64
	// BaseFee is shared between forks: replace it rather than change it.
	BaseFee  *big.Int
	Coinbase common.Address
	// Random is PREVRANDAO.
	Random common.Hash
	// Hash answers BLOCKHASH and ArbSys's arbBlockHash. Nil gives the chain's
	// hashes, and made-up ones for blocks to come.
	Hash func(number uint64) common.Hash
	// Tips says that a transaction pays, and GASPRICE shows, the price that it
	// offers. Without tips, as on Nitro, that is the base fee.
	Tips bool

	// chain is where the hashes of earlier blocks are asked for.
	chain *snapshot
}

// Header is a block's header, read from the JSON of eth_getBlockByNumber.
type Header struct {
	chain.Header

	gasLimit uint64
	coinbase common.Address
	mixHash  common.Hash
	nitro    bool
}

func headerCall(block uint64, out *Header) *chain.Call {
	call := chain.HeaderAt(block, nil)
	call.Result = out
	return call
}

// UnmarshalJSON implements [json.Unmarshaler].
func (h *Header) UnmarshalJSON(data []byte) error {
	var in struct {
		Number, Timestamp, GasLimit *hexutil.Uint64
		Hash, ParentHash            *common.Hash
		BaseFeePerGas               *hexutil.Big
		Miner                       common.Address
		MixHash                     common.Hash
		// Only Nitro's headers have this. anvil gives some chains an l1BlockNumber too.
		SendRoot *common.Hash
	}
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	if in.Number == nil || in.Timestamp == nil || in.GasLimit == nil || in.Hash == nil || in.ParentHash == nil {
		return errors.New("the header lacks its number, timestamp, gas limit, hash or parent hash")
	}
	*h = Header{
		Header: chain.Header{
			Number: uint64(*in.Number), Hash: *in.Hash, ParentHash: *in.ParentHash,
			Time: uint64(*in.Timestamp), BaseFee: in.BaseFeePerGas.ToInt(),
		},
		gasLimit: uint64(*in.GasLimit), coinbase: in.Miner, mixHash: in.MixHash, nitro: in.SendRoot != nil,
	}
	return nil
}

// Nitro packs its count of messages sent, the parent chain's height and the
// version of ArbOS into the mix hash.
func (h Header) parentChainHeight() uint64 { return binary.BigEndian.Uint64(h.mixHash[8:]) }
func (h Header) arbOSVersion() uint64      { return binary.BigEndian.Uint64(h.mixHash[16:]) }

func (h Header) context(hashes *snapshot) Block {
	b := Block{
		Number: h.Number, Height: h.Number, Time: h.Time, GasLimit: h.gasLimit,
		BaseFee: cmp.Or(h.BaseFee, new(big.Int)), Coinbase: h.coinbase, Random: h.mixHash,
		Tips: true, chain: hashes,
	}
	if h.nitro {
		b.Number, b.Random, b.Tips = h.parentChainHeight(), common.Hash{31: 1}, false
	}
	return b
}

// The versions of ArbOS that brought Ethereum's forks.
const arbOSPrague, arbOSOsaka = 40, 50

// config gives the rules of the block: Osaka's, unless Nitro says that it is older.
func (h Header) config(chainID uint64) *params.ChainConfig {
	zero, always := new(big.Int), new(uint64)
	c := &params.ChainConfig{
		ChainID: new(big.Int).SetUint64(chainID), TerminalTotalDifficulty: zero,
		HomesteadBlock: zero, EIP150Block: zero, EIP155Block: zero, EIP158Block: zero, ByzantiumBlock: zero,
		ConstantinopleBlock: zero, PetersburgBlock: zero, IstanbulBlock: zero, BerlinBlock: zero, LondonBlock: zero,
		ShanghaiTime: always, CancunTime: always,
	}
	if !h.nitro || h.arbOSVersion() >= arbOSPrague {
		c.PragueTime = always
	}
	if !h.nitro || h.arbOSVersion() >= arbOSOsaka {
		c.OsakaTime = always
	}
	return c
}
