package signer

import (
	"context"
	"time"

	"github.com/hookline/hookline/internal/tools"
)

// sendTimeout ends a call before the official MCP clients give up on it at 60 s,
// so that the agent learns the hash.
const sendTimeout = 55 * time.Second

const instructions = `These tools spend real money from the operator's wallet.
Call execute_swap or transfer_usdg without confirm first: that only simulates. Show the user the preview, then repeat the call with the same arguments and confirm: true within two minutes.
If a call reports a pending transaction, repeat it unchanged with confirm: true to learn the outcome. Do not change the arguments to try again: that would be a second payment.
No tool can raise a cap or change the policy, so tell the user about a refusal rather than split the trade to get around it.`

// Tools returns the trader's operations.
func (t *Trader) Tools() tools.Set {
	return tools.Set{Name: "trader", Instructions: instructions, Operations: []*tools.Operation{
		define(tools.Spec{
			Name: "execute_swap", Title: "Execute a swap", Effect: tools.Destructive, Group: tools.GroupSwap, Timeout: sendTimeout,
			Description: "Swaps tokens from the operator's wallet on Uniswap, within the caps and the spending policy. " +
				"Without confirm it only simulates. With confirm: true it sends exact approvals if needed, then the swap, " +
				"for no less than the previewed minimum, and returns what arrived.",
		}, t.Swap),
		define(tools.Spec{
			Name: "transfer_usdg", Title: "Transfer USDG", Effect: tools.Destructive, Group: tools.GroupSwap, Timeout: sendTimeout,
			Description: "Sends USDG from the operator's wallet, within the caps and the spending policy. It cannot be undone. " +
				"Without confirm it only simulates. With confirm: true it sends what was previewed.",
		}, t.Transfer),
		define(tools.Spec{
			Name: "get_swap_quote", Title: "Quote a swap", Group: tools.GroupQuote,
			Description: "Prices a swap and lists anything that would block it. It sends nothing, and does not count as a preview for execute_swap.",
		}, t.Quote),
		define(tools.Spec{
			Name: "get_my_portfolio", Title: "Show the wallet",
			Description: "Shows the operator's wallet: its address, ETH, USDG, and every other traded token with its value, cost and, for a Stock Token, share equivalent.",
		}, t.Portfolio),
	}}
}

// define gives the trading service's errors the codes that they have in the other server.
func define[In, Out any](spec tools.Spec, handler func(context.Context, In) (Out, error)) *tools.Operation {
	return tools.Define(spec, func(ctx context.Context, in In) (Out, error) {
		out, err := handler(ctx, in)
		return out, tools.TradeError(err)
	})
}
