package explorer

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/uniswap"
)

var (
	//go:embed templates
	templateFiles embed.FS
	//go:embed static/style.css
	stylesheet string
	//go:embed static/icon.svg
	icon string
)

// asset is a file whose path names its content, so that a browser may keep it for ever.
type asset struct{ path, mediaType, content string }

func newAsset(name, mediaType, content string) asset {
	return asset{fmt.Sprintf("/static/%.4x-%s", sha256.Sum256([]byte(content)), name), mediaType, content}
}

func (a asset) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", a.mediaType)
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	fmt.Fprint(w, a.content)
}

var assets = map[string]asset{
	"style": newAsset("style.css", "text/css; charset=utf-8", stylesheet),
	"icon":  newAsset("icon.svg", "image/svg+xml", icon),
}

// maxSentence is the most characters shown of a reason or a detail, which may quote a contract.
const maxSentence = 1000

var functions = template.FuncMap{
	"asset":       func(name string) string { return assets[name].path },
	"sanitize":    func(s string) string { return text.Sanitize(s, maxSentence) },
	"hex":         text.Hex,
	"short":       short,
	"count":       report.Count[int64],
	"plural":      report.Plural[int],
	"int":         func(n int64) int { return int(n) },
	"usd":         report.USD,
	"volume":      report.Volume,
	"earnings":    report.Earnings,
	"audited":     report.Audited,
	"rate":        func(pct float64) string { return fmt.Sprintf("%.1f%%", pct) },
	"take":        report.Take,
	"time":        report.Time,
	"blocks":      report.Blocks,
	"minute":      minute,
	"fee":         uniswap.FeeLabel,
	"aroundTicks": func(s string) []string { return strings.Split(s, "`") },
	"aroundHex":   aroundHex,
	"odd":         func(n int) bool { return n%2 == 1 },
}

var templates = parseTemplates("ranking", "hook", "pool", "token", "search", "changes", "status", "refusal")

// parseTemplates gives each page the layout and the shared parts.
func parseTemplates(pages ...string) map[string]*template.Template {
	shared := template.Must(template.New("layout.html").Funcs(functions).ParseFS(templateFiles, "templates/layout.html", "templates/parts.html", "templates/market.html"))
	parsed := map[string]*template.Template{}
	for _, name := range pages {
		parsed[name] = template.Must(template.Must(shared.Clone()).ParseFS(templateFiles, "templates/"+name+".html"))
	}
	return parsed
}

// short keeps both ends of an address or a hash.
func short(hex string) string { return hex[:8] + "…" + hex[len(hex)-4:] }

func minute(unix uint64) string { return time.Unix(int64(unix), 0).UTC().Format("Jan 2, 15:04") }

var longHex = regexp.MustCompile(`\b0x[0-9a-f]{40,}\b`)

// aroundHex splits a sentence so that its addresses and hashes are the odd parts.
func aroundHex(s string) (parts []string) {
	from := 0
	for _, match := range longHex.FindAllStringIndex(s, -1) {
		parts, from = append(parts, s[from:match[0]], s[match[0]:match[1]]), match[1]
	}
	return append(parts, s[from:])
}
