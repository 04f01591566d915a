//go:build unix

package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

// BenchmarkRepositorySize is a whole repair, tests included, among so many other files.
func BenchmarkRepositorySize(b *testing.B) {
	for _, files := range []int{50, 5_000, 50_000} {
		b.Run(fmt.Sprint(files, "-files"), func(b *testing.B) {
			others := map[string]string{}
			for i := range files {
				others[fmt.Sprintf("src/%d/%d.txt", i/50, i)] = fmt.Sprintln(i)
			}
			w := newWorld(b, others, modeltest.Script())
			var untilFirst time.Duration
			for b.Loop() {
				must(b, writeMissing(w.ws, tiny))
				launched, script := time.Now(), modeltest.Script(fixTiny...)
				w.play(func(r modeltest.Request) modeltest.Step {
					if len(r.Results) == 0 {
						untilFirst += time.Since(launched)
					}
					return script(r)
				})
				w.run(w.agent("--test", "sh check.sh")).ended(b, protocol.StatusOK)
				w.run(w.command("undo", "--workspace", w.ws))
			}
			b.ReportMetric(untilFirst.Seconds()*1000/float64(b.N), "ms-to-first-request")
		})
	}
}

// BenchmarkTestOutput is a run whose red tests print so many megabytes.
func BenchmarkTestOutput(b *testing.B) {
	for _, megabytes := range []int{20, 200} {
		b.Run(fmt.Sprint(megabytes, "-MB"), func(b *testing.B) {
			script := fmt.Sprintf("yes 'a line that some noisy test has logged' | head -c %d000000; exit 1", megabytes)
			w := newWorld(b, map[string]string{"check.sh": script}, modeltest.Script())
			for b.Loop() {
				w.run(w.agent("--test", "sh check.sh", "--max-iters", "1")).ended(b, protocol.StatusFailed)
			}
		})
	}
}
