package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/protocol"
)

func follow(t *testing.T, engine http.HandlerFunc) (seqs []int64, failure error) {
	for event, err := range client.InProcess(engine).Events(t.Context(), "s", 0) {
		failure = err
		if err == nil {
			seqs = append(seqs, event.Seq)
		}
	}
	return seqs, failure
}

func TestEventsResumeAcrossBrokenStreams(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		requests := 0
		seqs, err := follow(t, func(w http.ResponseWriter, r *http.Request) {
			last, _ := strconv.Atoi(r.Header.Get("Last-Event-ID"))
			requests++
			switch {
			case requests%2 == 0:
				w.WriteHeader(http.StatusBadGateway)
			case last == 12:
				w.WriteHeader(http.StatusNoContent)
			default:
				fmt.Fprintf(w, ":\n\nid: %d\ndata: {\"seq\":%[1]d}\n\ndata: {\"seq\":", last+1)
			}
		})
		if err != nil || len(seqs) != 12 || !slices.IsSorted(seqs) || seqs[11] != 12 {
			t.Errorf("%v, %v", seqs, err)
		}
	})
}

func TestEventsGiveUp(t *testing.T) {
	for status, wantRequests := range map[int]int{http.StatusUnauthorized: 1, http.StatusBadGateway: 9} {
		synctest.Test(t, func(t *testing.T) {
			requests := 0
			_, err := follow(t, func(w http.ResponseWriter, _ *http.Request) { requests++; w.WriteHeader(status) })
			if _, refused := errors.AsType[*protocol.Error](err); err == nil || requests != wantRequests || refused != (wantRequests == 1) {
				t.Errorf("status %d: %v after %d requests", status, err, requests)
			}
		})
	}
}

// A cancel that was still on its way could end the session's next run.
func TestFollowOutlastsItsCancel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var answered atomic.Bool
		engine := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				fmt.Fprint(w, "data: {\"seq\":1,\"type\":\"run.completed\",\"data\":{}}\n\n")
				return
			}
			time.Sleep(time.Second) // of the test's own clock
			answered.Store(true)
		})
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := client.InProcess(engine).Follow(ctx, "s", protocol.RunRef{}, nil)
		if err != nil || !answered.Load() {
			t.Errorf("Follow returned %v, and its cancel was answered: %v", err, answered.Load())
		}
	})
}
