package health

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/store"
)

// Sources are what metrics are read from. Indexer and Client are nil in a process
// that only serves the index.
type Sources struct {
	Index   *store.Store
	Indexer *indexer.Indexer
	Client  *chain.Client
}

// Metrics serves the sources' figures, read afresh for each request.
func Metrics(s Sources) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{s}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

type collector struct{ Sources }

// Describe names nothing, which tells Prometheus to take the metrics as they come.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	m := metrics(out)
	c.collectIndex(m)
	if c.Indexer != nil {
		stats := c.Indexer.Stats()
		m.counter("logs_total", "Logs committed, also when read again.", stats.Logs)
		m.counter("reorgs_total", "Rollbacks of the index.", stats.Reorgs)
		m.counter("faults_total", "Steps that failed and were tried again.", stats.Faults)
	}
	if c.Client != nil {
		c.collectEndpoints(m)
	}
}

func (c collector) collectIndex(m metrics) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	status, err := c.Index.Status(ctx)
	healthy := 0.0
	if err == nil && status.Health().Cause == "" {
		healthy = 1
	}
	m.gauge("healthy", "1 while /healthz answers 200.", healthy)
	m.gauge("wal_bytes", "Size of the write-ahead log.", float64(c.Index.WALSize()))
	if err != nil || status.Empty() {
		return
	}
	m.gauge("head_block", "The newest indexed block.", float64(status.HeadBlock))
	m.gauge("head_timestamp_seconds", "The newest indexed block's time.", float64(status.HeadTime))
	m.gauge("lag_seconds", "Time since the index was last at the chain's head.", status.Lag().Seconds())
	m.gauge("pools", "Pools with a known key.", float64(status.Pools))
	m.gauge("hooks", "Hooks.", float64(status.Hooks))
	m.gauge("swaps", "Swaps of v4 indexed, also those that have aged out.", float64(status.Swaps))
	m.gauge("v3_swaps", "The same for v3.", float64(status.V3Swaps))
	m.gauge("failing_jobs", "Jobs that keep failing.", float64(len(status.Failures)))
	for _, stream := range store.LogStreams {
		m.gauge("missing_blocks", "Blocks that the backfill has still to read.", float64(status.Missing(stream).Blocks()), "stream", string(stream))
	}
}

func (c collector) collectEndpoints(m metrics) {
	for _, e := range c.Client.Stats() {
		m.counter("rpc_requests_total", "HTTP requests to an endpoint.", e.Requests, "endpoint", e.Name)
		m.counter("rpc_calls_total", "JSON-RPC calls inside those requests.", e.Calls, "endpoint", e.Name)
		m.counter("rpc_errors_total", "Failed requests, throttles aside.", e.Errors, "endpoint", e.Name)
		m.counter("rpc_throttles_total", "Requests refused for their rate.", e.Throttles, "endpoint", e.Name)
		m.gauge("rpc_rate_limit", "Units a second that the endpoint is known to allow; 0 for no limit.", e.RateLimit, "endpoint", e.Name)
	}
	for job, s := range c.Client.JobStats() {
		m.counter("job_requests_total", "HTTP requests of a job.", s.Requests, "job_name", job)
		m.emit(prometheus.CounterValue, "job_units_total", "What those count against a rate limit.", s.Units, []string{"job_name", job})
	}
}

// metrics emits values. A label is given as its name and its value.
type metrics chan<- prometheus.Metric

func (m metrics) gauge(name, help string, value float64, label ...string) {
	m.emit(prometheus.GaugeValue, name, help, value, label)
}

func (m metrics) counter(name, help string, value uint64, label ...string) {
	m.emit(prometheus.CounterValue, name, help, float64(value), label)
}

func (m metrics) emit(kind prometheus.ValueType, name, help string, value float64, label []string) {
	half := len(label) / 2
	m <- prometheus.MustNewConstMetric(prometheus.NewDesc("hookline_"+name, help, label[:half], nil), kind, value, label[half:]...)
}
