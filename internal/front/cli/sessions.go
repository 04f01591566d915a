package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

func (a *app) sessionsCommand() *cobra.Command {
	var asJSON bool
	list := func(cmd *cobra.Command, _ []string) error { return a.listSessions(cmd.Context(), asJSON) }
	cmd := &cobra.Command{Use: "sessions", Short: "List, show, export and prune stored sessions", Args: cobra.NoArgs, RunE: list}
	listing := &cobra.Command{Use: "list", Short: "List the sessions, newest first", Args: cobra.NoArgs, RunE: list}
	show := &cobra.Command{Use: "show ID", Short: "Print a session as it ran", Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
		each, printer := a.show(asJSON)
		defer printer.Pause("")
		return a.replay(cmd.Context(), args[0], func(event protocol.Event) error {
			if started, ok := event.Payload().(protocol.RunStarted); ok && !asJSON {
				a.printf("%s", a.style(a.stdout).Said(started.Prompt))
			}
			return each(event)
		})
	}}
	for _, c := range []*cobra.Command{cmd, listing, show} {
		c.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	}
	cmd.AddCommand(listing, show, a.exportCommand(), a.pruneCommand())
	return cmd
}

func (a *app) listSessions(ctx context.Context, asJSON bool) error {
	sessions, err := a.connect(engine.Config{}).List(ctx)
	switch {
	case err != nil:
		return err
	case asJSON:
		return render.JSON(a.stdout, sessions)
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	var bytes int64
	for i, s := range sessions {
		if i == 0 {
			fmt.Fprintln(table, "SESSION\tUPDATED\tMODEL\tWORKSPACE\tFIRST PROMPT")
		}
		if s.Workspace == "" {
			s.Title = "(damaged, or from a newer Helix)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", render.Name(s.Session), s.Updated.Local().Format("2006-01-02 15:04"),
			render.Name(s.Model), render.Name(s.Workspace), text.Line(s.Title, 50))
		bytes += s.Bytes
	}
	if err := table.Flush(); err != nil {
		return err
	}
	state, _ := a.env.StateDir()
	snapshots, err := snapshot.Usage(state)
	fmt.Fprintf(a.stderr, "%s (%s) and %s of snapshots in %s\n", text.Count(len(sessions), "session"), text.Size(bytes), text.Size(snapshots), state)
	return err
}

func (a *app) replay(ctx context.Context, id string, each func(protocol.Event) error) error {
	c := a.connect(engine.Config{})
	if _, err := c.Get(ctx, id); err != nil {
		return err
	}
	for event, err := range c.Events(ctx, id, 0) {
		if err == nil {
			err = each(event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *app) pruneCommand() *cobra.Command {
	var olderThan string
	cmd := &cobra.Command{
		Use:   "prune [ID…]",
		Short: "Delete the named sessions, or else the old ones, with their snapshots",
		RunE: func(cmd *cobra.Command, ids []string) error {
			age, err := parseAge(olderThan)
			if err != nil {
				return err
			}
			return a.prune(cmd.Context(), ids, age)
		},
	}
	cmd.Flags().StringVar(&olderThan, "older-than", "30d", "the `age` from which a session is old, such as 7d or 12h")
	return cmd
}

func parseAge(value string) (time.Duration, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(value, "d"), 10, 16); err == nil && strings.HasSuffix(value, "d") {
		return time.Duration(days) * 24 * time.Hour, nil
	}
	age, err := time.ParseDuration(value)
	if err != nil || age < 0 {
		return 0, usage("--older-than %q is no age: give a number and a unit, such as 7d or 12h", value)
	}
	return age, nil
}

func (a *app) prune(ctx context.Context, ids []string, age time.Duration) error {
	c := a.connect(engine.Config{})
	sessions, err := c.List(ctx)
	if err != nil {
		return err
	}
	if len(ids) == 0 {
		for _, s := range sessions {
			if time.Since(s.Updated) >= age {
				ids = append(ids, s.Session)
			}
		}
		state, _ := a.env.StateDir()
		_, err = snapshot.Prune(state, age)
	}
	deleted := 0
	for _, id := range ids {
		if failure := c.Delete(ctx, id); failure != nil {
			err = errors.Join(err, failure)
		} else {
			deleted++
		}
	}
	a.printf("deleted %s\n", text.Count(deleted, "session"))
	return err
}
