package erc20

import (
	"math/big"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
)

func encoded(value any) []byte { return devnet.Calldata("", value)[4:] }

func read(t *testing.T, c *devnet.Chain, addresses ...common.Address) []Token {
	client, err := chain.NewClient(c.Profile, chain.Options{})
	require.NoError(t, err)
	tokens, err := Read(t.Context(), client, c.Profile, chain.Latest, addresses)
	require.NoError(t, err)
	return tokens
}

func TestOddTokens(t *testing.T) {
	c := devnettest.Isolated(t, devnet.Options{Bare: true})
	parrot, err := devnet.Compile(t.Context(), "testdata/Parrot.sol:Parrot")
	require.NoError(t, err)
	plain := Token{IsToken: true, Decimals: 6, TotalSupply: big.NewInt(9)}
	named := func(symbol, name string) Token {
		token := plain
		token.Symbol, token.Name = symbol, name
		return token
	}
	six, nine := encoded(6), encoded(9)
	addresses := []common.Address{{}, c.Wallets[0].Address, {19: 4}} // the last is a precompile that echoes
	want := []Token{
		{Symbol: "ETH", Name: "Ether", Decimals: 18, IsToken: true},
		{Address: addresses[1], Problem: "there is no contract at that address"},
		{Address: addresses[2], Problem: "there is no contract at that address"},
	}
	for _, test := range []struct {
		answers [4][]byte // decimals, total supply, symbol, name
		want    Token
	}{
		{[4][]byte{six, nine, encoded("USDG"), encoded("Global • Dollar")}, named("USDG", "Global • Dollar")},
		{[4][]byte{six, nine, common.RightPadBytes([]byte("MKR"), 32), make([]byte, 32)}, named("MKR", "")},
		{[4][]byte{six, nine}, plain},
		{[4][]byte{six, nine, {1, 2, 3}, slices.Repeat([]byte{0xff}, 96)}, plain},
		{[4][]byte{six, nine, encoded("A\xff\x1b[2J"), encoded(strings.Repeat("n", 1500))}, named("A\ufffd\ufffd[2J", strings.Repeat("n", maxName-1)+"…")},
		{[4][]byte{encoded(78), nine}, Token{Problem: "it claims more than 77 decimals"}},
		{[4][]byte{encoded(256 + 18), nine}, Token{Problem: "it claims more than 77 decimals"}},
		{[4][]byte{{18}, nine}, Token{Problem: "it does not answer decimals()"}},
		{[4][]byte{six}, Token{Problem: "it does not answer totalSupply()"}},
	} {
		test.want.Address, err = c.Deploy(t.Context(), common.Address{}, parrot)
		require.NoError(t, err)
		for i, getter := range []string{"decimals()", "totalSupply()", "symbol()", "name()"} {
			require.NoError(t, c.Transact(t.Context(), test.want.Address, "teach(string,bytes)", getter, test.answers[i]))
		}
		addresses, want = append(addresses, test.want.Address), append(want, test.want)
	}
	assert.Equal(t, want, read(t, c, addresses...))
}

func TestStockTokenNeedsBothCodeAndBeacon(t *testing.T) {
	c := devnettest.Isolated(t, devnet.Options{Bare: true})
	var addresses []common.Address
	for _, isStock := range []bool{true, true, false} {
		token, err := c.NewToken(t.Context(), devnet.Token{Symbol: "NVDA", Name: "NVIDIA • Robinhood Token", Decimals: 18, IsStock: isStock})
		require.NoError(t, err)
		addresses = append(addresses, token.Address)
	}
	// The second gets a working beacon that is not the issuer's; the third the issuer's, without the code.
	beacon, impostor := c.Profile.StockTokens.Beacon, common.Address{1}
	var code, implementation string
	require.NoError(t, c.RPC(t.Context(), &code, "eth_getCode", beacon, "latest"))
	require.NoError(t, c.RPC(t.Context(), &implementation, "eth_getStorageAt", beacon, "0x1", "latest"))
	require.NoError(t, c.RPC(t.Context(), nil, "anvil_setCode", impostor, code))
	require.NoError(t, c.RPC(t.Context(), nil, "anvil_setStorageAt", impostor, "0x1", implementation))
	require.NoError(t, c.RPC(t.Context(), nil, "anvil_setStorageAt", addresses[1], BeaconSlot, common.BytesToHash(impostor[:])))
	require.NoError(t, c.RPC(t.Context(), nil, "anvil_setStorageAt", addresses[2], BeaconSlot, common.BytesToHash(beacon[:])))
	require.NoError(t, c.Mine(t.Context(), 1))

	for _, times := range []int{1, fewTokens} {
		for i, token := range read(t, c, slices.Repeat(addresses, times)...) {
			assert.True(t, token.IsToken)
			assert.Equal(t, i%3 == 0, token.IsStock, i)
		}
	}
}

func TestAFailedEndpointIsNotAVerdict(t *testing.T) {
	broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer broken.Close()
	profile := &chain.Profile{ChainID: 4663, RPCURLs: []string{broken.URL}}
	client, err := chain.NewClient(profile, chain.Options{Backoff: time.Microsecond})
	require.NoError(t, err)
	tokens, err := Read(t.Context(), client, profile, chain.Latest, []common.Address{{1}})
	assert.ErrorContains(t, err, "read tokens")
	assert.Empty(t, tokens)
}

func FuzzReadText(f *testing.F) {
	f.Add(encoded("USDG"))
	f.Add(encoded(strings.Repeat("é", 40))[:75])
	f.Add(common.RightPadBytes([]byte("MKR"), 32))
	f.Add(slices.Repeat([]byte{0xff}, 64))
	f.Fuzz(func(t *testing.T, data []byte) {
		symbol := readText(evm.Reply{OK: true, Data: data}, maxSymbol)
		assert.True(t, utf8.ValidString(symbol))
		assert.LessOrEqual(t, utf8.RuneCountInString(symbol), maxSymbol)
		assert.False(t, strings.ContainsAny(symbol, "\x00\n\x1b"))
	})
}
