package chain

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/hookline/hookline/internal/text"
)

const (
	redacted = "***"
	// minSecret spares parts of a URL such as "v2" and "rpc", which hold no key.
	minSecret = 4
	// maxMessage is in runes, and fits the longest message known from a provider.
	maxMessage = 240
)

// longWord is long enough to give part of a key away.
var longWord = regexp.MustCompile(`[0-9A-Za-z]{8,}`)

// redactor cleans a provider's text, which may echo the URL's keys.
type redactor struct {
	secrets string         // in lower case, one a line
	pattern *regexp.Regexp // nil without secrets
}

func newRedactor(u *url.URL) redactor {
	parts := strings.FieldsFunc(u.EscapedPath()+"/"+u.RawQuery, func(r rune) bool { return strings.ContainsRune("/&=;", r) })
	if u.User != nil {
		password, _ := u.User.Password()
		pair := u.User.Username() + ":" + password
		parts = append(parts, u.User.Username(), password, pair, u.User.String(), base64.StdEncoding.EncodeToString([]byte(pair)))
	}
	var secrets []string
	for _, part := range append(parts, u.RawQuery) {
		inPath, _ := url.PathUnescape(part)
		inQuery, _ := url.QueryUnescape(part)
		for _, form := range []string{part, inPath, inQuery, url.QueryEscape(inPath)} {
			if form = strings.ToValidUTF8(form, ""); len(form) >= minSecret {
				secrets = append(secrets, form)
			}
		}
	}
	if len(secrets) == 0 {
		return redactor{}
	}
	r := redactor{secrets: strings.ToLower(strings.Join(secrets, "\n"))}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for i, secret := range secrets {
		secrets[i] = regexp.QuoteMeta(secret)
	}
	r.pattern = regexp.MustCompile("(?i)" + strings.Join(secrets, "|"))
	return r
}

// clean removes the keys, whole or cut short, and makes the rest safe to show.
func (r redactor) clean(message string) string {
	if r.pattern != nil {
		message = r.pattern.ReplaceAllLiteralString(message[:min(len(message), 16*maxMessage)], redacted)
		message = longWord.ReplaceAllStringFunc(message, func(word string) string {
			if strings.Contains(r.secrets, strings.ToLower(word)) {
				return redacted
			}
			return word
		})
	}
	return text.Sanitize(message, maxMessage)
}
