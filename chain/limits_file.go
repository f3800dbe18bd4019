package chain

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"math"
	"net/url"
	"os"
	"sync"

	"github.com/hookline/hookline/chain/internal/adapt"
	"github.com/hookline/hookline/internal/ledger/durable"
)

// limitsFile keeps learnt rate limits across restarts, since learning one may
// cost a lockout. Without it the client still works, so failures are only logged.
type limitsFile struct {
	path string // empty keeps nothing
	log  *slog.Logger
	mu   sync.Mutex
}

// limitKey names an endpoint by its host and two bytes of its URL's hash. Those
// tell a new plan at the same provider from the old one, and give no key away.
func limitKey(u *url.URL) string {
	sum := sha256.Sum256([]byte(u.String()))
	return fmt.Sprintf("%s %x", u.Host, sum[:2])
}

func (f *limitsFile) read() map[string]adapt.Learnt {
	if f.path == "" {
		return nil
	}
	var limits map[string]adapt.Learnt
	content, err := os.ReadFile(f.path)
	if err == nil {
		err = json.Unmarshal(content, &limits)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.log.Warn("rate limits will be learnt anew", "file", f.path, "cause", err)
		return nil
	}
	return limits
}

// save writes an endpoint's present limit, and keeps what other processes have learnt of others.
func (f *limitsFile) save(e *endpoint) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var learnt adapt.Learnt
	e.locked(func() { learnt = e.limit.Learnt })
	f.log.Info("pacing under a rate limit", "endpoint", e.name, "unitsPerSecond", math.Round(learnt.Rate), "keptIn", f.path)
	if f.path == "" {
		return
	}
	limits := map[string]adapt.Learnt{}
	maps.Copy(limits, f.read())
	limits[e.limitKey] = learnt
	content, err := json.MarshalIndent(limits, "", "  ")
	if err == nil {
		err = durable.WriteFile(f.path, content)
	}
	if err != nil {
		f.log.Warn("the rate limit will not outlast a restart", "file", f.path, "cause", err)
	}
}
