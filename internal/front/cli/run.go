package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/internal/model/picture"
	"github.com/helixcoder/helix/internal/workbench/demo"
	"github.com/helixcoder/helix/protocol"
)

const (
	demoOpening = "This is a demo: a scripted model drives the real engine on a sample project. Add --workspace . to do real work."
	demoClosing = "That was a demo, and nothing was spent. For real work: helix run --workspace . \"your task\""
)

type runFlags struct {
	agentFlags
	json                    bool
	patch, markdown, engine string
}

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] PROMPT",
		Short: "Change a repository until its tests pass",
		Long: `Change a repository until its tests pass. A prompt of - is read from stdin.
Exits with 0 if the run ends ok, 1 on any other ending, and 2 on bad usage.`,
		Example: `  helix run "anything"
  helix run --workspace . --test "go test ./..." "fix the failing test"
  helix run --workspace . --autonomy --max-cost 1 --patch fix.patch - < issue.md`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.run(cmd.Context(), &flags, args) },
	}
	flags.register(cmd, "the repository to work on (default: an offline demo)")
	flags.add(cmd, config.SessionFlags)
	cmd.Flags().StringVar(&flags.patch, "patch", "", "also write the run's changes to this `file`, for git apply")
	cmd.Flags().StringVar(&flags.markdown, "markdown", "", markdownHelp)
	cmd.Flags().BoolVar(&flags.json, "json", false, "print each event as one line of JSON")
	cmd.Flags().StringVar(&flags.engine, "engine", "", "use the engine that helix serve offers at this `URL`, with HELIX_TOKEN")
	return cmd
}

func (a *app) run(ctx context.Context, flags *runFlags, args []string) error {
	options, err := flags.options(a.env)
	if err != nil {
		return err
	}
	prompt, err := a.prompt(ctx, args)
	if err != nil {
		return err
	}
	patch, err := a.prepareOutput("--patch", flags.patch, ", or print the patch afterwards with `helix diff`")
	if err != nil {
		return err
	}
	defer patch.close()
	markdown, err := a.prepareOutput("--markdown", flags.markdown, "")
	if err != nil {
		return err
	}
	defer markdown.close()
	if flags.engine != "" { // which cannot read this machine's files
		options.Image, err = picture.Inline(options.Image)
		if err != nil {
			return usageError{err}
		}
	}
	c, err := a.dial(flags.engine)
	if err != nil {
		return err
	}
	_, attended := terminal(a.stdin)
	options.Responder = &attended
	session, err := c.Create(ctx, options)
	if err != nil {
		return err
	}
	afterwards := context.WithoutCancel(ctx)
	defer func() { _ = c.Close(afterwards, session.Session) }()

	isDemo := session.Provider == demo.Provider
	w := &watcher{app: a, client: c, session: session.Session, attended: attended, selfAnswer: isDemo && !attended, json: flags.json}
	if w.selfAnswer {
		if _, err := c.Configure(ctx, protocol.Configure{Session: session.Session, Responder: new(true)}); err != nil {
			return err
		}
	}
	if isDemo {
		w.remark(demoOpening)
		defer w.remark(demoClosing)
	}
	a.warn(session.Warnings...)
	result, err := w.follow(ctx, prompt)
	if w.run != "" {
		err = cmp.Or(patch.writePatch(afterwards, c, session.Session, w.run), markdown.writeEvidence(&w.evidence), err)
	}
	if err == nil && result.Status != protocol.StatusOK {
		return errFailed
	}
	return err
}

// prompt joins the arguments, so that a prompt works without quotes too.
func (a *app) prompt(ctx context.Context, args []string) (prompt string, err error) {
	prompt = strings.Join(args, " ")
	if prompt == "-" {
		prompt, err = interruptible(ctx, func() (string, error) { return text.Read(a.stdin, protocol.MaxPromptBytes) })
	}
	switch {
	case ctx.Err() != nil:
		return "", errFailed
	case err != nil:
		return "", usage("the prompt on stdin cannot be used: %w", err)
	case strings.TrimSpace(prompt) == "":
		return "", usage(`there is no prompt: say what to do, as in helix run "fix the failing test", or pipe it to helix run -`)
	}
	return prompt, nil
}

// interruptible stops waiting for a read, which cannot itself be stopped, when ctx ends.
func interruptible(ctx context.Context, read func() (string, error)) (string, error) {
	var got string
	done := make(chan error, 1)
	go func() {
		var err error
		got, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return got, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// dial returns the client of a served engine or, with no address, of a new one.
func (a *app) dial(address string) (*client.Client, error) {
	if address == "" {
		return a.connect(engine.Config{}), nil
	}
	if u, err := url.Parse(address); err != nil || u.Host == "" || !slices.Contains([]string{"http", "https"}, u.Scheme) {
		return nil, usage("--engine takes the URL that `helix serve` prints, such as http://127.0.0.1:7433")
	}
	if a.token() == "" {
		return nil, usage("HELIX_TOKEN is not set: export the token of `helix serve`")
	}
	return client.New(address, a.token()), nil
}

// show returns what prints events: as JSON lines, or for a person.
func (a *app) show(asJSON bool) (each func(protocol.Event) error, printer *render.Printer) {
	if asJSON {
		return func(e protocol.Event) error { return render.JSON(a.stdout, e) }, render.NewPrinter(io.Discard, render.Style{})
	}
	printer = render.NewPrinter(a.stdout, a.style(a.stdout))
	return printer.Event, printer
}

func (a *app) printf(format string, args ...any) { fmt.Fprintf(a.stdout, format, args...) }
