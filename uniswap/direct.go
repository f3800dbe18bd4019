package uniswap

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
)

// EncodeDirect writes one exact-input leg as most apps send it: the pool pays
// the recipient itself, where [Encode] passes the output through the router.
// It has no minimum, and is for simulations only.
func EncodeDirect(leg Leg, recipient common.Address, deadline uint64) (Calldata, error) {
	if err := leg.check(); err != nil {
		return Calldata{}, fmt.Errorf("invalid leg: %w", err)
	}
	var commands, actions script
	if isV4(leg) {
		actions.addV4Swap(swapExactIn, leg, leg.AmountIn, noMinimum)
		actions.add(settle, leg.CurrencyIn(), openDelta, true)
		actions.add(take, leg.CurrencyOut(), recipient, openDelta)
		commands.add(v4Swap, actions.codes, actions.inputs)
	} else {
		commands.add(v3SwapExactIn, recipient, leg.AmountIn, noMinimum, v3Path([]Leg{leg}, false), true, []*big.Int{})
	}
	if leg.CurrencyIn() == ether { // the pool may not have taken it all
		commands.add(sweep, ether, recipient, noMinimum)
	}
	arguments, err := executeLayout.Pack(commands.codes, commands.inputs, new(big.Int).SetUint64(deadline))
	call := Calldata{Data: slices.Concat(executeSelector, arguments), Value: new(big.Int), Commands: commands.names}
	if leg.CurrencyIn() == ether {
		call.Value.Set(leg.AmountIn)
	}
	return call, errors.Join(actions.err, commands.err, err)
}
