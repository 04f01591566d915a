package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/engine"
)

const minToken = 16

func (a *app) serveCommand() *cobra.Command {
	var flags agentFlags
	var address string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Offer the engine over HTTP",
		Long: `Offer the engine over HTTP, and print its URL. Every request needs the bearer
token in HELIX_TOKEN, which is generated if it is not set. The other flags are
the defaults of every session, and the most that a client can ask for.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), &flags, address) },
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:0", "the `address` to listen on; port 0 picks a free one")
	flags.register(cmd, "the folder that clients may work in (default: only the offline demo)")
	return cmd
}

// token drops the spaces around HELIX_TOKEN, which no header could carry.
func (a *app) token() string { return strings.TrimSpace(a.env.Get("HELIX_TOKEN")) }

func (a *app) serve(ctx context.Context, flags *agentFlags, address string) error {
	operator, err := flags.options(a.env)
	if err != nil {
		return err
	}
	// What would fail every session fails here, once.
	trial := a.connect(engine.Config{})
	session, err := trial.Create(ctx, operator)
	if err == nil {
		err = trial.Close(ctx, session.Session)
	}
	if err != nil {
		return err
	}
	if operator.Workspace != "" {
		operator.Workspace = session.Workspace
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return usage("--listen: %w", err)
	}
	defer listener.Close()
	host, _, _ := net.SplitHostPort(listener.Addr().String())
	token := a.token()
	local := config.IsLoopback(host)
	if token != "" && len(token) < minToken {
		weak := fmt.Sprintf("HELIX_TOKEN is easy to guess: use %d characters or more, or unset it to have one generated", minToken)
		if !local {
			return usage("%s", weak)
		}
		session.Warnings = append(session.Warnings, weak)
	}
	a.printf("http://%s\n", listener.Addr())
	a.warn(session.Warnings...)
	if !local {
		a.warn("other machines can reach this address, and nothing is encrypted: put a TLS proxy in front")
	}
	if operator.Workspace == "" {
		a.warn("without --workspace, every session is the offline demo")
	}
	if token == "" {
		token = rand.Text()
		fmt.Fprintf(a.stderr, "HELIX_TOKEN=%s\n", token)
	}
	return engine.New(engine.Config{Env: a.env, Operator: &operator}).Serve(ctx, listener, token)
}
