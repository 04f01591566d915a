package ordered

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestResultsKeepTheirOrderAndABreakEndsTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ended atomic.Int32
		wait := func(ctx context.Context, seconds int) int {
			defer ended.Add(1)
			select {
			case <-ctx.Done():
			case <-time.After(time.Duration(seconds) * time.Second):
			}
			return -seconds
		}
		start := time.Now()
		var got []int
		for item, result := range Map(t.Context(), []int{4, 1, 2, 60, 60, 60}, 2, wait) {
			if got = append(got, result); item == 2 {
				break
			}
		}
		if !slices.Equal(got, []int{-4, -1, -2}) || time.Since(start) != 4*time.Second || ended.Load() < 4 || ended.Load() > 5 {
			t.Errorf("got %v after %s, and %d ended", got, time.Since(start), ended.Load())
		}
	})
}
