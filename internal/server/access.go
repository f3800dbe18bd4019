package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/hookline/hookline/internal/server/httpd"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/tools"
)

// minToken is the shortest bearer token that is worth having, in characters.
const minToken = 16

// access decides who is calling and what they may do.
type access struct {
	token   string
	hosts   []string
	origins []string
	proxies []netip.Prefix

	loopback bool // bound to a loopback address
	exposed  bool // other machines can reach it, directly or through a proxy
}

func newAccess(bound net.Addr, opts HTTPOptions) (*access, error) {
	if opts.Token != "" && len(opts.Token) < minToken {
		return nil, fmt.Errorf("HOOKLINE_HTTP_TOKEN must have at least %d characters", minToken)
	}
	a := &access{token: opts.Token, proxies: opts.Proxies, loopback: httpd.IsLoopback(httpd.Hostname(bound.String()))}
	for _, host := range opts.Hosts {
		if host == "" || strings.ContainsAny(host, "/* ") {
			return nil, fmt.Errorf("allowed host %q must be a bare name, such as mcp.example.com", text.Sanitize(host, 80))
		}
		a.hosts = append(a.hosts, httpd.Hostname(host))
	}
	for _, origin := range opts.Origins {
		u, err := url.Parse(strings.ToLower(origin))
		if err != nil || u.Scheme == "" || u.Host == "" || strings.Trim(u.Path, "/") != "" {
			return nil, fmt.Errorf("allowed origin %q must be a scheme and a host, such as https://app.example.com", text.Sanitize(origin, 80))
		}
		a.origins = append(a.origins, u.Scheme+"://"+u.Host)
	}
	a.exposed = !a.loopback || len(a.proxies) > 0 || slices.ContainsFunc(a.hosts, func(host string) bool { return !httpd.IsLoopback(host) })
	return a, nil
}

// ParseProxies reads addresses and CIDR ranges.
func ParseProxies(entries []string) ([]netip.Prefix, error) {
	var proxies []netip.Prefix
	for _, entry := range entries {
		prefix, err := netip.ParsePrefix(entry)
		if address, notBare := netip.ParseAddr(entry); notBare == nil {
			prefix, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("proxy %q must be an IP address or a CIDR range", text.Sanitize(entry, 80))
		}
		proxies = append(proxies, prefix)
	}
	return proxies, nil
}

// guard keeps out web pages of other sites, whether they call us by our address
// (Origin) or point a name of their own at it (Host).
func (a *access) guard(next http.Handler, refuse refusal) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		if !a.knowsHost(httpd.Hostname(r.Host)) {
			refuse(w, r, tools.Errorf(tools.CodeForbidden, "host %q is not allowed; see --allow-host", text.Sanitize(r.Host, 80)))
			return
		}
		switch origin := strings.ToLower(r.Header.Get("Origin")); {
		case origin == "", sameOrigin(origin, r.Host):
		case slices.Contains(a.origins, origin):
			header.Set("Access-Control-Allow-Origin", origin)
			header.Set("Access-Control-Expose-Headers", "Retry-After, WWW-Authenticate")
			if r.Method == http.MethodOptions {
				header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
				w.WriteHeader(http.StatusNoContent)
				return
			}
		default:
			refuse(w, r, tools.Errorf(tools.CodeForbidden, "origin %q is not allowed; see --allow-origin", text.Sanitize(origin, 80)))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// knowsHost lets a public server be called by any IP address: DNS rebinding
// needs a name.
func (a *access) knowsHost(host string) bool {
	_, notAddress := netip.ParseAddr(host)
	return httpd.IsLoopback(host) || slices.Contains(a.hosts, host) || (notAddress == nil && !a.loopback)
}

// sameOrigin ignores the scheme, which a proxy may have ended, and takes all
// spellings of loopback for one.
func sameOrigin(origin, host string) bool {
	from, err := url.Parse(origin)
	if err != nil || from.Host == "" {
		return false
	}
	to := url.URL{Host: strings.ToLower(host)}
	return from.Host == to.Host || (from.Port() == to.Port() && httpd.IsLoopback(from.Hostname()) && httpd.IsLoopback(to.Hostname()))
}

// needsToken spares a private operation's caller who can only be on this machine.
// A proxy makes every caller look local, so a request that bears the marks of
// one is a stranger's even if the operator never declared it.
func (a *access) needsToken(r *http.Request, op *tools.Operation) bool {
	proxied := slices.ContainsFunc([]string{"X-Forwarded-For", "X-Real-Ip", "Forwarded", "Via"},
		func(name string) bool { return r.Header.Get(name) != "" })
	return (a.token != "" || a.exposed || proxied) && (op.Private || op.PrivateWhile != nil && op.PrivateWhile())
}

func (a *access) authorize(r *http.Request, op *tools.Operation) *tools.Error {
	if !a.needsToken(r, op) {
		return nil
	}
	if a.token == "" {
		return tools.Errorf(tools.CodeUnauthorized, "%s needs a bearer token here, and the operator has not set HOOKLINE_HTTP_TOKEN", op.Name)
	}
	scheme, offered, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(offered))), sha256.Sum256([]byte(a.token))
	if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
		return tools.Errorf(tools.CodeUnauthorized, "%s needs this server's token in the header Authorization: Bearer", op.Name)
	}
	return nil
}

// context tells an operation whether its caller could use the private ones.
func (a *access) context(r *http.Request) context.Context {
	if a.authorize(r, &tools.Operation{Spec: tools.Spec{Private: true}}) != nil {
		return tools.AsPublic(r.Context())
	}
	return r.Context()
}

// client is the address that limits are counted by. Each of our proxies appends
// the peer that it saw to X-Forwarded-For, so the client is the last entry that
// is not one of them; anything before that is the client's own claim.
func (a *access) client(r *http.Request) netip.Addr {
	client, _ := netip.ParseAddr(httpd.Hostname(r.RemoteAddr)) // the zero address is a client like any other
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		before, err := netip.ParseAddr(httpd.Hostname(strings.TrimSpace(hop)))
		if err != nil || !slices.ContainsFunc(a.proxies, func(p netip.Prefix) bool { return p.Contains(client.Unmap()) }) {
			break
		}
		client = before
	}
	if client = client.Unmap(); client.Is6() {
		// One subscriber holds a whole /64.
		return netip.PrefixFrom(client, 64).Masked().Addr()
	}
	return client
}
