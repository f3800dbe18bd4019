package onchain

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
)

// watchGas covers the four balance reads around a watched call.
const watchGas = 150_000

// Watch is a transaction run from inside its sender, to see two balances change.
// It needs state overrides.
type Watch struct {
	// Call goes to [chain.Client.Batch].
	Call   *chain.Call
	output []byte
}

// NewWatch prepares a watch of a message that has a recipient and a gas limit.
func NewWatch(m chain.Message, block uint64, sold, bought common.Address) *Watch {
	w := &Watch{}
	w.Call = chain.EthCall(chain.Message{
		From: m.From, To: &m.From, GasPrice: m.GasPrice, Gas: m.Gas + watchGas,
		Data:      wallet.input("watch", *m.To, m.Value, m.Data, sold, bought),
		Overrides: map[common.Address]chain.Override{m.From: {Code: wallet.code, Balance: Funds(m)}},
	}, block, &w.output)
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
