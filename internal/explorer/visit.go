package explorer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookline/hookline/internal/token/genuine"
	"github.com/hookline/hookline/store"
)

const (
	// pageSize is the rows in one page of a list.
	pageSize = 25
	maxPage  = 100_000
)

// visit is one request, and what every page needs of the index.
type visit struct {
	*site
	request *http.Request
	query   url.Values
	status  store.Status
	genuine genuine.Set
}

func (s *site) newVisit(r *http.Request) (v *visit, err error) {
	v = &visit{site: s, request: r, query: r.URL.Query()}
	if v.status, err = s.index.Status(r.Context()); err != nil {
		return nil, err
	}
	v.genuine, err = genuine.Load(r.Context(), s.index, s.profile)
	return v, err
}

func (v *visit) ctx() context.Context { return v.request.Context() }

// now is this machine's time, unless the chain is ahead of it.
func (v *visit) now() time.Time {
	return time.Unix(max(time.Now().Unix(), int64(v.status.HeadTime)), 0)
}

// with is this page's address with one parameter changed, from the first row of its list.
func (v *visit) with(name, value string) string {
	query := maps.Clone(v.query)
	query.Del("page")
	query.Set(name, value)
	return v.link(query)
}

// only is this page's address with none but these parameters.
func (v *visit) only(names ...string) string {
	query := maps.Clone(v.query)
	maps.DeleteFunc(query, func(name string, _ []string) bool { return !slices.Contains(names, name) })
	return v.link(query)
}

func (v *visit) link(query url.Values) string {
	maps.DeleteFunc(query, func(_ string, values []string) bool { return strings.Join(values, "") == "" })
	return (&url.URL{Path: v.request.URL.Path, RawQuery: query.Encode()}).String()
}

// choice is one of a row of links that each set a parameter.
type choice struct {
	Label, Link string
	Current     bool
}

func (v *visit) choices(name, current string, values ...string) (choices []choice) {
	for _, value := range values {
		choices = append(choices, choice{value, v.with(name, value), value == current})
	}
	return choices
}

// offset is the number of rows before the page asked for.
func (v *visit) offset() (int, error) {
	n, err := strconv.Atoi(cmp.Or(v.query.Get("page"), "1"))
	if err != nil || n < 1 || n > maxPage {
		return 0, badRequest(errors.New("page must be a number from 1 to 100,000"))
	}
	return (n - 1) * pageSize, nil
}

// pager links to the pages on either side, where there are any.
type pager struct{ Previous, Next, Anchor string }

func (v *visit) pager(offset int, more bool) (p pager) {
	current := offset/pageSize + 1
	if current > 1 {
		p.Previous = v.with("page", strconv.Itoa(current-1))
	}
	if more {
		p.Next = v.with("page", strconv.Itoa(current+1))
	}
	return p
}

// outside links to the profile's block explorer, if it has one.
func (s *site) outside(kind, id string) string {
	if s.profile.ExplorerURL == "" {
		return ""
	}
	return strings.TrimRight(s.profile.ExplorerURL, "/") + "/" + kind + "/" + id
}
