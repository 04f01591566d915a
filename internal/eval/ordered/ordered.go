// Package ordered works on several items at a time, and yields the results in
// the items' order.
package ordered

import (
	"context"
	"iter"
	"sync"
)

// Map yields do of each item, with up to jobs of them under way. If the loop
// ends early, their context is cancelled, and Map waits for them to return.
func Map[In, Out any](ctx context.Context, items []In, jobs int, do func(context.Context, In) Out) iter.Seq2[In, Out] {
	return func(yield func(In, Out) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var pending []chan Out
		for i, item := range items {
			for _, next := range items[i+len(pending) : min(i+max(jobs, 1), len(items))] {
				result := make(chan Out, 1)
				pending = append(pending, result)
				running.Go(func() { result <- do(ctx, next) })
			}
			if !yield(item, <-pending[0]) {
				return
			}
			pending = pending[1:]
		}
	}
}
