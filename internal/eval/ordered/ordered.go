// Package ordered works on several items at a time, and yields the results in
// the items' order.
package ordered

import (
	"context"
	"iter"
	"sync"
	"sync/atomic"
)

// Map yields do of each item, with up to jobs of them under way. If the loop
// ends early, their context is cancelled, and Map waits for them to return.
func Map[In, Out any](ctx context.Context, items []In, jobs int, do func(context.Context, In) Out) iter.Seq2[In, Out] {
	return func(yield func(In, Out) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		results := make([]chan Out, len(items))
		queue := make(chan int, len(items))
		for i := range items {
			results[i] = make(chan Out, 1)
			queue <- i
		}
		close(queue)
		var abandoned atomic.Bool
		defer abandoned.Store(true)
		for range max(jobs, 1) {
			running.Go(func() {
				for i := range queue {
					if !abandoned.Load() {
						results[i] <- do(ctx, items[i])
					}
				}
			})
		}
		for i, item := range items {
			if !yield(item, <-results[i]) {
				return
			}
		}
	}
}
