package onchain

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
)

// watchGas covers the four balance reads around a watched call.
const watchGas = 150_000

// Watch is a transaction run from inside its sender, to see two balances change.
type Watch struct {
	// Call goes to [chain.Client.Batch].
	Call   *chain.Call
	output []byte
}

// NewWatch prepares a watch of a message that has a recipient and a gas limit.
// It returns nil if the node cannot run code at the sender's address.
func NewWatch(node *evm.Node, m chain.Message, block uint64, sold, bought common.Address) *Watch {
	inside := chain.Message{
		From: m.From, To: &m.From, GasPrice: m.GasPrice, Gas: m.Gas + watchGas,
		Data: wallet.input("watch", *m.To, m.Value, m.Data, sold, bought),
	}
	if !node.Override(&inside.Overrides, m.From, chain.Override{Code: wallet.code, Balance: Funds(m)}) {
		return nil
	}
	w := &Watch{}
	w.Call = chain.EthCall(inside, block, &w.output)
	return w
}

// Result returns how much the sender lost of one token and gained of the other.
func (w *Watch) Result() (spent, received *big.Int, err error) {
	balances, err := decode[[4]*big.Int](wallet, "watch", w.output)
	if err != nil {
		return nil, nil, err
	}
	return new(big.Int).Sub(balances[0], balances[2]), new(big.Int).Sub(balances[3], balances[1]), nil
}

// Funds returns a balance that affords a message's value and any gas at its price.
func Funds(m chain.Message) *big.Int { return new(big.Int).Add(m.Value, gasBudget(m.GasPrice)) }
