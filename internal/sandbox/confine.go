package sandbox

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/environ"
	"github.com/helixcoder/helix/internal/sandbox/supervisor"
	"github.com/helixcoder/helix/internal/toolchain"
)

// confine adds the confinement to spec. Call release once the command has ended.
func (s *Sandbox) confine(ctx context.Context, spec *supervisor.Spec, writable []string) (release func() error, err error) {
	release = func() error { return nil }
	if s.Level() == Off {
		return release, nil
	}
	p, err := s.plan(ctx)
	if err != nil {
		return nil, err
	}
	for _, dir := range writable {
		p.set(dir, supervisor.Write, anyAccess...)
	}
	if s.support.Method == namespaces {
		// Out of sight of its environment, Python would run as the system's, without a word.
		if environment := filepath.Dir(filepath.Dir(spec.Path)); toolchain.IsVirtualEnv(environment) {
			p.reveal(environment)
		}
		p.reveal(spec.Path)
		spec.Env = append(spec.Env, toolchain.ConfinedEnv(spec.Env, "/tmp")...)
		spec.Jail = p.jail(s.support, s.config.AllowNet || s.network != nil)
		spec.Jail.StandIn = s.standIn
		spec.Jail.Layered = s.layeredCaches(p)
		spec.Env = append(spec.Env, s.lfsVariables("/tmp")...)
		return release, nil
	}

	// With no mounts, the private temporary folder is a real one.
	temp, err := os.MkdirTemp("", "helix-")
	if err != nil {
		return nil, err
	}
	p.rules[p.resolve(temp)] = supervisor.Write
	for _, name := range s.tempVariables() {
		spec.Env = append(spec.Env, name+"="+temp)
	}
	spec.Env = append(spec.Env, toolchain.ConfinedEnv(spec.Env, temp)...)
	spec.Env = append(spec.Env, s.lfsVariables(temp)...)
	checkGit := func() error { return nil }
	if s.support.Method == seatbelt {
		spec.Argv = seatbeltArgv(*spec, p.sorted(), s.config.AllowNet)
		spec.Path = seatbeltProgram
	} else {
		spec.Jail = p.jail(s.support, s.config.AllowNet)
		checkGit = watchGit(s.config.Workspace)
	}
	return func() error {
		_ = disk.RemoveAll(temp)
		return checkGit()
	}, nil
}

func (s *Sandbox) tempVariables() []string {
	return append([]string{"TMPDIR"}, s.tools.TempVariables...)
}

// plan works out the rules for a command that starts now. It reads the
// sandbox's environment, never the command's, which the model chooses.
func (s *Sandbox) plan(ctx context.Context) (plan, error) {
	c := s.config
	p := newPlan()
	env := environ.List(c.Env)
	var temporary []string
	for _, name := range append(s.tempVariables(), "XDG_RUNTIME_DIR") {
		temporary = append(temporary, env.Get(name))
	}
	p.addSystem(s.support.Method, temporary...)
	var hidden []string
	for _, path := range slices.Concat(credentials(env, s.tools, c.AllowNet), c.Hide, []string{c.StateDir}) {
		hidden = append(hidden, p.hide(path))
	}
	workspace := p.set(c.Workspace, supervisor.Write, anyAccess...)
	if workspace == "" {
		return p, fmt.Errorf("the sandbox cannot have %q as its workspace: use a project's folder, or pass --sandbox off", c.Workspace)
	}
	if c.ReadOnly {
		p.protect(workspace)
	}
	if s.standIn != nil {
		p.set(s.standIn.Copy, supervisor.Write, anyAccess...)
	}
	for _, path := range c.Expose {
		if !p.hasRule(path) {
			p.set(path, supervisor.Read, supervisor.Hidden, supervisor.Scratch)
		}
	}
	s.addToolchains(p, env)
	p.addRepository(workspace, c.WritableGit)
	if c.AllowNet {
		p.reveal("/etc/resolv.conf")
	}
	for _, path := range hidden {
		p.pin(path)
	}
	for _, index := range s.indexes {
		guarded, err := index.refresh(ctx)
		if err != nil {
			return p, err
		}
		for _, g := range guarded {
			if g.kind != secret || !isSharedTestSettings(ctx, index.root, g.path) {
				p.guard(g)
			}
		}
	}
	if s.standIn != nil {
		p.repeatAtOriginal(s.standIn)
	}
	return p, nil
}

func (p plan) guard(g guardedPath) {
	switch g.kind {
	case denied:
		p.pin(p.hide(g.path))
	case secret:
		// A folder of that name is a Python environment.
		if !isFolder(g.path) {
			p.hide(g.path)
		}
	case control:
		madeWritable := p.rules[p.resolve(g.path)] == supervisor.Write // by WritableGit
		if !madeWritable {
			p.protect(g.path)
		}
	}
}

// addSystem keeps commands from the devices and, where it can, from the folders
// in which other programs keep their temporary files and sockets.
func (p plan) addSystem(m method, temporary ...string) {
	devices := []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}
	switch m {
	case namespaces:
		for _, dir := range append([]string{"/dev", "/dev/shm", "/run", "/tmp", "/var/tmp"}, temporary...) {
			p.set(dir, supervisor.Scratch, supervisor.Read, supervisor.Scratch)
		}
		for _, device := range devices {
			p.reveal(device) // a read-only mount does not stop writes to a device
		}
		maps.Copy(p.links, map[string]string{
			"/dev/fd": "/proc/self/fd", "/dev/stdin": "fd/0", "/dev/stdout": "fd/1", "/dev/stderr": "fd/2", "/dev/ptmx": "pts/ptmx",
		})
	case landlock:
		p.hide("/dev")
		for _, device := range append(devices, "/dev/shm") {
			p.set(device, supervisor.Write, supervisor.Hidden)
		}
	}
}
