// Package fleet makes an eval's attempts on many machines, through Temporal.
//
// Each attempt is a workflow of its own, with one activity. So no history grows
// with the suite, and a workflow's ID is all it takes to count an attempt once.
package fleet

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/pflag"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
)

const (
	workflowName = "helix.attempt.v1"
	activityName = "helix.run.v1"
	// maxPayload, after compression, stays clear of Temporal's limit of 2 MiB.
	maxPayload = 1536 << 10
	dialWait   = 10 * time.Second
)

// Temporal is a task queue on a Temporal server.
type Temporal struct {
	address, namespace, queue string
	useTLS                    bool
	lostAfter                 time.Duration
	client                    client.Client
}

// Flags adds the options that say where the queue is.
func (t *Temporal) Flags(set *pflag.FlagSet) {
	set.StringVar(&t.address, "temporal", "127.0.0.1:7233", "the Temporal server's `address`")
	set.StringVar(&t.namespace, "namespace", "default", "its `namespace`")
	set.StringVar(&t.queue, "queue", "helix", "the task `queue`; use one for each repository")
	set.BoolVar(&t.useTLS, "tls", false, "connect with TLS, as TEMPORAL_API_KEY also does")
	set.DurationVar(&t.lostAfter, "lost-after", time.Minute, "how long a worker may be silent before its attempts go to another")
}

// Connect reaches the server. apiKey may be empty.
func (t *Temporal) Connect(ctx context.Context, apiKey string) (err error) {
	if t.lostAfter < 2*time.Second {
		return fmt.Errorf("--lost-after is %s: give 2s or more", t.lostAfter)
	}
	options := client.Options{HostPort: t.address, Namespace: t.namespace, DataConverter: compressing(), Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))}
	if t.useTLS || apiKey != "" {
		options.ConnectionOptions.TLS = &tls.Config{}
	}
	if apiKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(apiKey)
	}
	ctx, cancel := context.WithTimeout(ctx, dialWait)
	defer cancel()
	if t.client, err = client.DialContext(ctx, options); err != nil {
		return fmt.Errorf("no Temporal server answers at %s: start one with `temporal server start-dev`, or name one with --temporal (%w)", t.address, err)
	}
	return nil
}

// Close ends the connection.
func (t *Temporal) Close() { t.client.Close() }

func compressing() converter.DataConverter {
	return converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), converter.NewZlibCodec(converter.ZlibCodecOptions{}))
}

func fits[T any](value T) bool {
	payload, err := compressing().ToPayload(value)
	return err == nil && len(payload.GetData()) <= maxPayload
}
