// Package explorer serves web pages on the index. They are rendered on the
// server, run no script, and load nothing from elsewhere. It never calls the chain.
package explorer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
)

// Timeout is the longest that one page may spend waiting for and reading the index.
const Timeout = 10 * time.Second

// maxVisits is how many pages are read at once. The rest wait in turn, which
// leaves some of the store's connections to an indexer in the same process.
const maxVisits = 4

const contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

type site struct {
	index   *store.Store
	profile *chain.Profile
	// passports has no client: it is only asked for those that the index holds.
	passports *passport.Inspector
	turns     *semaphore.Weighted
	log       *slog.Logger
}

// New returns the explorer, to be served at the root of a site.
func New(index *store.Store, p *chain.Profile, log *slog.Logger) http.Handler {
	s := &site{index, p, passport.NewInspector(nil, p, index, passport.Options{}), semaphore.NewWeighted(maxVisits), log}
	mux := http.NewServeMux()
	for pattern, build := range map[string]builder{
		"/{$}":              (*visit).ranking,
		"/hooks/{address}":  (*visit).hook,
		"/pools/{id}":       (*visit).pool,
		"/tokens/{address}": (*visit).token,
		"/search":           (*visit).search,
		"/changes":          (*visit).changes,
		"/status":           (*visit).health,
		"/":                 func(*visit) (page, error) { return page{}, notFound("There is no page at this address.") },
	} {
		mux.Handle("GET "+pattern, s.handler(build))
	}
	for _, a := range assets {
		mux.Handle("GET "+a.path, a)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		mux.ServeHTTP(w, r)
	})
}

// A builder reads what one page shows.
type builder func(*visit) (page, error)

// page is a template and its data, or else a redirect.
type page struct {
	Template, Title string
	Body            any
	// refused marks a form that is shown again with its mistake.
	refused  bool
	redirect string
}

// frame is a page with what surrounds every page.
type frame struct {
	page
	Chain, Query, Problem string
	Status                store.Status
}

// refusal is a request that gets an explanation in place of its page.
type refusal struct {
	code    int
	message string
}

func (r refusal) Error() string { return r.message }

func notFound(format string, args ...any) error {
	return refusal{http.StatusNotFound, fmt.Sprintf(format, args...)}
}

func badRequest(cause error) error {
	return refusal{http.StatusBadRequest, "The " + cause.Error() + "."}
}

func (s *site) handler(build builder) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), Timeout)
		defer cancel()
		f, code := s.answer(r.WithContext(ctx), build)
		if f.redirect != "" {
			http.Redirect(w, r, f.redirect, http.StatusFound)
			return
		}
		var html bytes.Buffer
		if err := templates[f.Template].Execute(&html, f); err != nil {
			s.log.Error("cannot render a page", "page", f.Template, "error", err)
			http.Error(w, "the page cannot be rendered", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Length", strconv.Itoa(html.Len()))
		w.Header().Set("Cache-Control", "no-cache")
		w.WriteHeader(code)
		_, _ = html.WriteTo(w) // fails only if the client has left
	}
}

// answer builds a page, or the page that says why there is none.
func (s *site) answer(r *http.Request, build builder) (frame, int) {
	f := frame{Chain: s.profile.Name, Query: text.Sanitize(r.URL.Query().Get("q"), maxQuery)}
	err := s.fill(&f, r, build)
	switch {
	case err == nil && f.refused:
		return f, http.StatusBadRequest
	case err == nil:
		return f, http.StatusOK
	}
	refused, explained := errors.AsType[refusal](err)
	if errors.Is(err, index.ErrOutdated) {
		refused = refusal{http.StatusServiceUnavailable, "The index cannot be read: " + index.ErrOutdated.Error() + "."}
	} else if !explained {
		refused = refusal{http.StatusServiceUnavailable, "The index cannot be read just now. The server's log says why."}
		if !errors.Is(r.Context().Err(), context.Canceled) {
			s.log.Warn("cannot read a page", "route", r.Pattern, "error", err)
		}
	}
	f.page = page{Template: "refusal", Title: http.StatusText(refused.code), Body: refused.message}
	return f, refused.code
}

func (s *site) fill(f *frame, r *http.Request, build builder) error {
	if err := s.turns.Acquire(r.Context(), 1); err != nil {
		return err
	}
	defer s.turns.Release(1)
	v, err := s.newVisit(r)
	if err != nil {
		return err
	}
	f.Status, f.Problem = v.status, v.status.Problem(0)
	f.page, err = build(v)
	return err
}
