package evm

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/chain"
)

//go:generate go run ../testkit/devnet/solc -out fetcher.bin Fetcher.sol:Fetcher
//go:generate go run ../testkit/devnet/solc -out slotreader.bin Fetcher.sol:SlotReader

var (
	//go:embed fetcher.bin
	fetcherCode []byte
	//go:embed slotreader.bin
	slotReaderCode []byte
)

// The kinds of item and the sizes that Fetcher.sol describes.
const (
	fetchAccount = iota
	fetchAccountAndCode
	fetchSlot
	fetchBlockHash
	fetchArbBlockHash

	accountHead = 68
)

const (
	// itemsPerCall come to 20 million gas at most.
	itemsPerCall = 3000
	// fetchRoom is 2 MB as hex, so that a few fit in the 10 MB of Nitro's reply to a batch.
	fetchRoom = 1 << 20
)

// query is a call for state, and how to store its answer.
type query struct {
	call  *chain.Call
	store func() error
}

// round asks for the keys in one batch, and returns why any snapshot's could not
// be had. An answer that runs out of room leaves some keys for the next round.
func (m *Machine) round(ctx context.Context, wanted map[*snapshot][]key) (failures map[*snapshot]error) {
	failures = map[*snapshot]error{}
	node, err := NewNode(ctx, m.client)
	queries := map[*snapshot][]query{}
	var calls []*chain.Call
	for s, keys := range wanted {
		if failures[s] = err; err == nil {
			queries[s], failures[s] = s.plan(node, keys)
		}
		for _, q := range queries[s] {
			calls = append(calls, q.call)
		}
	}
	_ = m.client.Batch(ctx, calls...) // a call that got no answer has the error too
	for s := range queries {
		for _, q := range queries[s] {
			if q.call.Err != nil {
				failures[s] = q.call.Err
			} else if err := q.store(); err != nil {
				failures[s] = err
			}
		}
	}
	return failures
}

// plan returns the fewest calls that read the keys.
func (s *snapshot) plan(node *Node, keys []key) (queries []query, err error) {
	var slots, others []key
	for _, k := range keys {
		switch {
		case k.kind == nonceKind || k.kind == codeKind || k.kind == slotKind && !node.canReplace(k.address):
			queries = append(queries, s.single(k))
		case k.kind == slotKind:
			slots = append(slots, k)
		default:
			others = append(others, k)
		}
	}
	// An account whose code is replaced to read its slots cannot show that code in the same call.
	replaced := slotReaders(slots)
	groups := [][]key{others, slots}
	if !slices.ContainsFunc(others, func(k key) bool { return replaced[k.address].Code != nil }) {
		groups = [][]key{append(slots, others...)}
	}
	size := itemsPerCall
	if !node.overrides {
		size = (node.maxOutput() - outputHead) / accountHead
	}
	for _, group := range groups {
		for part := range slices.Chunk(group, size) {
			q, err := s.bulk(node, part)
			if err != nil {
				return nil, err
			}
			queries = append(queries, q)
		}
	}
	return queries, nil
}

func slotReaders(keys []key) map[common.Address]chain.Override {
	overrides := map[common.Address]chain.Override{}
	for _, k := range keys {
		if k.kind == slotKind {
			overrides[k.address] = chain.Override{Code: slotReaderCode}
		}
	}
	return overrides
}

// single reads a nonce, which no contract can see, or what takes state overrides to read in bulk.
func (s *snapshot) single(k key) query {
	switch k.kind {
	case nonceKind:
		var nonce hexutil.Uint64
		call := &chain.Call{Method: "eth_getTransactionCount", Params: []any{k.address, hexutil.Uint64(s.block)}, Result: &nonce}
		return query{call, func() error { s.put(k, toWord(uint64(nonce))); return nil }}
	case codeKind:
		var code []byte
		return query{chain.Code(k.address, s.block, &code), func() error {
			if crypto.Keccak256Hash(code) != k.word {
				return fmt.Errorf("the endpoint's code of %s does not have its codehash", k.address)
			}
			s.putCode(k.word, code)
			return nil
		}}
	}
	var value common.Hash
	return query{chain.StorageAt(k.address, k.word, s.block, &value), func() error { s.put(k, value); return nil }}
}

// bulk reads the keys with Fetcher.sol.
func (s *snapshot) bulk(node *Node, keys []key) (query, error) {
	m := s.machine
	input := binary.BigEndian.AppendUint32(nil, fetchRoom)
	for _, k := range keys {
		item, word := byte(fetchAccount), k.word
		switch {
		case k.kind == slotKind:
			item = fetchSlot
		case k.kind == blockHashKind:
			item = fetchBlockHash
		case k.kind == arbBlockHashKind:
			item = fetchArbBlockHash
		case node.overrides: // without them, an output is too small for code
			item = fetchAccountAndCode
			likely, _ := s.guess(k)
			if _, cached := m.code.Get(likely); cached {
				word = likely
			}
		}
		input = append(append(append(input, item), k.address[:]...), word[:]...)
	}
	call, err := node.prepare(fetcherCode, input, s.block, Env{From: m.caller, At: m.home, Overrides: slotReaders(keys)})
	if err != nil {
		return query{}, err
	}
	return query{call.Call, func() error {
		output, err := call.result()
		if err != nil {
			return err
		}
		return s.store(keys, output)
	}}, nil
}

func (s *snapshot) store(keys []key, output []byte) error {
	if len(output) <= outputHead {
		return errGarbled
	}
	if block := binary.BigEndian.Uint64(output); block != s.block {
		return fmt.Errorf("asked for the state of block %d and got that of block %d", s.block, block)
	}
	for output = output[outputHead:]; len(output) > 0; keys = keys[1:] {
		if len(keys) == 0 || len(output) < common.HashLength {
			return errGarbled
		}
		k, word := keys[0], common.Hash(output)
		if k.kind != codeHashKind {
			s.put(k, word)
			output = output[common.HashLength:]
			continue
		}
		if len(output) < accountHead {
			return errGarbled
		}
		end := accountHead + int(binary.BigEndian.Uint32(output[64:]))
		if end > len(output) || end > accountHead && crypto.Keccak256Hash(output[accountHead:end]) != word {
			return errGarbled
		}
		s.putAccount(k.address, word, common.Hash(output[32:]), bytes.Clone(output[accountHead:end]))
		output = output[end:]
	}
	return nil
}

func toWord(n uint64) (word common.Hash) {
	binary.BigEndian.PutUint64(word[24:], n)
	return word
}

func fromWord(word common.Hash) uint64 { return binary.BigEndian.Uint64(word[24:]) }
