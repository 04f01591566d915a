package sandbox

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

const appArmorSwitch = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"

// probe runs the whole set-up of each method: some systems create a namespace
// and then refuse all that it is for.
func probe() support {
	s := support{Method: namespaces, Landlock: supervisor.LandlockVersion()}
	err := try(s)
	if err == nil {
		return s
	}
	remedy := "it needs Linux 5.12 and user namespaces, which containers and other sandboxes often forbid"
	setting, _ := os.ReadFile(appArmorSwitch)
	if strings.HasPrefix(string(setting), "1") {
		remedy = "AppArmor restricts user namespaces, so give helix a profile that allows them, as docs/security.md shows"
	}
	cause := strings.TrimPrefix(err.Error(), supervisor.SetupError("").Error())
	s.Obstacle = fmt.Sprintf("%s (%s)", remedy, cause)
	s.Method = landlock
	if s.Landlock == 0 || try(s) != nil {
		s.Method = ""
	}
	return s
}

func try(s support) error {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	p := newPlan()
	p.addSystem(s.Method)
	exit, err := supervisor.Run(ctx, supervisor.Spec{Jail: p.jail(s, false)}, supervisor.Streams{})
	if err == nil && exit != (supervisor.Exit{}) {
		err = fmt.Errorf("its set-up ended with status %d", exit.Code)
	}
	return err
}

// systemState is what decides whether this process may use namespaces and Landlock.
func systemState() string {
	userNamespace, _ := os.Readlink("/proc/self/ns/user")
	mountNamespace, _ := os.Readlink("/proc/self/ns/mnt")
	state := fmt.Appendln(nil, os.Geteuid(), userNamespace, mountNamespace)
	for _, path := range []string{
		"/proc/sys/kernel/random/boot_id", "/proc/self/attr/current", appArmorSwitch,
		"/proc/sys/kernel/unprivileged_userns_clone", "/proc/sys/user/max_user_namespaces",
	} {
		data, _ := os.ReadFile(path)
		state = append(state, data...)
	}
	status, _ := os.ReadFile("/proc/self/status")
	for line := range strings.Lines(string(status)) {
		if strings.HasPrefix(line, "Seccomp") || strings.HasPrefix(line, "NoNewPrivs") || strings.HasPrefix(line, "CapEff") {
			state = append(state, line...)
		}
	}
	return string(state)
}
