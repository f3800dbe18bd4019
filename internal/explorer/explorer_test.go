package explorer_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

var (
	tag      = regexp.MustCompile(`<[^>]*>`)
	link     = regexp.MustCompile(`(?:href|src)="([^"#]+)"`)
	poolLink = regexp.MustCompile(`<a href="(/pools/0x\w+)"`)
	hookLink = regexp.MustCompile(`<a href="(/hooks/0x\w+)"`)
)

// words is what a reader sees.
func (r reply) words() string {
	return strings.Join(strings.Fields(html.UnescapeString(tag.ReplaceAllString(r.html, " "))), " ")
}

func (r reply) matches(pattern *regexp.Regexp) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(r.html, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

func (s site) expect(t *testing.T, code int, pages map[string][]string) {
	t.Helper()
	for path, phrases := range pages {
		r := s.get(t, path)
		assert.Equal(t, code, r.code, path)
		for _, phrase := range phrases {
			assert.Contains(t, r.words(), phrase, path)
		}
	}
}

func TestMarket(t *testing.T) {
	t.Parallel()
	m := newMarket(t)
	m.listHook(t, "wash", hostileHookName)

	t.Run("pages say what is true", func(t *testing.T) {
		m.expect(t, http.StatusOK, map[string][]string{
			"/":                                    {"8 hooks by swaps in the last 24h", "few accounts", "blocks sells", "5% execution gap"},
			m.hook("fee"):                          {"FeeHook", "You can trade through this hook: a trade costs 0.55%, as checked", "the hook takes 0.25%", "Audited fills", "Pin match", "not beforeSwap afterSwap not beforeDonate", "ETH / HOOKED"},
			m.hook("proxy-1967"):                   {"Do not trade through this hook: its code has changed", "It now runs " + text.Hex(m.present), "indexer pin accept " + text.Hex(m.Hooks["proxy-1967"].Address), "eip1967, upgradeable", "first sight", "2 pools"},
			m.hook("sell-block"):                   {"Do not trade through this hook: it blocks sells", "Risk very-high", "Selling blocked", "Not pinned: it failed a probe"},
			m.pool("FAKE_USDG/USDG wash"):          {"impostor", "Accounts 3 in", "may be made up"},
			m.pool("ETH/PROXIED proxy-1967"):       {"Do not trade in this pool", "Pin changed", " -0.01 "},
			m.pool("WETH/USDG v3 500"):             {"v3 pool", "Cost of a trade 0.05%", "WETH in USDG", "Holds $"},
			m.token("NVDA"):                        {"Stock Token", "DynamicFeeHook", "5 pools"},
			m.token("FAKE_NVDA"):                   {"This is not the real NVDA", text.Hex(m.Tokens["NVDA"].Address)},
			m.token("MEME"):                        {"unverified", "Sellable yes", "One candle is"},
			m.token("PROXIED"):                     {"clean code changed"},
			m.token("HONEY"):                       {"Risk very-high", "cheats"},
			m.hook("young"):                        {"Do not trade through this hook yet", "too young until"},
			"/?window=7d":                          {"swaps only since", "indexer run --history 7d"},
			"/status":                              {"v4_pools 100%", "provisional", "poolManager"},
			"/search?q=" + url.QueryEscape("U5DG"): {"USDG Global Dollar " + text.Hex(m.Tokens["USDG"].Address), "genuine"},
			"/search?q=usdg":                       {"genuine 26 USDG Global Dollar", "impostor"},
			"/search?q=%25":                        {"Nothing in the index matches"},
			"/?flag=afterDonate":                   {"No hook matches these filters"},
			"/?page=2":                             {"The list ends before this page"},
		})
	})

	t.Run("a pool that cheats says so first", func(t *testing.T) {
		for hook, cheats := range map[string]bool{"gas-price": true, "fee": false} {
			page := m.get(t, "/pools/"+m.Hooks[hook].Pools[0].String()).words()
			assert.Equal(t, cheats, strings.Contains(page, "Do not trade in this pool"), hook)
		}
	})

	t.Run("filters and search choose the right hooks", func(t *testing.T) {
		for path, names := range map[string][]string{
			"/?token=nvda": {"dynamic"},
			"/?token=" + m.Tokens["HONEY"].Address.Hex():      {"sell-block"},
			"/?flag=afterSwap&flag=afterSwapReturnDelta":      {"fee", "proxy-1967", "gas-price"},
			"/?rating=very-high&sort=volume":                  {"gas-price", "proxy-1967", "sell-block"},
			"/search?q=feehook":                               {"fee", "dynamic"},
			"/search?q=<script>":                              {"wash"},
			"/search?q=" + m.Hooks["young"].Address.Hex()[:9]: {"young"},
			"/changes": {"proxy-1967", "proxy-1967"},
		} {
			var want []string
			for _, name := range names {
				want = append(want, m.hook(name))
			}
			assert.ElementsMatch(t, want, m.get(t, path).matches(hookLink), path)
		}
		assert.Equal(t, m.hook("wash"), m.get(t, "/").matches(hookLink)[0])
		assert.Equal(t, m.hook("fee"), m.get(t, "/?organic=1").matches(hookLink)[0])
	})

	t.Run("a whole address or id leads to its page", func(t *testing.T) {
		for _, path := range []string{m.hook("fee"), m.token("ETH"), m.token("USDG"), m.pool("ETH/USDG v4 100"), m.pool("WETH/USDG v3 500")} {
			id := strings.ToUpper(path[strings.Index(path, "0x"):])
			assert.Equal(t, path, m.get(t, "/search?q=+"+id).path)
			assert.Equal(t, path, m.get(t, "/search?q="+id[2:]).path)
		}
	})

	t.Run("an implementation leads to its proxy", func(t *testing.T) {
		assert.Equal(t, m.hook("proxy-1967"), m.get(t, "/search?q="+m.present.Hex()).path)
	})

	t.Run("a pair finds its pools", func(t *testing.T) {
		for query, pool := range map[string]string{"usdg / eth": "WETH/USDG v3 500", "ETH/USDG": "ETH/USDG v4 100", "proxied-eth": "ETH/PROXIED proxy-1967"} {
			found := m.get(t, "/search?q="+url.QueryEscape(query)).matches(poolLink)
			assert.Contains(t, found, m.pool(pool), query)
			assert.NotContains(t, found, m.pool("FAKE_USDG/USDG wash"), query)
		}
	})

	t.Run("a token's pools come in pages", func(t *testing.T) {
		first, second := m.get(t, m.token("USDG")), m.get(t, m.token("USDG")+"?page=2")
		assert.Contains(t, first.html, `rel="next"`)
		all := append(first.matches(poolLink), second.matches(poolLink)...)
		slices.Sort(all)
		assert.Contains(t, first.words(), fmt.Sprint(len(slices.Compact(all)), " pools"))
	})

	t.Run("a mistyped token keeps the form, and Clear the order", func(t *testing.T) {
		r := m.get(t, "/?token=MEME&sort=volume&window=7d&rating=low")
		assert.Contains(t, r.html, `name="token" value="MEME"`)
		assert.Contains(t, r.html, `href="/?sort=volume&amp;window=7d">Clear`)
	})

	t.Run("every link works and no name gets out", func(t *testing.T) {
		queue, seen := []string{"/"}, map[string]bool{"/": true}
		for ; len(queue) > 0; queue = queue[1:] {
			r := m.get(t, queue[0])
			require.Equal(t, http.StatusOK, r.code, queue[0])
			assert.Contains(t, r.header.Get("Content-Security-Policy"), "default-src 'none'")
			assert.NotRegexp(t, "<script|<img src=x|javascript:|ZgotmplZ|[\x1b\a\u202e]", r.html, queue[0])
			for _, next := range r.matches(link) {
				if !seen[next] && strings.HasPrefix(next, "/") && !strings.Contains(next, "&") {
					queue, seen[next] = append(queue, next), true
				}
			}
		}
		assert.True(t, seen[m.token("HOSTILE")])
	})
}

func TestAMissingIndexReadsAsEmpty(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "index.db")
	s := serve(t, path, chain.Robinhood())
	address := "0x" + strings.Repeat("ab", 20)
	s.expect(t, http.StatusOK, map[string][]string{
		"/": {"Fill it with indexer run", "No hook is indexed yet"}, "/status": {"unhealthy"},
		"/changes": {"No code has changed"}, "/search?q=" + address: {"Nothing in the index matches"},
	})
	s.expect(t, http.StatusNotFound, map[string][]string{
		"/nothing": {"There is no page"}, "/hooks/0x12": {"not an address"}, "/hooks/" + address: {"No indexed pool has"},
		"/pools/x": {"64 hex digits"}, "/pools/" + address: {"no pool with this id"}, "/tokens/" + address: {"No indexed pool has"},
	})
	s.expect(t, http.StatusBadRequest, map[string][]string{
		"/?sort=fame": {"swaps, volume, pools"}, "/?window=1y": {"24h"}, "/?flag=x": {"beforeSwap"}, "/?rating=x": {"very-high"},
		"/?token=MEME": {"give the address"}, "/?page=0": {"page must be"}, "/changes?page=99999999999999999999": {"page must be"},
		"/changes?event=x": {"accepted"},
	})
	assert.NoFileExists(t, path)
}

func TestUnpricedIsNotZero(t *testing.T) {
	t.Parallel()
	c := fakechain.New(fakechain.Config{Blocks: 2000, Pools: 2000, Hooks: 60, Swaps: 100})
	key := uniswap.PoolKey{Currency0: [20]byte{1}, Currency1: [20]byte{2}, Fee: 3000, TickSpacing: 60, Hooks: [20]byte{3, 19: 0x88}}
	c.MineWith(c.Initialize(key),
		c.Swap(uniswap.Swap{PoolID: key.ID(), Amount0: uniswap.Int128{Hi: 1}, Amount1: uniswap.Int128{Lo: 5}}),
		c.Swap(uniswap.Swap{PoolID: key.ID()}))

	path := filepath.Join(t.TempDir(), "index.db")
	s := serve(t, path, c.Profile()) // before the file exists
	index, err := store.Open(t.Context(), path, c.Profile())
	require.NoError(t, err)
	defer index.Close()
	client := fakechain.Connect(c.Profile(), chain.Options{}, fakechain.NewServer(c, fakechain.Faults{}))
	x, err := indexer.New(client, c.Profile(), index, indexer.Options{Poll: 20 * time.Millisecond})
	require.NoError(t, err)
	require.NoError(t, x.Once(t.Context()))

	pages := map[string][]string{
		"/?token=" + text.Hex(key.Currency0): {"unrated", "2 unpriced"},
		"/hooks/" + text.Hex(key.Hooks):      {"Volume, 24h unpriced", "Volume is unpriced", "no passport yet"},
		"/pools/" + key.ID().Hex():           {"Volume, 24h unpriced", "filled by the hook", "18446744073709551616 units"},
		"/tokens/" + text.Hex(key.Currency0): {"did not answer as a token does"},
	}
	s.expect(t, http.StatusOK, pages)
	for page := range pages {
		assert.NotContains(t, s.get(t, page).words(), "$0", page)
	}

	status, err := index.Status(t.Context())
	require.NoError(t, err)
	listed := map[string]bool{}
	for page := 1; page <= 3; page++ {
		r := s.get(t, fmt.Sprint("/?page=", page))
		assert.Equal(t, page < 3, strings.Contains(r.html, `rel="next"`))
		for _, hook := range r.matches(hookLink) {
			listed[hook] = true
		}
	}
	assert.Len(t, listed, int(status.Hooks), "the pages list each hook")
}
