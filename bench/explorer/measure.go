package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/store"
)

func measure(ctx context.Context, o options, site *httptest.Server, index *store.Store, pages []page) error {
	before, err := index.Status(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("%d pools, %d swaps and %d hooks. Milliseconds over loopback, %d rounds:\n\n", before.Pools, before.Swaps, before.Hooks, o.rounds)
	times := make([][]time.Duration, len(pages))
	for range o.rounds {
		for i, p := range pages {
			took, err := fetch(ctx, site, p)
			if err != nil {
				return err
			}
			times[i] = append(times[i], took)
		}
	}
	missed, results := 0, table.Table{Header: []string{"page", "fastest", "median", "p90", "slowest"}}
	for i, p := range pages {
		results.Add(p.name, quantile(times[i], 0), quantile(times[i], 0.5), quantile(times[i], 0.9), quantile(times[i], 1))
		if times[i][len(times[i])/2] > o.target { // quantile has sorted them
			missed++
		}
	}
	if err := results.WriteText(os.Stdout); err != nil {
		return err
	}
	if err := crowd(ctx, o.clients, site, pages); err != nil {
		return err
	}

	after, err := index.Status(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("Meanwhile the indexer wrote %d blocks and %d swaps.\n", after.HeadBlock-before.HeadBlock, after.Swaps-before.Swaps)
	switch {
	case after.Swaps == before.Swaps:
		return errors.New("the indexer wrote nothing meanwhile; raise -rounds")
	case missed > 0:
		return fmt.Errorf("pages with a median over %s: %d", o.target, missed)
	}
	return nil
}

// crowd has each client fetch every page, starting from a different one.
func crowd(ctx context.Context, clients int, site *httptest.Server, pages []page) error {
	if clients < 1 {
		return nil
	}
	times := make([]time.Duration, clients*len(pages))
	group, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	for client := range clients {
		group.Go(func() (err error) {
			for i := 0; i < len(pages) && err == nil; i++ {
				times[client*len(pages)+i], err = fetch(ctx, site, pages[(client+i)%len(pages)])
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	fmt.Printf("\n%d clients at once: %d pages with no error, %.0f a second, median %s ms, slowest %s ms.\n",
		clients, len(times), float64(len(times))/time.Since(began).Seconds(), quantile(times, 0.5), quantile(times, 1))
	return nil
}

func fetch(ctx context.Context, site *httptest.Server, p page) (time.Duration, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, site.URL+p.path, nil)
	if err != nil {
		return 0, err
	}
	began := time.Now()
	response, err := site.Client().Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if _, err = io.Copy(io.Discard, response.Body); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s", p.path, response.Status)
	}
	return time.Since(began), err
}

// quantile sorts the times, and gives one in milliseconds.
func quantile(times []time.Duration, q float64) table.Figure {
	slices.Sort(times)
	return table.Figure(fmt.Sprintf("%.1f", times[int(q*float64(len(times)-1))].Seconds()*1000))
}
