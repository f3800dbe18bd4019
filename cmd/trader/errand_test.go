package main

import (
	"encoding/csv"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/signer"
	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/internal/trade/fills"
	books "github.com/hookline/hookline/internal/trade/portfolio"
	"github.com/hookline/hookline/passport"
)

// errand is an agent on either server, in the full market. The new coin is HOOKED,
// whose only pool is against ETH, behind a hook that keeps a share.
type errand struct {
	*desk
	*cmdtest.Client
	signs      bool
	policyFile string
}

func TestAnAgentAndItsOwner(t *testing.T) {
	c := devnettest.Start(t, devnet.Options{})
	index := indextest.Build(t, c)
	for _, test := range []struct {
		name, server string
		run          func(*testing.T, errand)
	}{
		{"the errand with an outside wallet", "mcp", wholeErrand},
		{"the errand with the trader", "trader", wholeErrand},
		{"fills that nobody reports", "mcp", unreportedFills},
		{"the owner's controls", "mcp", ownersControls},
		{"the policy commands", "mcp", policyCommands},
	} {
		t.Run(test.name, func(t *testing.T) {
			e := errand{desk: newDesk(t, c, index), signs: test.server == "trader"}
			key := crypto.ToECDSAUnsafe(crypto.Keccak256([]byte("a new user")))
			e.wallet = devnet.Wallet{Key: key, Address: crypto.PubkeyToAddress(key.PublicKey)}
			require.NoError(t, c.RPC(t.Context(), nil, "anvil_setBalance", e.wallet.Address, "0xde0b6b3a7640000"))
			require.NoError(t, c.Mint(t.Context(), c.Tokens["USDG"].Address, e.wallet.Address, c.Tokens["USDG"].Amount(1000)))
			e.policyFile = cmdtest.WriteFile(t, "policy.json", e.policyWith(""))
			e.env = e.env.With("HOOKLINE_POLICY_FILE="+e.policyFile, "ROBINHOOD_CHAIN_PRIVATE_KEY="+e.wallet.KeyHex(), eligible,
				"HOOD_MCP_MAX_SPEND_USDG=250", "HOOD_MCP_MAX_SESSION_USDG=1000")
			e.Client = e.env.Stdio(t, test.server)
			test.run(t, e)
		})
	}
}

func (e errand) policyWith(more string) string {
	return fmt.Sprintf(`{%s "perTradeUsd": 250, "dailyUsd": 1000, "maxSlippageBps": 50, "maxPriceImpactPct": 1,
		"allowlist": ["ETH", "USDG", "%s", "%s"]}`, more, e.address("NVDA"), e.address("HOOKED"))
}

func (e errand) address(symbol string) string { return e.Tokens[symbol].Address.Hex() }

func (e errand) held(symbol string) *big.Int { return e.balance(symbol, e.wallet.Address) }

func (e errand) whole(symbol string, amount *big.Int) string {
	return units.Format(amount, e.Tokens[symbol].Decimals)
}

func (e errand) order(amount, in, out string) args {
	return args{"tokenIn": e.address(in), "tokenOut": e.address(out), "amount": amount, "from": e.wallet.Address.Hex()}
}

func (e errand) send(to, data, value string) *types.Receipt {
	wei, _ := new(big.Int).SetString(value, 10)
	receipt, err := e.Send(e.t.Context(), devnet.Tx{From: e.wallet.Address, To: common.HexToAddress(to), Data: common.FromHex(data), Value: wei})
	require.NoError(e.t, err)
	return receipt
}

func (e errand) build(order args) (built trade.Result) {
	if e.Call("build_swap", order, &built); built.Tx == nil {
		for _, approval := range built.Approvals {
			e.send(approval.To, approval.Data, approval.Value)
		}
		e.Call("build_swap", order, &built)
	}
	return built
}

// trade swaps by either server, and holds trade_status to the wallet's balances.
func (e errand) trade(amount, in, out string) (status fills.Report) {
	t := e.t
	var quoted trade.QuoteResult
	e.Call("quote", e.order(amount, in, out), &quoted)
	assert.Len(t, quoted.Quote.Candidates, 1)
	require.True(t, quoted.Policy.WouldAllow, quoted.Quote.Blocked)

	var hash common.Hash
	if e.signs {
		order := swap(amount, e.address(in), e.address(out))
		var done signer.SwapResult
		e.Call(swapTool, order, nil)
		e.Call(swapTool, confirmed(order), &done)
		hash = common.HexToHash(done.TransactionHash)
	} else {
		tx := e.build(e.order(amount, in, out)).Tx
		hash = e.send(tx.To, tx.Data, tx.Value).TxHash
	}
	e.Call("trade_status", args{"txHash": hash}, &status)
	e.checkFill(status, in, out)
	assert.InDelta(t, 0, *status.ShortfallBps, 0.01, "nobody moved the price")
	return status
}

func (e errand) checkFill(status fills.Report, in, out string) {
	t := e.t
	require.EqualValues(t, "success", status.Status)
	receipt, err := e.Eth.TransactionReceipt(t.Context(), *status.TxHash)
	require.NoError(t, err)
	gas := new(big.Int).Mul(receipt.EffectiveGasPrice, new(big.Int).SetUint64(receipt.GasUsed))
	gained := func(symbol string) *big.Int {
		after, before := e.heldAt(symbol, status.Block), e.heldAt(symbol, status.Block-1)
		if symbol == "ETH" {
			after.Add(after, gas)
		}
		return after.Sub(after, before)
	}
	assert.Equal(t, e.whole(in, gained(in)), "-"+*status.AmountIn)
	assert.Equal(t, e.whole(out, gained(out)), *status.AmountOut)
	assert.InEpsilon(t, units.Float(gas, 18)*e.Tokens["ETH"].USD, *status.GasUSD, 0.03)
	assert.False(t, status.Estimated)
	take := 0.0
	if in == "HOOKED" || out == "HOOKED" {
		take = float64(e.Hooks["fee"].TakeBps)
	}
	assert.InDelta(t, take, *status.HookTakeBps, 0.01)
}

func (e errand) heldAt(symbol string, block uint64) *big.Int {
	var balance string
	at, account := fmt.Sprintf("%#x", block), e.wallet.Address
	if symbol == "ETH" {
		require.NoError(e.t, e.RPC(e.t.Context(), &balance, "eth_getBalance", account, at))
	} else {
		call := args{"to": e.address(symbol), "data": "0x70a08231" + common.BytesToHash(account[:]).Hex()[2:]}
		require.NoError(e.t, e.RPC(e.t.Context(), &balance, "eth_call", call, at))
	}
	return new(big.Int).SetBytes(common.FromHex(balance))
}

// positions holds the portfolio to the wallet's balances.
func (e errand) positions() (p books.Portfolio, bySymbol map[string]books.Position) {
	e.Call("portfolio", args{"wallet": e.wallet.Address}, &p)
	bySymbol, total := map[string]books.Position{}, 0.0
	for _, position := range p.Positions {
		assert.Equal(e.t, e.whole(position.Symbol, e.held(position.Symbol)), position.Balance)
		assert.InEpsilon(e.t, e.Tokens[position.Symbol].USD, *position.PriceUSD, 0.05)
		assert.InDelta(e.t, units.Float(e.held(position.Symbol), e.Tokens[position.Symbol].Decimals)**position.PriceUSD, *position.ValueUSD, 1e-5)
		bySymbol[position.Symbol], total = position, total+*position.ValueUSD
	}
	assert.InDelta(e.t, total, p.TotalUSD, 1e-5)
	return p, bySymbol
}

// "Put $200 into NVDA and $100 into that new coin if it is safe, tell me my portfolio
// and P&L, sell half, and say whether the fills were fair."
func wholeErrand(t *testing.T, e errand) {
	assert.Contains(t, e.Instructions, "trade_status")
	e.Call("spending_policy", nil, nil)
	for _, symbol := range []string{"NVDA", "HOOKED"} {
		assert.Contains(t, e.Call("find_token", args{"query": symbol}, nil), strings.ToLower(e.address(symbol)))
	}
	assert.Contains(t, e.Call("hook_passport", args{"hook": e.Hooks["fee"].Address}, nil), `"takeBps":`)
	var coin passport.TokenPassport
	e.Call("token_passport", args{"token": e.address("HOOKED")}, &coin)
	assert.Equal(t, []any{new(true), new(0), new(0)}, []any{coin.Sellable, coin.BuyTaxBps, coin.SellTaxBps})
	assert.Regexp(t, `"sellable":false.*"rating":"very-high"`, e.Call("token_passport", args{"token": e.address("HONEY")}, nil))
	cash := e.held("USDG")
	cost := map[string]float64{"NVDA": 200, "HOOKED": 100}
	e.trade("200", "USDG", "NVDA")
	e.trade("100", "USDG", "HOOKED")
	require.NoError(t, e.Mint(t.Context(), e.Tokens["MEME"].Address, e.wallet.Address, e.Tokens["MEME"].Amount(500)))

	_, held := e.positions()
	assert.Len(t, held, 5)
	assert.Nil(t, held["MEME"].CostUSD, "it came from elsewhere")
	assert.Nil(t, held["ETH"].CostUSD)
	assert.Equal(t, held["NVDA"].Balance, held["NVDA"].Shares)
	for symbol, usd := range cost {
		assert.InDelta(t, usd, *held[symbol].CostUSD, 1e-6)
		assert.InDelta(t, *held[symbol].ValueUSD-usd, *held[symbol].UnrealizedUSD, 1e-5)
		assert.InEpsilon(t, *held[symbol].ValueUSD, *held[symbol].ExitUSD, 0.03)
		e.trade(e.whole(symbol, new(big.Int).Rsh(e.held(symbol), 1)), symbol, "USDG")
	}

	p, held := e.positions()
	proceeds := units.Float(new(big.Int).Sub(e.held("USDG"), cash), 6) + 300
	assert.InDelta(t, proceeds-150, p.RealizedUSD, 1e-5)
	assert.InDelta(t, 50, *held["HOOKED"].CostUSD, 1e-6)
	assert.Equal(t, fmt.Sprint(*held["HOOKED"].ExitUSD), *e.trade(held["HOOKED"].Balance, "HOOKED", "USDG").AmountOut, "exitUsd is what selling brings")

	var history books.History
	e.Call("trade_history", nil, &history)
	require.Len(t, history.Trades, 5)
	e.checkFill(history.Trades[4], "USDG", "NVDA")
	rows, err := csv.NewReader(strings.NewReader(e.env.Run(t, "mcp", "ledger", "--csv", "--since", "1h", "--outcome", "allowed").Stdout)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 6)
	assert.Subset(t, rows[5], []string{history.Trades[4].TxHash.Hex(), "200", *history.Trades[4].AmountOut})
	if e.signs {
		var own signer.Portfolio
		e.Call("get_my_portfolio", nil, &own)
		assert.Len(t, own.Positions, 2)
		assert.NotContains(t, e.Tools, "build_swap")
	}
}
