package paycode

import (
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	payee  = "0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359"
	erc20  = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"
	legacy = "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa"
	segwit = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"
	sol    = "mvines9iiHiQTysrwkJjGf2gb9Ex9jXJX8ns3qwf2kN"
	mint   = "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v"
	ton    = "UQAJKfqA1D1MDkhKpiWnQDm6oCfMLhCYNWUkTviOwKa00ZzU"
	tron   = "THa7BwoPfacfiELa63pbmm3g5PGKYmtJyt"
	trc20  = "TR7NHqjeKQxGTCi8q8ZY4pL8otSzgjLj6t"
	xmr    = "44AFFq5kSiGBoZ4NMDwYtN18obc8AemS33DBLWs3H7otXft3XjrpDtQGv7SqSsaBYBb98uNbr2VBBEt7f2wfn3RVGQBEP3A"
	jetton = "EQCxE6mUtQJKFnGfaROTKOt1lZbDiiX1kCixRv7Nw2Id_sDs"
)

func ether(wei int64) Code {
	return Code{Chain: "eip155:1", Recipient: payee, AmountRaw: big.NewInt(wei)}
}

var readable = map[string]Code{
	"ethereum:" + payee + "@1?value=2.014e18":                      ether(2_014_000_000_000_000_000),
	"ethereum:pay-" + payee + "@1?value=+1E3&gas=21000&gasPrice=1": ether(1000),
	"ETHEREUM:" + strings.ToLower(payee) + "@01?value=.50e1":       ether(5),
	"ethereum:" + payee + "@1?value=7e":                            ether(7),
	"ethereum:" + payee + "@1?value=1e%2B2#note":                   ether(100),
	"\ufeff ethereum:" + payee + "@1\r\n":                          {Chain: "eip155:1", Recipient: payee},

	"ethereum:" + erc20 + "@8453/transfer?uint256=1.5e6&address=" + payee + "&value=0": {Chain: "eip155:8453", Token: erc20, Recipient: payee, AmountRaw: big.NewInt(1_500_000)},
	"ethereum:" + erc20 + "@8453/transfer?address=" + payee:                            {Chain: "eip155:8453", Token: erc20, Recipient: payee},

	"bitcoin:" + legacy + "?amount=20.30&label=A+B&message=For%20tea": {Chain: "bitcoin", Recipient: legacy, Amount: "20.3", Label: "A+B", Message: "For tea"},
	"bitcoin:" + legacy + "?unknown=1&unknown&lightning=ln&pop=x%3a":  {Chain: "bitcoin", Recipient: legacy},
	"BITCOIN:" + strings.ToUpper(segwit) + "?AMOUNT=.5":               {Chain: "bitcoin", Recipient: segwit, Amount: "0.5"},
	"bitcoin:?bc=" + segwit + "&bc=other&req-amount=1":                {Chain: "bitcoin", Recipient: segwit, Amount: "1"},
	"dogecoin:DH5yaieqoZN36fDVciNyRueRGvGLR3mr7L?amount=3":            {Chain: "dogecoin", Recipient: "DH5yaieqoZN36fDVciNyRueRGvGLR3mr7L", Amount: "3"},

	"solana:" + sol + "?amount=0&label=A+B&memo=No%2012":         {Chain: "solana", Recipient: sol, Amount: "0", Label: "A B", Memo: "No 12"},
	"solana:" + sol + "?amount=0.01&spl-token=" + mint:           {Chain: "solana", Recipient: sol, Token: mint, Amount: "0.01"},
	"solana:" + sol + "?reference=" + mint + "&reference=" + sol: {Chain: "solana", Recipient: sol, References: []string{mint, sol}},

	"ton://transfer/" + ton + "?jetton=" + jetton + "&amount=5&text=hi&exp=2000000000": {
		Chain: "ton", Recipient: ton, Token: jetton, AmountRaw: big.NewInt(5), Memo: "hi", Expires: time.Unix(2_000_000_000, 0).UTC(),
	},
	"https://app.tonkeeper.com/transfer/" + ton: {Chain: "ton", Recipient: ton},

	// MetaMask
	"ethereum:" + payee + "@0x2105":                                                                 {Chain: "eip155:8453", Recipient: payee},
	"https://metamask.app.link/send/pay-" + payee + "@1?value=1e3":                                  ether(1000),
	"https://link.metamask.io/send/" + erc20 + "@0x2105/transfer?address=" + payee + "&uint256=1e6": {Chain: "eip155:8453", Token: erc20, Recipient: payee, AmountRaw: big.NewInt(1e6)},
	// Trust Wallet and Cake Wallet
	"ethereum:" + payee + "@1?amount=0.10":                                                       {Chain: "eip155:1", Recipient: payee, Amount: "0.1"},
	"smartchain:" + payee + "?amount=2":                                                          {Chain: "eip155:56", Recipient: payee, Amount: "2"},
	"base:" + payee + "?amount=2&contractAddress=" + erc20:                                       {Chain: "eip155:8453", Token: erc20, Recipient: payee, Amount: "2"},
	"ethereum:" + erc20 + "@8453/transfer?address=" + payee + "&amount=2.5":                      {Chain: "eip155:8453", Token: erc20, Recipient: payee, Amount: "2.5"},
	"https://link.trustwallet.com/send?asset=c195_t" + trc20 + "&address=" + tron + "&amount=13": {Chain: "tron", Token: trc20, Recipient: tron, Amount: "13"},
	"trust://send?coin=8453&token_id=" + erc20 + "&address=" + payee + "&memo=tea":               {Chain: "base", Token: erc20, Recipient: payee, Message: "tea"},
	"tron:" + tron + "?amount=12.50&token=" + trc20:                                              {Chain: "tron", Token: trc20, Recipient: tron, Amount: "12.5"},
	"doge:DH5yaieqoZN36fDVciNyRueRGvGLR3mr7L":                                                    {Chain: "dogecoin", Recipient: "DH5yaieqoZN36fDVciNyRueRGvGLR3mr7L"},
	"monero:" + xmr + "?tx_amount=0.25&tx_description=tea":                                       {Chain: "monero", Recipient: xmr, Amount: "0.25", Message: "tea"},
	// Safe, WalletConnect and Tonhub
	"arb1:" + payee:      {Chain: "eip155:42161", Recipient: payee},
	"eip155:10:" + payee: {Chain: "eip155:10", Recipient: payee},
	"https://tonhub.com/transfer/" + ton + "?amount=5": {Chain: "ton", Recipient: ton, AmountRaw: big.NewInt(5)},
	// Shops
	"ethereum://" + payee + "?chainId=1&value=0x10&data=0x":                                             ether(16),
	strings.ToUpper("ethereum:pay-" + payee + "@1?value=1e2"):                                           ether(100),
	"bitcoin:" + strings.ToUpper(segwit) + "?amount=0.00010000&lightning=LNBC1&pj=https://a.example/pj": {Chain: "bitcoin", Recipient: segwit, Amount: "0.0001"},
	"bitcoin:" + legacy + "?label=10% off&amp;amount=9.5e-05":                                           {Chain: "bitcoin", Recipient: legacy, Amount: "0.000095", Label: "10% off"},
	"solana://" + sol + "?amount=5&amp;spl-token=" + mint:                                               {Chain: "solana", Recipient: sol, Token: mint, Amount: "5"},

	"https://a.example/x/pay?chain=base&recipient=" + payee + "&amount=1&utm=x": {Chain: "base", Recipient: payee, Amount: "1", IsLink: true},
}

func TestParse(t *testing.T) {
	for s, want := range readable {
		got, err := Parse(s)
		require.NoError(t, err, s)
		assert.Equal(t, want, got, s)
	}
}

var doubtful = map[string]struct{ chain, recipient, warning string }{
	payee:                                {"", payee, "names no chain"},
	segwit:                               {"bitcoin", segwit, "bare address"},
	sol:                                  {"solana", sol, "bare address"},
	"ethereum:" + payee:                  {"", payee, "names no chain"},
	"ethereum:" + payee + "@1?amount=1":  {"eip155:1", payee, "no unit"},
	"ethereum:pay-shop.eth@1?value=1e18": {"eip155:1", "", "ENS name"},
	tron + "?amount=12.5":                {"tron", tron, "names no coin"},
	"tron:" + tron + "?amount=5":         {"tron", tron, "names no coin"},
	// The example of EIP-681 itself.
	"ethereum:0xfb6916095ca1df60bb79Ce92ce3ea74c37c5d359?value=2.014e18": {"", "0xfb6916095ca1df60bb79Ce92ce3ea74c37c5d359", "checksum"},
}

func TestParseWarns(t *testing.T) {
	for s, want := range doubtful {
		got, err := Parse(s)
		require.NoError(t, err, s)
		assert.Equal(t, []string{want.chain, want.recipient}, []string{got.Chain, got.Recipient}, s)
		assert.Contains(t, strings.Join(got.Warnings, " "), want.warning, s)
	}
}

var refused = map[string]string{
	"":                                    "empty",
	"hello":                               "not a payment code",
	strings.Repeat("x", MaxLength+1):      "at most",
	strings.Replace(payee, "fB", "fb", 1): "checksum",
	"lightning:lnbc1":                     "Lightning",

	"ethereum:" + payee + "?value=-1":          "not an amount",
	"ethereum:" + payee + "?value=":            "not an amount",
	"ethereum:" + payee + "?value=0x":          "not an amount",
	"ethereum:" + payee + "?value=1e999999999": "not an amount",
	"ethereum:" + payee + "?value=1e78":        "too large",
	"ethereum:" + payee + "?value=2.014e2":     "not a whole number",
	"ethereum:" + payee + "?value=1&Value=2":   "twice",
	"ethereum:" + payee + "@0x0":               "chain id",
	"ethereum:" + payee + "@":                  "chain id",
	"ethereum:" + payee[:41]:                   "40 hex digits",

	"ethereum:" + erc20 + "/approve?address=" + payee + "&uint256=1": "not a payment",
	"ethereum:" + erc20 + "?address=" + payee + "&uint256=1":         "names no function",
	"ethereum:" + erc20 + "/transfer?uint256=1":                      "no recipient",
	"ethereum:" + erc20 + "/transfer?address=" + payee + "&value=1":  "on top of",
	"ethereum:token.eth/transfer?address=" + payee:                   "token:",

	"polygon:" + payee + "@1":                         "two chains",
	"ethereum:" + payee + "@1?chainId=8453":           "two chains",
	"ethereum:" + payee + "@1?amount=1.5&token=USDC":  "token:",
	"ethereum:" + payee + "@1?value=1&token=" + erc20: "in ether",
	"tron:" + tron + "?amount=1,5":                    "plain decimal",
	"ton:" + ton + "?amount=5":                        "only ton://transfer/",
	"ton://transfer/" + ton + "?nft=" + jetton:        "contract call",
	"lnbc10u1p" + strings.Repeat("q", 200):            "Lightning",

	"https://link.trustwallet.com/send?asset=c144&address=r":              "supported chain",
	"https://link.trustwallet.com/send?asset=c60_tERC20&address=" + payee: "token:",
	"https://metamask.app.link/dapp/a.example":                            "not fetched",

	"bitcoin:" + legacy + "?req-something=50":   `requires "req-something"`,
	"bitcoin:" + legacy + "?REQ-POP=x":          "requires",
	"bitcoin:" + legacy + "?amount=50,000.00":   "plain decimal",
	"bitcoin:" + legacy + "?amount=0.000000001": "8 decimals",
	"bitcoin:" + legacy + "?label=a&label=b":    "twice",
	"bitcoin:" + legacy + "?amount=%zz":         "percent escape",
	"bitcoin:?lightning=lnbc1":                  "no on-chain address",
	"litecoin:" + legacy:                        "Litecoin",

	"solana:" + sol + "?amount=.5":                "plain decimal",
	"solana:" + sol + "?amount=1e3":               "plain decimal",
	"solana:" + sol + "?amount=0.0000000001":      "9 decimals",
	"solana:" + sol + "?spl-token=":               "spl-token",
	"solana:" + sol + "?reference=x":              "reference",
	"solana:https://a.example/pay":                "interactive",
	"solana:https%3A%2F%2Fa.example%2Fpay%3Fid=1": "interactive",

	"ton://transfer/" + ton + "?amount=1.5": "whole number",
	"ton://transfer/" + ton + "?bin=te6c":   "contract call",
	"ton://transfer/" + ton + "?exp=soon":   "Unix time",
	"ton://transfer/shop.ton":               "TON address",
	"ton://connect":                         "only ton://transfer/",

	"https://a.example/":                                             "not fetched",
	"https://a.example/pay?chain=base":                               "cut short",
	"https://a.example/pay?chain=a&recipient=b&recipient=c":          "twice",
	"https://a.example/pay?chain=a&recipient=b&amount=1&amountRaw=1": "both",
}

func TestParseRefuses(t *testing.T) {
	for s, words := range refused {
		_, err := Parse(s)
		assert.ErrorContains(t, err, words, s)
	}
}
