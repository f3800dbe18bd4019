package provider

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCacheServesAStaleListOnlyForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var cache Cache[int]
		var loads int
		var outage error
		get := func() (int, error) {
			return cache.Get(t.Context(), "P", func(context.Context) (int, error) { loads++; return loads, outage })
		}
		expect := func(value, loaded int) {
			t.Helper()
			got, err := get()
			require.NoError(t, err)
			assert.Equal(t, []int{value, loaded}, []int{got, loads})
		}
		expect(1, 1)
		expect(1, 1)
		time.Sleep(freshFor)
		expect(2, 2)

		outage = errors.New("down")
		time.Sleep(freshFor)
		expect(2, 3)
		expect(2, 3)
		time.Sleep(usableFor)
		_, err := get()
		assert.ErrorIs(t, err, outage)

		outage = nil
		expect(5, 5)
	})
}

func TestCallersShareALoadThatOutlivesThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var cache Cache[int32]
		var loads atomic.Int32
		load := func(ctx context.Context) (int32, error) {
			time.Sleep(5 * time.Second)
			return loads.Add(1), ctx.Err()
		}
		hurried, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := cache.Get(hurried, "P", load)
		assert.EqualError(t, err, "P did not answer in time")

		var callers sync.WaitGroup
		for range 5 {
			callers.Go(func() {
				got, err := cache.Get(t.Context(), "P", load)
				assert.NoError(t, err)
				assert.EqualValues(t, 1, got)
			})
		}
		callers.Wait()
	})
}

func TestClient(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		first := calls.Add(1) == 1
		assert.Empty(t, r.Cookies())
		w.Header().Set("Set-Cookie", "visitor=1")
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		case first:
			w.Header().Set("Retry-After", r.URL.Path[1:])
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			_, _ = w.Write([]byte(`"echo ` + r.Header.Get("Key") + `"`))
		}
	}))
	defer server.Close()
	c := NewClient("P", Endpoint{URL: server.URL, Key: "long-secret"}, "SETTING", "Key", "")
	call := func(path string) (reply string, n int32, err error) {
		calls.Store(0)
		err = c.Do(t.Context(), Call{Path: path}, &reply)
		return reply, calls.Load(), err
	}

	reply, n, err := call("/0")
	require.NoError(t, err)
	assert.Equal(t, "echo [key]", reply)
	assert.EqualValues(t, 2, n)

	_, n, err = call("/60")
	assert.Equal(t, Throttled, AsError(err).Code)
	assert.EqualValues(t, 1, n, "a long Retry-After is not waited out")

	_, n, err = call("/moved")
	assert.ErrorContains(t, err, "HTTP 307")
	assert.EqualValues(t, 1, n)

	server.Close()
	_, _, err = call("/0")
	assert.EqualError(t, err, "P cannot be reached")
}
