//go:build unix

package ratelimit

import (
	"context"
	"database/sql"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

const (
	// A block comes every step, and a quote every quoteEvery.
	step       = time.Second
	quoteEvery = 5 * time.Second
	patience   = 30 * time.Minute
)

// run is an indexer and a quoting server that share one rate limit.
type run struct {
	*testing.T
	market  *market
	limiter *fakechain.Limiter
	profile chain.Profile
	client  *chain.Client // the indexer's
	db      *sql.DB
}

func (r *run) connect() *chain.Client {
	return fakechain.Connect(&r.profile, chain.Options{Backoff: 250 * time.Millisecond, Timeout: 10 * time.Second}, r.limiter)
}

func (m *market) measure(t *testing.T, f *figures) {
	r := &run{T: t, market: m, profile: *m.Profile}
	r.limiter = fakechain.NewLimiter(fakechain.NewProxy(m.URL, fakechain.Official()), fakechain.OfficialLimit())
	r.profile.RateLimits = map[string]float64{"rpc1.invalid": fakechain.OfficialLimit().Rate} // as the built-in profile states it
	r.profile.SourcifyURL, r.client = "", r.connect()
	index, err := store.Open(t.Context(), m.index, &r.profile)
	require.NoError(t, err)
	defer index.Close()
	r.db, err = sql.Open("sqlite", index.Path())
	require.NoError(t, err)
	defer r.db.Close()

	inspector := passport.NewInspector(r.client.Background(), &r.profile, index, passport.Options{TrustAge: -1})
	x, err := indexer.New(r.client, &r.profile, index, indexer.Options{Inspector: inspector})
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	var group sync.WaitGroup
	defer group.Wait()
	defer stop()
	group.Go(func() { assert.NoError(t, x.Run(ctx)) })
	group.Go(func() { r.quote(ctx, f) })

	start := time.Now()
	r.firstInspections(f)
	r.upgrade(f)
	r.audits(f)
	f.elapsed, f.lockouts = time.Since(start), r.limiter.Usage().Lockouts
}

// quote stands for a server: three round trips of three calls each, which nothing paces.
func (r *run) quote(ctx context.Context, f *figures) {
	client := r.connect()
	for ; ctx.Err() == nil; time.Sleep(quoteEvery) {
		refused := r.limiter.Usage().Refused
		for range 3 {
			var heads [3]chain.Header
			_ = client.Batch(ctx, chain.HeaderAt(chain.Latest, &heads[0]), chain.HeaderAt(chain.Latest, &heads[1]), chain.HeaderAt(chain.Latest, &heads[2]))
		}
		if f.quotes++; r.limiter.Usage().Refused > refused {
			f.lost++
		}
	}
}

func (r *run) change(change func() error) {
	r.market.changes <- change
	require.NoError(r, <-r.market.done)
}

func (r *run) count(query string, args ...any) (n int) {
	require.NoError(r, r.db.QueryRowContext(r.Context(), query, args...).Scan(&n))
	return n
}

// until lets the chain grow until a condition holds, and returns how long that took.
func (r *run) until(what string, holds func() bool) time.Duration {
	start := time.Now()
	for !holds() {
		require.Less(r, time.Since(start), patience, what)
		r.change(func() error { return r.market.Mine(context.Background(), 1) })
		time.Sleep(step)
	}
	return time.Since(start)
}

func (r *run) wait(d time.Duration) {
	end := time.Now().Add(d)
	r.until("a wait", func() bool { return !time.Now().Before(end) })
}

func (r *run) units(jobs ...string) (units float64) {
	for _, job := range jobs {
		units += r.client.JobStats()[job].Units
	}
	return units
}

// firstInspections also makes a hook once they have begun.
func (r *run) firstInspections(f *figures) {
	probeUnits := func() float64 { return r.units("probes", "new hooks") }
	var start time.Time
	var cpu time.Duration
	r.until("the first probe", func() bool {
		begun := probeUnits() > 0
		if !begun {
			start, cpu = time.Now(), cpuTime()
		}
		return begun
	})
	var pool uniswap.Pool
	r.change(func() error {
		_, spec, err := r.market.launch("owner-fee")
		if err == nil {
			pool, err = r.market.NewPool(context.Background(), spec)
		}
		return err
	})
	made := time.Now()
	r.until("every verdict", func() bool {
		judged := r.count(`SELECT count(*) FROM v_pool_verdicts WHERE verdict != 'unknown' AND pool_id != ?`, pool.String())
		if f.waited == 0 && judged == len(r.market.pools) {
			f.waited, f.cpu, f.units = time.Since(start), cpuTime()-cpu, probeUnits()
		}
		if f.newHook == 0 && r.count(`SELECT count(*) FROM v_pool_verdicts WHERE pool_id = ?`, pool.String()) > 0 {
			f.newHook = time.Since(made)
		}
		return f.waited > 0 && f.newHook > 0
	})
}

// upgrade comes at the worst moment: just after the hook's pin was compared.
func (r *run) upgrade(f *figures) {
	hook := r.market.hooks[0]
	nextCheck := func() time.Duration {
		checked := func() int {
			return r.count(`SELECT checked_block FROM v_pins WHERE address = lower(?)`, hook.Address.Hex())
		}
		last := checked()
		return r.until("a pin check", func() bool { return checked() > last })
	}
	nextCheck()
	before := r.units("pins")
	period := nextCheck()
	f.checkUnits = (r.units("pins") - before) / period.Seconds()
	r.change(func() error {
		_, err := r.market.UpgradeHook(context.Background(), hook, 40)
		return err
	})
	f.alerted = r.until("the alert", func() bool { return r.count(`SELECT count(*) FROM alerts WHERE kind = 'code-changed'`) > 0 })
}

// audits trades in some pools, each in a block of its own, and waits for their replays.
func (r *run) audits(f *figures) {
	const mostFills = 40
	audited := func() int { return r.count(`SELECT count(*) FROM v_fills`) }
	r.until("the first fills", func() bool { return audited() >= len(r.market.pools) })
	fills, units := audited(), r.units("audit")
	pools := r.market.pools[:min(len(r.market.pools), mostFills)]
	for _, pool := range pools {
		r.change(func() error { return r.market.buy(pool) })
	}
	r.wait(30 * time.Second)
	r.until("an audit", func() bool { return audited() > fills })
	f.fills, f.auditUnits = audited()-fills, r.units("audit")-units
}
