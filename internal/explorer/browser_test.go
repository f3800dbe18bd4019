package explorer_test

import (
	_ "embed"
	"flag"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var screenshots = flag.String("screenshots", "", "save a picture of each page in this `folder`")

//go:embed testdata/audit.js
var audit string

func TestInChromium(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	m := newMarket(t)
	if *screenshots != "" {
		b.screen(1200, 800, "light")
		b.open(m.url)
		b.screenshot(filepath.Join(*screenshots, "explorer.png"), 1200, 850)
	}
	m.listHook(t, "wash", hostileHookName)

	for name, path := range map[string]string{
		"ranking": "/", "filtered": "/?token=USDG&window=7d&flag=beforeSwap", "changes": "/changes?event=all", "status": "/status",
		"hook": m.hook("proxy-1967"), "cheat": m.hook("gas-price"), "hostile-hook": m.hook("wash"),
		"pool": m.pool("FAKE_USDG/USDG wash"), "hostile-pool": m.pool("ETH/HOSTILE v4 3000"),
		"token": m.token("USDG"), "honeypot": m.token("HONEY"), "priced-pool": m.pool("ETH/PROXIED proxy-1967"), "impostor": m.token("FAKE_NVDA"), "hostile-token": m.token("HOSTILE"), "search": "/search?q=usdg",
	} {
		b.open(m.url + path)
		checkLayouts(b, name)
	}
	assert.Empty(t, b.complaints)

	b.open(m.url + m.token("HOSTILE"))
	assert.Contains(t, b.eval(`document.querySelector("h1").innerText`), "<img src=x onerror=alert(1)>")
	b.open(m.url + "/hooks/<b>")
	checkLayouts(b, "not-found")
	checkKeyboard(b, m)
}

func checkLayouts(b *browser, page string) {
	for _, s := range []struct {
		width  int
		scheme string
	}{{1280, "light"}, {980, "dark"}, {780, "light"}, {390, "dark"}, {320, "light"}} {
		b.screen(s.width, 800, s.scheme)
		name := fmt.Sprintf("%s-%d-%s", page, s.width, s.scheme)
		assert.Empty(b.t, b.eval(audit), name)
		if *screenshots != "" {
			b.screenshot(filepath.Join(*screenshots, name+".png"), s.width, int(b.eval(`document.documentElement.scrollHeight`).(float64)))
		}
	}
}

// checkKeyboard filters, opens a hook and searches, with no pointer.
func checkKeyboard(b *browser, m market) {
	t := b.t
	tabTo := func(selector string) {
		for range 60 {
			b.press("Tab")
			require.Equal(t, "solid", b.eval(`getComputedStyle(document.activeElement).outlineStyle`), "focus must show on the way to %s", selector)
			if b.eval(fmt.Sprintf(`document.activeElement.matches(%q)`, selector)) == true {
				return
			}
		}
		require.FailNow(t, "Tab does not reach "+selector)
	}
	enter := func() { b.press("Enter") }

	b.screen(1280, 800, "light")
	b.open(m.url)
	b.press("Tab")
	assert.Equal(t, "Skip to content", b.eval(`document.activeElement.offsetWidth > 50 && document.activeElement.innerText`))
	tabTo("summary")
	enter()
	tabTo("[name=token]")
	b.call("Input.insertText", object{"text": "nvda"}, nil)
	tabTo("[value=beforeSwap]")
	b.press("Space")
	tabTo(".primary")
	b.load(enter)
	assert.Equal(t, "?sort=swaps&window=24h&token=nvda&rating=&flag=beforeSwap", b.eval(`location.search`))

	tabTo(".who a")
	b.load(enter)
	assert.Equal(t, m.hook("dynamic"), b.eval(`location.pathname`))

	tabTo("[type=search]")
	b.call("Input.insertText", object{"text": m.Tokens["TSLA"].Address.Hex()}, nil)
	b.load(enter)
	assert.Equal(t, m.token("TSLA"), b.eval(`location.pathname`))
}
