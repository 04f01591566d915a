package snapshot

import (
	"os"
	"strconv"
	"testing"
)

func TestWhatIsWrittenBetweenStepsIsTheRunsWhileItWatches(t *testing.T) {
	f := setUp(t, files{".gitignore": "ignored\n", "ignored": "mine", "a": "a", "log": "old"})
	before := listing(f.dir, false)
	f.run.Watch(func() bool { return true })
	f.command(func() {})

	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for i := 0; ; i++ {
			_ = os.WriteFile(f.path("log"), []byte(strconv.Itoa(i)), 0o644)
			_ = os.WriteFile(f.path("made"+strconv.Itoa(i%50)), []byte("x"), 0o644)
			select {
			case <-stop:
				return
			default:
			}
		}
	}()
	for i := range 10 {
		f.edit("a", strconv.Itoa(i))
		f.edit("ignored", strconv.Itoa(i))
	}
	close(stop)
	<-stopped
	f.check(f.run.Settle(t.Context()))

	f.write(files{"later": "the user's"})
	f.undo()
	f.equal(f.read("later"), "the user's")
	f.check(os.Remove(f.path("later")))
	f.check(os.RemoveAll(f.path(".helix-kept"))) // as after any commands beside a change to an ignored file
	f.equal(listing(f.dir, false), before)
}
