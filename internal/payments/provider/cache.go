package provider

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	freshFor    = 5 * time.Minute
	usableFor   = time.Hour        // while the provider cannot be asked
	retryAfter  = 30 * time.Second // between attempts to replace a stale list
	loadTimeout = 30 * time.Second
)

// Cache keeps one of a provider's lists. Its zero value is ready.
type Cache[T any] struct {
	flight singleflight.Group

	mu           sync.Mutex
	value        T
	loaded, next time.Time
}

// Get returns the list, and loads it when it is due. Callers share one load, which
// outlives any of them that gives up. A failure is never cached.
func (c *Cache[T]) Get(ctx context.Context, name string, load func(context.Context) (T, error)) (T, error) {
	if value, usable, due := c.peek(); usable && !due {
		return value, nil
	}
	done := c.flight.DoChan("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
		defer cancel()
		c.postpone()
		value, err := load(ctx)
		if err == nil {
			c.store(value)
		}
		return nil, err
	})
	var err error
	select {
	case result := <-done:
		err = result.Err
	case <-ctx.Done():
		err = Errorf(Unavailable, "%s did not answer in time", name)
	}
	value, usable, _ := c.peek()
	if usable {
		return value, nil
	}
	return *new(T), err
}

func (c *Cache[T]) peek() (value T, usable, due bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.value, time.Since(c.loaded) < usableFor, !time.Now().Before(c.next)
}

func (c *Cache[T]) postpone() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.next = time.Now().Add(retryAfter)
}

func (c *Cache[T]) store(value T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.value, c.loaded, c.next = value, time.Now(), time.Now().Add(freshFor)
}
